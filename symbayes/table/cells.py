"""Numbers as spreadsheets write them, and text that they must not run."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from symbayes.errors import InputError

# A float; text for the parser, such as a fraction or a list; nothing; or why the cell cannot be read.
Cell = float | str | None | InputError

_DECIMAL = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")  # 2,450: thousands, or decimals
_SPACED = re.compile(r"[-+]?\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?")
_EXPRESSION = re.compile(r"[-+\d\s.,/*^()\[\]]+|.*sqrt.*")
_DATE_OR_DEBIT = re.compile(r"\d+([-/.])\d+\1\d+|\(.*\)")
_FORMULA = re.compile(r"\s*[=@]|\s*[-+](?![\d.,]*(?:[eE][-+]?\d+)?\s*$)|[\t\r]")
_LONGEST_FLOAT = 25  # characters


@dataclass(frozen=True)
class Column:
    """How the cells of one input are read."""

    name: str
    is_count: bool
    delimiter: str
    decimal_comma: bool

    def read(self, cells: Sequence[str]) -> list[Cell]:
        """Most cells are plain, and need only `float`."""
        point = "," if self.decimal_comma else r"\."
        fraction = "" if self.is_count else f"(?:{point}[0-9]{{1,17}})?"
        is_plain = re.compile(f"-?[0-9]{{1,{15 if self.is_count else 6}}}{fraction}").fullmatch
        if self.decimal_comma:
            return [float(cell.replace(",", ".")) if is_plain(cell) else self._cell(cell) for cell in cells]
        return [float(cell) if is_plain(cell) else self._cell(cell) for cell in cells]

    def _cell(self, typed: str) -> Cell:
        if typed.strip().isdecimal() or "．" in typed:
            typed = unicodedata.normalize("NFKC", typed)
        plain = typed.strip().lstrip("'").replace("−", "-")
        if not typed.strip():
            return None
        if (mark := _ONE_GROUP.fullmatch(plain)) and self._is_ambiguous(plain, mark[1]):
            return InputError(f"{self.name} = {plain} is ambiguous: the '{mark[1]}' could mark thousands or decimals")
        plain = self._ungrouped(plain)
        if _DECIMAL.fullmatch(plain):
            return _float_if_it_fits(plain.replace(",", "."))
        if not _EXPRESSION.fullmatch(plain) or _DATE_OR_DEBIT.fullmatch(plain):
            return InputError(f"{self.name} = {typed.strip()[:40]!r} is not a number")
        return plain

    @property
    def _group_mark(self) -> str:
        return "." if self.decimal_comma else ","

    def _is_ambiguous(self, plain: str, mark: str) -> bool:
        """A count has no decimals but zeros, so only 2,000 can be either."""
        if self.is_count:
            return mark == "," != self._group_mark and plain.endswith("000") and self.delimiter != ","
        return mark == self._group_mark

    def _ungrouped(self, plain: str) -> str:
        """Without the marks between thousands."""
        if _SPACED.fullmatch(plain):
            return re.sub(r"[ '’\u00a0\u202f]", "", plain)
        if self.is_count and (mark := _ONE_GROUP.fullmatch(plain)) and not plain.endswith("000"):
            return plain.replace(mark[1], "")
        group, point = ".," if self.decimal_comma else ",."
        is_grouped = re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{point}]\d+)?", plain)
        return plain.replace(group, "") if is_grouped else plain


def _float_if_it_fits(decimal: str) -> float | str:
    is_in_range = 1e-300 < abs(float(decimal)) < 1e300 or not decimal.strip("+-.0")
    return float(decimal) if is_in_range and len(decimal) <= _LONGEST_FLOAT else decimal


def has_decimal_commas(cells: list[str], delimiter: str) -> bool:
    with_comma = (cell for cell in cells if re.fullmatch(r"[-+−]?\d*,\d+([eE][-+]?\d+)?", cell))
    if not all(map(_ONE_GROUP.fullmatch, with_comma)):
        return True
    return delimiter == ";" and not any("." in cell for cell in cells)


def as_text(cells: Iterable[str]) -> list[str]:
    """A spreadsheet would run some text as a formula; an apostrophe keeps it text."""
    return [cell if cell[:1].isalnum() or not _FORMULA.match(cell) else f"'{cell}" for cell in cells]
