"""`log_bf` on arrays: floats where they can vouch for a row, and certified arithmetic for the rest."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from symbayes.errors import InputError, SymbayesError
from symbayes.evidence.fast import FastForm
from symbayes.model.inputs import python_name, value_statements
from symbayes.symbolic.functions import symbol

if TYPE_CHECKING:
    from symbayes.evidence.bayes_factor import BayesFactor

Shapes = dict[str, tuple[int, ...]]
_LONGEST_LIST = 64  # a longer one goes into the formula as exact numbers, and not as one argument an entry


@dataclass(frozen=True)
class Rows:
    """`errors` are by flat index. `scalar` computes one row from the same arguments, or gives NaN."""

    logs: Any
    errors: dict[int, SymbayesError]
    scalar: Callable[..., float] | None


def log_bf_rows(factor: "BayesFactor", values: Mapping[str, Any], keep_going: bool = False) -> Rows:
    """Stops at the first row that has no value, unless `keep_going`."""
    arrays: dict[str, Any] = {python_name(name): _floats(name, value) for name, value in values.items()}
    lists = factor.comparison.setting.reader.lists & arrays.keys()
    for x, laws in factor.comparison.setting.likelihood.laws.items():
        for name in {s.name for law in laws for s in law.free_symbols} & arrays.keys() - lists:
            if x.name in lists and arrays[name].ndim and arrays[name].shape == arrays[x.name].shape:
                raise InputError(
                    f"{name} could be one value for each {x}, or one for each row. For the first, write "
                    f"{name}[1..n] in the model."
                )
    if long := {
        name: arrays.pop(name) for name in lists if arrays[name].ndim == 1 and arrays[name].size > _LONGEST_LIST
    }:
        factor = factor.given(value_statements(long))
    shapes = {name: np.atleast_1d(arrays[name]).shape[-2 if name == "table" else -1 :] for name in lists - long.keys()}
    columns: dict[str, Any] = {}
    for name, array in arrays.items():
        entries = _entries(name, shapes[name]) if name in shapes else []
        columns |= {label: array[..., *index] if array.ndim else array for label, index in entries} or {name: array}
    try:
        shape = np.broadcast_shapes(*{column.shape for column in columns.values()})
    except ValueError:
        raise InputError(
            f"the shapes do not broadcast: {', '.join(f'{n} {a.shape}' for n, a in arrays.items())}"
        ) from None
    flat = [np.broadcast_to(c, shape).reshape(-1) if c.ndim else c for c in columns.values()]
    form = _form(factor, tuple(columns), shapes)
    logs, errors = form.rows(flat, math.prod(shape)), {}
    for index in np.flatnonzero(np.isnan(logs)).tolist():
        row: dict[str, Any] = {name: float(c[index] if c.ndim else c) for name, c in zip(columns, flat, strict=True)}
        row |= {name: _nested(name, shape, row.pop) for name, shape in shapes.items()}
        try:
            logs[index] = float(factor.evaluate(row, digits=12).log_value)
        except SymbayesError as error:
            errors[index] = error
            if not keep_going:
                break
    return Rows(logs.reshape(shape), errors, form.quick.scalar if form.quick and not lists else None)


@cache
def _entries(name: str, shape: tuple[int, ...]) -> list[tuple[str, tuple[int, ...]]]:
    return [(f"{name}{list(index)}", index) for index in np.ndindex(shape)]


def _floats(name: str, value: Any) -> Any:
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number or an array of numbers") from None


def _nested(name: str, shape: tuple[int, ...], entry: Callable[[str], Any], index: tuple[int, ...] = ()) -> Any:
    if len(index) == len(shape):
        return entry(f"{name}{list(index)}")
    return tuple(_nested(name, shape, entry, (*index, i)) for i in range(shape[len(index)]))


def _form(factor: "BayesFactor", names: tuple[str, ...], shapes: Shapes) -> FastForm:
    if names not in factor.fast_forms:
        spec, comparison = factor.specification, factor.comparison
        own = {name: symbol(name) for name in names if "[" not in name}
        own |= {name: _nested(name, shape, symbol) for name, shape in shapes.items()}
        values = factor.values_of({name: s for name, s in {**spec.defaults, **spec.at}.items() if name not in own})
        used = {
            s.name for value in values.values() for s in getattr(value, "free_symbols", ())
        } - comparison.known_names
        lengths = {n.name for n in comparison.setting.likelihood.lengths.values() if n.is_Symbol}
        values = comparison.checked(values | {name: value for name, value in own.items() if name not in used | lengths})
        if missing := [name for name in comparison.missing(values) if name not in own]:
            raise InputError(f"a number needs a value for {', '.join(missing)}")
        factor.fast_forms[names] = FastForm(comparison, names, values)
    return factor.fast_forms[names]
