"""A table with its results added, in constant memory. It is worked on in chunks, and each chunk by columns."""

import csv
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from symbayes.errors import InputError, SymbayesError
from symbayes.evidence.bayes_factor import BayesFactor
from symbayes.evidence.rows import log_bf_rows
from symbayes.files import reading
from symbayes.table.cells import Cell, Column, as_text
from symbayes.table.formatting import certified_cells, float_columns
from symbayes.table.layout import Layout, layout_of

FLOAT_DIGITS = 7  # what an error of 1e-9 in the logarithm leaves
_RESULTS = ("BF10", "BF01", "log_BF10", "error")
_CHUNK, _HEAD = 8192, 200  # rows


@dataclass
class Summary:
    rows: int = 0
    failed: int = 0
    first_error: str = ""


def process(factor: BayesFactor, path: Path, output: TextIO, digits: int, progress: Callable[[int], None]) -> Summary:
    """Write the table with its results added. A bad row gets its reason, and the others go through."""
    with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        layout, summary = layout_of(factor, list(islice(file, _HEAD)), path), Summary()
        file.seek(0)
        writer = csv.writer(output, delimiter=layout.delimiter, lineterminator="\n")
        added = (f"{name}_symbayes" if name in layout.header else name for name in _RESULTS)
        writer.writerow([*as_text(layout.header), *added])
        for first_line, rows in _chunks(file, layout, path):
            chunk = _Chunk(factor, layout, [row for row in rows if "".join(row).strip()], digits)
            writer.writerows(chunk.with_results())
            if chunk.errors and not summary.failed:
                first = min(chunk.errors)
                line = first_line + _lines_up_to(chunk.rows[first], rows)
                summary.first_error = f"line {line}: {chunk.reason(first)}"
            summary.rows += len(chunk.rows)
            summary.failed += len(chunk.errors)
            progress(os.lseek(file.fileno(), 0, os.SEEK_CUR))
        return summary


def _chunks(file: TextIO, layout: Layout, path: Path) -> Iterator[tuple[int, list[list[str]]]]:
    """The rows below the header, with the line on which each chunk starts."""
    reader = csv.reader(file, delimiter=layout.delimiter)
    try:
        list(islice(reader, layout.skipped + 1))
        line = reader.line_num + 1
        while rows := list(islice(reader, _CHUNK)):
            yield line, rows
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None


def _lines_up_to(row: list[str], rows: list[list[str]]) -> int:
    """A quoted cell may hold line breaks."""
    earlier = rows[: next(index for index, other in enumerate(rows) if other is row)]
    return len(earlier) + sum(len(re.findall(r"\r\n?|\n", cell)) for other in earlier for cell in other)


class _Chunk:
    """Some rows and their results. A row's result is in `logs`, `certified` or `errors`, by its index."""

    def __init__(self, factor: BayesFactor, layout: Layout, rows: list[list[str]], digits: int) -> None:
        self.factor, self.layout, self.rows, self.digits = factor, layout, rows, digits
        self.logs = np.full(len(rows), np.nan)
        self.certified: dict[int, Decimal] = {}
        self.errors: dict[int, SymbayesError] = {}
        self.overflow = self._overflow()
        # The header goes along, so that there is a column for each of its cells however short the rows are.
        columns = islice(zip_longest(layout.header, *rows, fillvalue=""), len(layout.header))
        self.columns = [column[1:] for column in columns]
        self._compute()

    def _overflow(self) -> dict[int, list[str]]:
        """The cells beyond the header's last column. A row that has any is an error."""
        width = len(self.layout.header)
        found = {i: row[width:] for i, row in enumerate(self.rows) if len(row) > width and "".join(row[width:]).strip()}
        for index, extra in found.items():
            self.errors[index] = InputError(
                f"the row has {width + len(extra)} cells, but the header has {width}. "
                "A decimal comma needs quotes around it."
            )
        return found

    def _inputs(self) -> dict[str, list[Cell]]:
        layout = self.layout
        counts = {str(x) for x in self.factor.variant(layout.columns).comparison.analysis.integers}
        counts |= {"n"} & set(self.factor.specification.counts)  # for the one-sample rows of a table that has both
        return {
            name: Column(name, name in counts, layout.delimiter, layout.decimal_comma).read(self.columns[position])
            for name, position in layout.columns.items()
        }

    def _compute(self) -> None:
        """Rows of floats are done together, grouped by the inputs that they give."""
        inputs, wants_floats = self._inputs(), self.digits <= FLOAT_DIGITS
        if wants_floats and not self.errors and all(set(map(type, cells)) == {float} for cells in inputs.values()):
            self._in_floats(range(len(self.rows)), inputs)
            return
        groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index, cells in enumerate(zip(*inputs.values(), strict=True)):
            # An empty cell is left out, so that a default or a missing value's error applies.
            values = {name: cell for name, cell in zip(inputs, cells, strict=True) if cell is not None}
            if index in self.errors:
                continue
            if wants_floats and all(isinstance(value, float) for value in values.values()):
                groups[tuple(values)].append(index)
            else:
                self._certify(index, values)
        for names, indices in groups.items():
            self._in_floats(indices, {name: [inputs[name][index] for index in indices] for name in names})

    def _in_floats(self, indices: Sequence[int], inputs: dict[str, Any]) -> None:
        try:
            found = log_bf_rows(self.factor.variant(inputs), inputs, keep_going=True)
        except SymbayesError as error:
            self.errors |= dict.fromkeys(indices, error)
            return
        self.logs[indices] = found.logs
        if not inputs and found.errors:  # one result stands for all these rows
            self.errors |= dict.fromkeys(indices, found.errors[0])
        self.errors |= {indices[index]: error for index, error in found.errors.items()}

    def _certify(self, index: int, values: dict[str, Any]) -> None:
        if unread := [value for value in values.values() if isinstance(value, InputError)]:
            self.errors[index] = unread[0]
            return
        try:
            self.certified[index] = Decimal(self.factor.evaluate(values, digits=self.digits + 12).log_value)
        except SymbayesError as error:
            self.errors[index] = error

    def reason(self, index: int) -> str:
        return str(self.errors[index]).partition("\n")[0]

    def with_results(self) -> Iterator[Sequence[str]]:
        results = float_columns(self.logs, self.digits)
        for index, log in self.certified.items():
            for column, cell in zip(results, certified_cells(log, self.digits), strict=True):
                column[index] = cell
        if self.layout.decimal_comma:
            results = [[cell.replace(".", ",") for cell in column] for column in results]
        reasons = [""] * len(self.rows)
        for index, reason in zip(self.errors, as_text(map(self.reason, self.errors)), strict=True):
            reasons[index] = reason
        rows = zip(*map(as_text, self.columns), *results, reasons, strict=True)
        if not self.overflow:
            return rows
        return ([*row, *as_text(self.overflow.get(index, ()))] for index, row in enumerate(rows))
