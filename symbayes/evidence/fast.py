"""The log Bayes factor of many rows. Each row goes to ever surer methods until one gets it right."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Mul

from symbayes.algebra.facts import Facts
from symbayes.errors import Unsupported
from symbayes.evidence.comparison import Comparison
from symbayes.model.specification import at_values
from symbayes.numeric.floats import FloatProgram, float_program
from symbayes.symbolic.functions import Integral, Special, symbol
from symbayes.symbolic.logic import POSITIVE, ZERO, Relation, all_of, conjuncts, symbols_of
from symbayes.symbolic.values import Values, entries, substitute

_CHUNK = 16_384


class FastForm:
    """The formula as a function of floats. `values` are formulas in the `names`, for the symbols that it needs."""

    def __init__(self, comparison: Comparison, names: Sequence[str], values: Values) -> None:
        self.comparison, self.values = comparison, values
        self.arguments = [symbol(name) for name in names]

    def _program(self, careful: bool) -> FloatProgram | None:
        comparison, values, given = self.comparison, self.values, set(self.arguments)
        if comparison.provisional:
            return None
        holding = [at_values(c.holds, values) for c in comparison.conditions]
        for base, _ in (
            factor.as_base_exp() for factor in Mul.make_args(comparison.bottom) if not factor.has(Integral, Special)
        ):
            holding.append(Relation(substitute(base, values), POSITIVE))  # or else the ratio may be 0/0
        holding += [
            Relation(x, ZERO, values[x.name]) for x in self.arguments if values.get(x.name, x) != x
        ]  # a sample's length
        conditions = [p for p in conjuncts(Facts().settle(all_of(holding))) if symbols_of(p) <= given]
        counts = (
            substitute(x, {**values, **row}) for x in comparison.analysis.integers for row in entries(x, values) or [{}]
        )
        integers = [x for x in counts if x.free_symbols <= given and not x.is_Integer]
        facts = Facts(conditions)
        with suppress(Unsupported):
            return float_program(
                substitute(comparison.formula, values), self.arguments, conditions, integers, facts.nonnegative, careful
            )
        return None

    @cached_property
    def quick(self) -> FloatProgram | None:
        return self._program(careful=False)

    @cached_property
    def careful(self) -> FloatProgram | None:
        formula = self.comparison.formula
        return self._program(careful=True) if formula.has(Special, Integral) else None

    def rows(self, columns: Sequence[Any], count: int) -> Any:
        """NaN where floats cannot vouch for the result. A column is one float, or `count` of them."""
        if self.quick and not any(column.ndim for column in columns):
            with suppress(ValueError, ArithmeticError):
                if not math.isnan(value := self.quick.scalar(*map(float, columns))):
                    return np.array([value])
        result = np.full(count, np.nan)
        with np.errstate(all="ignore"):
            for start in range(0, count if self.quick else 0, _CHUNK):
                part, chunk = (
                    result[start : start + _CHUNK],
                    [c[start : start + _CHUNK] if c.ndim else c for c in columns],
                )
                part[:] = self.quick.array(*chunk)  # type: ignore[union-attr]
                for method in self._surer():
                    if not (failed := np.isnan(part)).any():
                        break
                    part[failed] = method(*(c[failed] if c.ndim else c for c in chunk))
        return result

    def _surer(self) -> Any:
        if self.quick and (extended := self.quick.extended):
            yield lambda *columns: extended(*(np.asarray(c, dtype=np.longdouble) for c in columns))
        yield lambda *columns: self.careful.array(*columns) if self.careful else np.nan
