"""A table's rows as sentences, so that they are read like any other result."""

import re
from collections.abc import Iterator

from symbayes.manuscript.notation import FACTOR_NAME
from symbayes.manuscript.sentences import PARAGRAPH_END, ROW_END

_FACTOR = re.compile(rf"(?P<name>{FACTOR_NAME}) \s* (?P<note>\(.*\))?", re.VERBOSE)
_STATISTIC = re.compile(r"(?:(?:Pearson|Student)(?:'s)? )?([tr])(?:[ -](?:value|statistic))? ?(\((?:\d+|df)\))?")
_SIZE = re.compile(r"df|[nN] ?[12]?")
_WITH_DF = re.compile(r"(\S+?) ?\(([\d.]+)\)")
_NOT_A_ROW = re.compile(r"[-\s|:=+\d]*")  # a rule, or what is left of \cmidrule{2-3}


def with_rows_spelled_out(text: str) -> str:
    """Cells are separated by bars or tabs. Each line stays where it is."""
    return "\n".join(_lines(text.split("\n")))


def _lines(lines: list[str]) -> Iterator[str]:
    header: list[str] = []
    for line in lines:
        cells = [cell.strip() for cell in re.split(r"[|\t]", line)] if "|" in line or "\t" in line else []
        if any(map(_FACTOR.fullmatch, cells)):
            header = cells
            yield ROW_END
        elif header and len(cells) == len(header) and re.search(r"\d", line):
            yield _sentence(header, cells)
        elif header and _NOT_A_ROW.fullmatch(line.replace(PARAGRAPH_END, "")):
            yield ROW_END
        else:
            header = header if cells or len(line.split()) < 6 else []  # a subheading does not end the table
            yield line


def _sentence(header: list[str], cells: list[str]) -> str:
    """The other columns come first, so that nothing stands between a statistic and its Bayes factor."""
    others: list[str] = []
    results: list[str] = []
    for title, cell in zip(header, cells, strict=True):
        cell = cell.rstrip("*†‡^")
        is_number = re.match(r"[-+<>≤≥]?\s*\.?\d", cell)
        if not is_number:
            (results if "=" in cell else others).append(cell)
        elif factor := _FACTOR.fullmatch(title):
            note = f"column {factor['note']} " if factor["note"] else ""
            results.append(note + _equation(factor["name"], cell))
        elif statistic := _STATISTIC.fullmatch(title):
            results.append(_statistic(statistic[1], statistic[2] or "", cell))
        else:
            (results if _SIZE.fullmatch(title) else others).append(_equation(title, cell))
    return ", ".join(filter(None, others + results)) + ROW_END


def _statistic(kind: str, df: str, cell: str) -> str:
    if df == "(df)" and (both := _WITH_DF.fullmatch(cell)):
        return f"{kind}({both[2]}) = {both[1]}"
    return _equation(kind + df, cell)


def _equation(name: str, cell: str) -> str:
    return f"{name.strip()} {cell}" if cell[0] in "<>≤≥" else f"{name.strip()} = {cell}"
