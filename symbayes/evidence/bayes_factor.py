"""A Bayes factor: a formula, with the values that it has been given so far."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from sympy import Expr

from symbayes.errors import InputError, SymbayesError, located
from symbayes.evidence.comparison import Comparison, Evaluation, is_closed
from symbayes.integrate.work import Step
from symbayes.limits import DEFAULT_SECONDS, check_digits, time_limit
from symbayes.model.inputs import python_name, value_statements
from symbayes.model.specification import Setting, Specification, enforce
from symbayes.model.values import read_values
from symbayes.symbolic.export import Displayed, for_sympy
from symbayes.symbolic.functions import symbol
from symbayes.symbolic.latex import latex
from symbayes.symbolic.text import text
from symbayes.symbolic.values import substitute
from symbayes.syntax import Node

_LONGEST_LIST = 64  # a longer one goes into the formula as exact numbers, and not as one argument an entry


class BayesFactor(Displayed):
    """The Bayes factor of one hypothesis against another. It never changes: `subs` gives a new one."""

    def __init__(
        self, specification: Specification, first: Node, second: Node | None, symbols: Mapping[str, Expr] | None = None, seconds: float = DEFAULT_SECONDS
    ) -> None:
        self.specification, self.nodes, self.own_symbols, self.seconds = specification, (first, second), symbols or {}, seconds
        self._shared: dict[frozenset[str], Comparison] = {}
        self._scalar: dict[tuple[str, ...], Callable[..., float]] = {}
        self._fast: dict[Any, Any] = {}

    @cached_property
    def comparison(self) -> Comparison:
        """Derived once for this object and all that `subs` makes from it."""
        spec, (first, second) = self.specification, self.nodes
        lists = frozenset(name for name, statement in spec.at.items() if statement.children[1].kind == "list")
        lists -= {*spec.lists, *(node.text for tree in spec.likelihood for node in tree.walk() if node.kind == "sample")}
        if lists not in self._shared:
            with time_limit(self.seconds):
                setting = Setting(replace(spec, at={}, lists=(*spec.lists, *lists)), filter(None, self.nodes))
                one = setting.hypothesis(first)
                self._shared[lists] = Comparison(setting, one, one.complement() if second is None else setting.hypothesis(second))
        return self._shared[lists]

    @cached_property
    def values(self) -> dict[str, Any]:
        """The values given so far, with defaults and the lengths of samples."""
        return self._values({**self.specification.defaults, **self.specification.at})

    def _values(self, statements: dict[str, Node]) -> dict[str, Any]:
        values = read_values(statements, self.comparison.setting.reader).exact
        passing = {name for statement in statements.values() for name in statement.children[1].names()}
        return self.comparison.checked({name: value for name, value in values.items() if name not in passing - self.comparison.known_names})

    @cached_property
    def case(self) -> Comparison:
        """The derivation that applies at the values given so far."""
        with time_limit(self.seconds):
            return self.comparison.at(self.values) if self.specification.at else self.comparison

    @property
    def formula(self) -> Expr:
        """The formula with the given values put in, in the engine's own terms."""
        given = {name: value for name, value in self.values.items() if name not in self.specification.defaults.keys() - self.specification.at.keys()}
        with time_limit(self.seconds):
            return substitute(self.case.formula, given)

    @property
    def expr(self) -> Expr:
        """The formula as a SymPy expression."""
        return for_sympy(self.formula, self.own_symbols)

    @property
    def closed_form(self) -> bool:
        return is_closed(self.case.formula)

    @property
    def conditions(self) -> list[Any]:
        """The SymPy relations under which the formula holds."""
        still_open = enforce(self.case.conditions, (), {name: self.values[name] for name in self.values if name in self.specification.at})
        return [for_sympy(condition.holds, self.own_symbols) for condition in still_open]

    @property
    def steps(self) -> list[Step]:
        return [entry for entry in self.case.analysis.work.log if isinstance(entry, Step)]

    def is_negative(self, exponent: Expr) -> bool:
        return self.comparison.facts.nonnegative(-exponent)

    def latex(self) -> str:
        return latex(self.formula, self.is_negative)

    def __repr__(self) -> str:
        return text(self.formula, self.is_negative)

    def _sympy_(self) -> Expr:
        return self.expr

    def subs(self, at: Any = None, /, **values: Any) -> Self:
        """The same Bayes factor with more values, given as keywords, as a mapping or as text."""
        other = self._with(value_statements(at) | value_statements(values))
        other.case  # noqa: B018  (so that a bad value is an error here, and not later)
        return other

    def _with(self, statements: dict[str, Node]) -> Self:
        other = object.__new__(type(self))
        BayesFactor.__init__(other, self.specification.with_values(statements), *self.nodes, self.own_symbols, self.seconds)
        other._shared = self._shared
        return other

    def evaluate(self, at: Any = None, /, *, digits: int = 15, **values: Any) -> Evaluation:
        """The value, to `digits` significant digits that are certain."""
        check_digits(digits)
        other = self._with(value_statements(at) | value_statements(values))
        with time_limit(self.seconds):
            return other.comparison.evaluate(other.values, digits)

    def log_bf(self, **values: Any) -> Any:
        """The natural logarithm as a float, right to 1e-9 (relative, once it passes 1). Arrays broadcast."""
        program = self._scalar.get(tuple(values))
        if program is not None:
            try:
                result = program(*map(float, values.values()))
                if result == result:
                    return float(result)
            except (TypeError, ValueError, ArithmeticError):
                pass
        results, errors = self.log_bf_rows(values)
        for index, error in errors.items():
            with located(f"in row {index}") if results.ndim else located("in the values"):
                raise error
        return results if results.ndim else float(results)

    def log_bf_rows(self, values: Mapping[str, Any], keep_going: bool = False) -> tuple[Any, dict[int, SymbayesError]]:
        """The logarithms, and by flat index the errors of rows that have none: the first, or with `keep_going` all."""
        import numpy as np  # derivations do without it

        columns, lists = self._columns({python_name(name): value for name, value in values.items()})
        shape = _common_shape(columns)
        flat = [np.broadcast_to(c, shape).reshape(-1) if c.ndim else c for c in columns.values()]
        fixed = self._with(value_statements({n: v for n, v in lists.items() if not isinstance(v, int)})) if any(not isinstance(v, int) for v in lists.values()) else self
        form = fixed._fast_form(tuple(columns), tuple((name, length) for name, length in lists.items() if isinstance(length, int)))
        if not lists and form.quick:
            self._scalar[tuple(values)] = form.quick.scalar
        results, errors = form.rows(flat, math.prod(shape)), {}
        for index in np.flatnonzero(np.isnan(results)).tolist():
            row: dict[str, Any] = {name: float(c[index] if c.ndim else c) for name, c in zip(columns, flat, strict=True)}
            row |= {name: [row.pop(f"{name}[{i}]") for i in range(length)] for name, length in lists.items() if isinstance(length, int)}
            try:
                results[index] = float(fixed.evaluate(row, digits=13).log_value)
            except SymbayesError as error:
                errors[index] = error
                if not keep_going:
                    break
        return results.reshape(shape), errors

    def _columns(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Arrays of floats, with one for each entry of a list; and each list's length, or a long list itself."""
        import numpy as np

        columns, lists = {}, {}
        for name, value in values.items():
            try:
                array = np.asarray(value, dtype=float)
            except (TypeError, ValueError):
                raise InputError(f"{name} must be a number or an array of numbers") from None
            if name not in self.comparison.setting.reader.lists:
                columns[name] = array
            elif array.ndim == 1 and len(array) > _LONGEST_LIST:
                lists[name] = array
            else:
                array = np.atleast_1d(array)
                lists[name] = array.shape[-1]
                columns |= {f"{name}[{i}]": array[..., i] for i in range(array.shape[-1])}
        return columns, lists

    def _fast_form(self, names: tuple[str, ...], lists: tuple[tuple[str, int], ...]) -> Any:
        if names not in self._fast:
            from symbayes.evidence.fast import FastForm

            given = {name for name in names if "[" not in name} | dict(lists).keys()
            statements = {name: s for name, s in {**self.specification.defaults, **self.specification.at}.items() if name not in given}
            values = read_values(statements, self.comparison.setting.reader).exact
            passing = {name for statement in statements.values() for name in statement.children[1].names()}
            values |= {name: symbol(name) for name in given - passing - dict(lists).keys()}
            values |= {name: tuple(symbol(f"{name}[{i}]") for i in range(length)) for name, length in lists}
            lengths = {n.name for n in self.comparison.setting.likelihood.lengths.values() if n.is_Symbol} & given
            values = self.comparison.checked({name: value for name, value in values.items() if name not in lengths})
            if missing := [name for name in self.comparison.missing(values) if name not in given]:
                raise InputError(f"a number needs a value for {', '.join(missing)}")
            self._fast[names] = FastForm(self.comparison, names, values)
        return self._fast[names]


def _common_shape(columns: Mapping[str, Any]) -> tuple[int, ...]:
    import numpy as np

    try:
        return np.broadcast_shapes(*(column.shape for column in columns.values()))
    except ValueError:
        raise InputError(f"the shapes do not broadcast: {', '.join(f'{n} {c.shape}' for n, c in columns.items() if c.ndim)}") from None
