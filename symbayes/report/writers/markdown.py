"""A document as Markdown."""

import html
import re
import textwrap
from collections.abc import Callable

from symbayes.report.document import Block, Display, Document, Figure, Heading, Inline, Items, Math, Paragraph, Table


def markdown(document: Document, save: Callable[[Figure], str]) -> str:
    title = [f"# {_escaped(document.title)}"] if document.title else []
    return "\n\n".join([*title, *(_markdown_block(block, save) for block in document.blocks)]) + "\n"


def _escaped(text: str) -> str:
    plain = re.sub(r"([\\`*_\[\]#|~$!])", r"\\\1", html.escape(re.sub(r"\s+", " ", text), quote=False))
    return re.sub(r"^(\s*\d*)([-+.=])(?=\s)", lambda m: m[0] if m[0] == "." else f"{m[1]}\\{m[2]}", plain)


def _markdown_inline(part: Inline) -> str:
    if isinstance(part, Math):
        return f"${' '.join(part.chunks)}$"
    return (
        _escaped(part)
        if isinstance(part, str)
        else f"**{_escaped(part.text.strip())}**" + " " * part.text.endswith(" ")
    )


def _markdown_block(block: Block, save: Callable[[Figure], str]) -> str:
    if isinstance(block, Heading):
        return f"{'#' * (block.level + 1)} {_escaped(block.text)}"
    if isinstance(block, Paragraph):
        return "".join(map(_markdown_inline, block.parts))
    if isinstance(block, Display):
        return f"$$\n{' '.join(block.math.chunks)}\n$$"
    if isinstance(block, Items):
        return "\n".join(
            "- " + textwrap.indent("\n\n".join(_markdown_block(b, save) for b in item), "  ")[2:]
            for item in block.items
        )
    if isinstance(block, Table):
        head, *rows = (f"| {' | '.join(map(_markdown_inline, row))} |" for row in (block.header, *block.rows))
        return "\n".join([head, "|" + "---|" * len(block.header), *rows])
    return f"![{_escaped(block.caption)}]({save(block)})"
