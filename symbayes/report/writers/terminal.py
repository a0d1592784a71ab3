"""A document as plain text."""

import textwrap
from collections.abc import Iterable, Iterator

from symbayes.report.document import Block, Display, Heading, Inline, Items, Math, Paragraph, Table

_COLOURS = {"proved": "32;", "refuted": "31;", "undecided": "33;", "": ""}
_GLUE = "\ue000"  # stands for a space inside a short formula, so that no line breaks there


def terminal(blocks: Iterable[Block], width: int = 100, colour: bool = False) -> str:
    return "\n".join(_Writer(width, colour).lines(blocks, "", spaced=True)).strip("\n")


def printable(text: str) -> str:
    """A file's text must not be able to drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


class _Writer:
    def __init__(self, width: int, colour: bool) -> None:
        self.width, self.colour = width, colour

    def inline(self, part: Inline) -> str:
        if isinstance(part, str):
            return printable(part)
        if isinstance(part, Math):
            return part.text.replace(" ", _GLUE) if len(part.text) < 60 else part.text
        return f"\x1b[{_COLOURS[part.tone]}1m{printable(part.text)}\x1b[0m" if self.colour else printable(part.text)

    def lines(self, blocks: Iterable[Block], indent: str, spaced: bool = False) -> Iterator[str]:
        previous: Block | None = None
        for block in (b for b in blocks if not isinstance(b, Display) or b.math.text):
            if (
                spaced
                and previous is not None
                and not (isinstance(block, Paragraph) and isinstance(previous, Paragraph))
            ):
                yield ""
            previous = block
            if isinstance(block, Heading):
                yield from (indent + printable(block.text), indent + "-" * len(block.text))
            elif isinstance(block, Paragraph):
                wrapped = textwrap.wrap(
                    "".join(map(self.inline, block.parts)),
                    max(self.width - len(indent), 30),
                    break_long_words=False,
                    break_on_hyphens=False,
                )
                yield from (indent + line.replace(_GLUE, " ") for line in wrapped)
            elif isinstance(block, Display):
                yield f"{indent}    {block.math.text}"
            elif isinstance(block, Items):
                for item in block.items:
                    first, *rest = list(self.lines(item, indent + "    ")) or [""]
                    yield from (f"{indent}  {first.lstrip()}", *rest)
            elif isinstance(block, Table):
                rows = [[self.inline(cell).replace(_GLUE, " ") for cell in row] for row in (block.header, *block.rows)]
                widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
                yield from (f"{indent}  {'   '.join(map(str.ljust, row, widths))}".rstrip() for row in rows)
