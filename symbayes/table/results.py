"""One Bayes factor for each row of a CSV file, in constant memory."""

import csv
import math
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from symbayes.errors import InputError, SymbayesError, suggestion
from symbayes.evidence.bayes_factor import BayesFactor
from symbayes.evidence.rows import log_bf_rows
from symbayes.files import reading
from symbayes.syntax.names import spell

RESULTS = ("BF10", "BF01", "log_BF10", "error")
FLOAT_DIGITS = 7  # what an error of 1e-9 in the logarithm leaves
_CHUNK, _HEAD = 20_000, 200
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_FORMULA = re.compile(r"\s*[=@]|\s*[-+](?![\d.,]*(?:[eE][-+]?\d+)?\s*$)|[\t\r]")


@dataclass(frozen=True)
class Layout:
    """`columns` says where each input stands. `skipped` lines come before the header."""

    delimiter: str
    skipped: int
    header: list[str]
    columns: dict[str, int]
    decimal_comma: bool


@dataclass
class Summary:
    rows: int = 0
    failed: int = 0
    first_error: str = ""


def process(factor: BayesFactor, path: Path, output: TextIO, digits: int, progress: Callable[[int], None]) -> Summary:
    """Write the table with its results added. A bad row gets its reason, and the others go through."""
    with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        layout = _layout(factor, list(islice(file, _HEAD)), path)
        file.seek(0)
        reader, writer = (
            csv.reader(file, delimiter=layout.delimiter),
            csv.writer(output, delimiter=layout.delimiter, lineterminator="\n"),
        )
        taken = set(layout.header)
        writer.writerow(
            [*map(_as_text, layout.header), *(f"{name}_symbayes" if name in taken else name for name in RESULTS)]
        )
        summary = Summary()
        try:
            rows = ((reader.line_num, row) for row in islice(reader, layout.skipped + 1, None) if "".join(row).strip())
            while chunk := list(islice(rows, _CHUNK)):
                results = _results(factor, [row for _, row in chunk], layout, digits)
                for (line, row), result in zip(chunk, results, strict=True):
                    if result[-1]:
                        summary.failed, summary.first_error = (
                            summary.failed + 1,
                            summary.first_error or f"line {line}: {result[-1]}",
                        )
                    width = len(layout.header)
                    writer.writerow(
                        [
                            *map(_as_text, row[:width]),
                            *[""] * (width - len(row)),
                            *result,
                            *map(_as_text, row[width:] if result[-1] else ()),
                        ]
                    )
                summary.rows += len(chunk)
                progress(os.lseek(file.fileno(), 0, os.SEEK_CUR))
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None
        return summary


def _as_text(cell: str) -> str:
    """A spreadsheet would run some text as a formula; an apostrophe keeps it text."""
    return f"'{cell}" if cell and not cell[0].isalnum() and _FORMULA.match(cell) else cell


def _layout(factor: BayesFactor, head: list[str], path: Path) -> Layout:
    """The header is the first line that names every input, under one of the usual delimiters."""
    nearest: tuple[int, list[str], list[str]] = (-1, [], [])
    tables = {delimiter: _rows(head, delimiter) for delimiter in ",;\t|"}
    for number in range(len(head)):
        for delimiter, rows in ((d, rows) for d, rows in tables.items() if number < len(rows)):
            cells = [spell(cell.strip()) for cell in rows[number]]
            comparison = factor.variant([cell.lower() for cell in cells]).comparison
            names = comparison.known_names | factor.comparison.known_names
            columns = {name: cells.index(name) for name in names if name in cells}
            for name in names - columns.keys():
                alike = [i for i, cell in enumerate(cells) if cell.lower() == name.lower() and cell not in names]
                columns |= {name: alike[0]} if alike else {}
            given = factor.variant(columns).values_of({**factor.specification.defaults, **factor.specification.at})
            derived = {"rows", "columns", *(str(n) for n in comparison.setting.likelihood.lengths.values())}
            missing = [name for name in comparison.missing(given) if name not in columns and name not in derived]
            if columns and not missing:
                for name in columns:
                    if name in factor.specification.at:
                        raise InputError(f"{name} is both a column of {path} and among the values that all rows share")
                    if sum(cell.lower() == name.lower() and (cell == name or name not in cells) for cell in cells) > 1:
                        raise InputError(f"{path} has two columns called {name}")
                inputs = [row[i].strip() for row in rows[number + 1 :] for i in columns.values() if i < len(row)]
                commas = any(
                    re.fullmatch(r"[-+−]?\d*,\d+([eE][-+]?\d+)?", c) and not _GROUPED.fullmatch(c) for c in inputs
                )
                return Layout(
                    delimiter,
                    number,
                    rows[number],
                    columns,
                    commas or (delimiter == ";" and not any("." in c for c in inputs)),
                )
            nearest = max(nearest, (len(columns), missing, cells), key=lambda option: option[0])
    _, missing, cells = nearest
    if "\0" in "".join(head):
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.")
    hint = next(filter(None, (suggestion(name, cells) for name in missing)), "")
    raise InputError(f"{path} has no header line with a column for {', '.join(missing) or 'any input'}.{hint}")


def _rows(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=delimiter))
    except csv.Error:
        return []


def _cell(typed: str, name: str, is_count: bool, layout: Layout) -> float | str:
    """A float; or text for the parser, such as a fraction, a list, or more digits than a float holds."""
    plain = unicodedata.normalize("NFKC", typed) if typed.strip().isdecimal() or "．" in typed else typed
    plain = plain.strip().lstrip("'").replace("−", "-")
    if re.fullmatch(r"[-+]?\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?", plain):
        plain = re.sub(r"[ '’\u00a0\u202f]", "", plain)
    group, point = ".," if layout.decimal_comma else ",."
    if mark := _GROUPED.fullmatch(plain):
        if is_count and (mark[1] == group or not plain.endswith("000")):
            return float(plain.replace(mark[1], ""))
        if mark[1] == group or (is_count and layout.delimiter != "," and mark[1] == ","):
            raise InputError(f"{name} = {plain} is ambiguous: the '{mark[1]}' could mark thousands or decimals")
    elif re.fullmatch(rf"[-+]?\d{{1,3}}(?:[{group}]\d{{3}})+(?:[{point}]\d+)?", plain) and not re.match(
        r"[-+]?0", plain
    ):
        plain = plain.replace(group, "")
    if re.fullmatch(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?", plain):
        plain = plain.replace(",", ".")
        return (
            float(plain)
            if len(plain) < 26 and (1e-300 < abs(float(plain)) < 1e300 or not plain.strip("+-.0"))
            else plain
        )
    if not re.fullmatch(r"[-+\d\s.,/*^()\[\]]+|.*sqrt.*", plain) or re.fullmatch(r"\d+([-/.])\d+\1\d+|\(.*\)", plain):
        raise InputError(f"{name} = {typed.strip()[:40]!r} is not a number")
    return plain


def _results(factor: BayesFactor, rows: list[list[str]], layout: Layout, digits: int) -> list[list[str]]:
    results: list[list[str]] = [[] for _ in rows]
    counts = {str(x) for x in factor.variant(layout.columns).comparison.analysis.integers} | {"n"} & set(
        factor.specification.counts
    )
    groups: dict[tuple[str, ...], list[tuple[int, list[float]]]] = defaultdict(list)
    names, width = tuple(layout.columns), len(layout.header)
    for number, row in enumerate(rows):
        try:
            if len(row) > width and "".join(row[width:]).strip():
                raise InputError(
                    f"the row has {len(row)} cells, but the header has {width}. A decimal comma needs quotes around it."
                )
            values = _values(row, layout, counts)
            if digits > FLOAT_DIGITS or any(isinstance(value, str) for value in values.values()):
                results[number] = _formatted(
                    Decimal(factor.evaluate(values, digits=digits + 12).log_value), digits, layout
                )
            else:
                groups[names if len(values) == len(names) else tuple(values)].append((number, list(values.values())))
        except SymbayesError as error:
            results[number] = _failed(error)
    for present, members in groups.items():
        try:
            columns = np.array([values for _, values in members]).T
            found = log_bf_rows(factor.variant(present), dict(zip(present, columns, strict=True)), keep_going=True)
            logs, errors = np.broadcast_to(found.logs, len(members)).tolist(), found.errors
        except SymbayesError as error:
            logs, errors = [math.nan] * len(members), dict.fromkeys(range(len(members)), error)
        for index, ((number, _), log) in enumerate(zip(members, logs, strict=True)):
            results[number] = _failed(errors[index]) if index in errors else _formatted(log, digits, layout)
    return results


def _values(row: list[str], layout: Layout, counts: set[str]) -> dict[str, Any]:
    """An empty cell is left out, so that a default or a missing value's error applies."""
    values: dict[str, Any] = {}
    for name, position in layout.columns.items():
        typed = row[position] if position < len(row) else ""
        if (
            len(typed) < 16
            and typed.isascii()
            and (
                typed.isdigit()
                or (
                    not layout.decimal_comma
                    and name not in counts
                    and typed.lstrip("-").replace(".", "", 1).isdigit()
                    and "--" not in typed
                )
            )
        ):
            values[name] = float(typed)
        elif typed.strip():
            values[name] = _cell(typed, name, name in counts, layout)
    return values


def _failed(error: SymbayesError) -> list[str]:
    return ["", "", "", _as_text(str(error).split("\n")[0])]


def _formatted(log: float | Decimal, digits: int, layout: Layout) -> list[str]:
    if isinstance(log, float) and abs(log) < 30:
        cells = [
            f"{math.exp(log):#.{digits}g}".rstrip("."),
            f"{math.exp(-log):#.{digits}g}".rstrip("."),
            f"{log:.{digits}f}",
        ]
    elif math.isinf(log):
        cells = ["Infinity", "0", "Infinity"] if log > 0 else ["0", "Infinity", "-Infinity"]
    else:
        lost = (
            max(Decimal(log).adjusted(), 0) if isinstance(log, float) else 0
        )  # a float's error grows with the logarithm
        values, logs = (
            Context(prec=max(count, 1), Emax=MAX_EMAX, Emin=MIN_EMIN) for count in (digits - lost, digits + (lost != 0))
        )
        cells = [
            f"{values.exp(Decimal(log)):g}",
            f"{values.exp(Decimal(log).copy_negate()):g}",
            f"{logs.plus(Decimal(log)):g}",
        ]
    return [*(cell.replace(".", ",") for cell in cells), ""] if layout.decimal_comma else [*cells, ""]
