"""A document as Markdown."""

import html
import re
import textwrap

from symbayes.report.document import Block, Display, Document, Heading, Inline, Items, Math, Paragraph, Save, Table


def markdown(document: Document, save: Save) -> str:
    title = [f"# {_escaped(document.title)}"] if document.title else []
    return "\n\n".join([*title, *(_block(block, save) for block in document.blocks)]) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]#|~$!]", r"\\\g<0>", html.escape(re.sub(r"[\s\x00-\x1f]+", " ", text), quote=False))


def _not_a_list(line: str) -> str:
    """At the start of a line, a dash or a number would begin a list or a rule."""
    return re.sub(r"^ ?(?:\d+(?=[.)](?: |$))|(?=[-+]))", r"\g<0>\\", line)


def _inline(part: Inline) -> str:
    if isinstance(part, str):
        return _escaped(part)
    if isinstance(part, Math):
        return f"${' '.join(part.chunks)}$"
    return f"**{_escaped(part.text.strip())}**" + (" " if part.text.endswith(" ") else "")


def _block(block: Block, save: Save) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * (level + 1)} {_escaped(text)}"
        case Paragraph(parts):
            return _not_a_list("".join(map(_inline, parts)))
        case Display(math):
            return f"$$\n{' '.join(math.chunks)}\n$$"
        case Items(items):
            bodies = ("\n\n".join(_block(part, save) for part in item) for item in items)
            return "\n".join("- " + textwrap.indent(body, "  ")[2:] for body in bodies)
        case Table(header, rows):
            head, *lines = (f"| {' | '.join(map(_inline, row))} |" for row in (header, *rows))
            return "\n".join([head, "|" + "---|" * len(header), *lines])
    return f"![{_escaped(block.caption)}]({save(block)})"
