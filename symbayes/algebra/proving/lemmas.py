"""Textbook facts about the function values in a problem. The checker takes these as given, and proofs name them.

A lemma must leave its variable some value even where the function has none, so each states its own domain.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import sympy
from flint import arb, ctx
from sympy import Expr, S, exp, log
from sympy.core.function import AppliedUndef, UndefinedFunction

from symbayes.algebra.facts import is_constant
from symbayes.algebra.normal import NormalForms
from symbayes.errors import Unsupported
from symbayes.numeric.certified.balls import Balls
from symbayes.symbolic import functions as fn
from symbayes.symbolic import special
from symbayes.symbolic.logic import ANY, TRUE, Proposition, Relation, all_of, any_of, compare, iff, implies
from symbayes.symbolic.rationals import as_rational

Arguments = tuple[Expr, ...]
_MOST_PAIRS = 60
_PIECEWISE = (sympy.Min, sympy.Max, sympy.Abs, fn.indicator)


@dataclass(frozen=True)
class Lemma:
    """One without a `reason` is too plain to mention."""

    statement: Proposition
    reason: str = ""


def _between(low: Any, value: Expr, high: Any) -> Proposition:
    return all_of([compare(value, ">=", low), compare(value, "<=", high)])


def _same_sign(a: Expr, b: Expr) -> Proposition:
    return any_of(all_of([compare(b, operator), compare(a, operator)]) for operator in ("<", "=", ">"))


def _extreme(operator: str, value: Expr, *args: Expr) -> Proposition:
    return all_of([*(compare(value, operator, arg) for arg in args), any_of(compare(value, "=", arg) for arg in args)])


def _indicator(value: Expr, difference: Expr, signs: Expr) -> Proposition:
    holds = Relation(difference, int(signs))
    return all_of([implies(holds, compare(value, "=", 1)), implies(holds.negated(), compare(value, "="))])


def _power(value: Expr, base: Expr, exponent: Expr) -> Proposition:
    if exponent.is_Rational and exponent.p == 1 and exponent.q <= 144:
        return implies(compare(base, ">="), all_of([compare(value, ">="), compare(value**exponent.q, "=", base)]))
    positive = all_of([compare(value, ">"), _same_sign(value - 1, (base - 1) * exponent)])
    zero = implies(all_of([compare(base, "="), compare(exponent, ">")]), compare(value, "="))
    one = implies(compare(exponent, "="), compare(value, "=", 1))
    return all_of([implies(compare(base, ">"), positive), zero, one])


def _betainc(value: Expr, a: Expr, b: Expr, x: Expr) -> Proposition:
    ends = [iff(compare(value, "=", end), compare(x, "=", end)) for end in (S.Zero, S.One)]
    return implies(_between(0, x, 1), all_of([compare(value, "<=", 1), *ends]))


# From a value and its arguments: what the value is, which says more than its sign would.
_DEFINITIONS: dict[Any, Callable[..., Proposition]] = {
    sympy.Min: partial(_extreme, "<="),
    sympy.Max: partial(_extreme, ">="),
    sympy.Abs: lambda value, x: all_of([compare(value, ">="), _extreme(">=", value, x, -x)]),
    sympy.floor: lambda value, x: all_of([compare(value, "<=", x), compare(x, "<", value + 1)]),
    sympy.Pow: _power,
    fn.indicator: _indicator,
}
# The same for bounds, which come with the sign.
_BOUNDS: dict[Any, Callable[..., Proposition]] = {
    special.Phi: lambda value, x: compare(value, "<", 1),
    special.tcdf: lambda value, df, x: compare(value, "<", 1),
    special.gammap: lambda value, a, x: compare(value, "<", 1),
    sympy.sin: lambda value, x: _between(-1, value, 1),
    sympy.cos: lambda value, x: _between(-1, value, 1),
    special.betainc: _betainc,
}
# Where a function increases strictly in its last argument.
_INCREASING: dict[Any, Callable[[Expr], Proposition]] = {
    **dict.fromkeys([exp, special.Phi, special.tcdf, sympy.atan], lambda _: TRUE),
    log: lambda x: compare(x, ">"),
    special.gammap: lambda x: compare(x, ">="),
    special.betainc: lambda x: _between(0, x, 1),
}


def definitions(forms: NormalForms, bits: int) -> Iterator[Lemma]:
    """What each value is, or at least its sign. Constants are enclosed to `bits` bits."""
    for value, (function, args) in forms.arguments.items():
        meaning = forms.meanings[value]
        if function in _DEFINITIONS:
            yield Lemma(_DEFINITIONS[function](value, *args))
        elif function is log:
            yield Lemma(implies(compare(args[0], ">"), _same_sign(value, args[0] - 1)), "the logarithm increases")
        elif not isinstance(meaning, AppliedUndef) and (signs := forms.facts.sign(meaning)) != ANY:
            yield Lemma(Relation(value, signs))
        if function in _BOUNDS:
            yield Lemma(_BOUNDS[function](value, *args))
        if is_constant(meaning):
            yield from _enclosure(value, meaning, bits)
    yield from _pairs(forms, arbitrary=True)


def inequalities(forms: NormalForms) -> Iterator[Lemma]:
    """Tangent bounds, and the order between values of one function."""
    for value, (function, args) in forms.arguments.items():
        if function is exp:
            (x,) = args
            tangents = implies(compare(x, "!="), all_of([compare(value, ">", 1 + x), compare(value * (1 - x), "<", 1)]))
            yield Lemma(all_of([_same_sign(value - 1, x), tangents]), "1 + x < exp(x), except at 0")
        elif function is log and not args[0].is_number:
            (y,) = args
            domain = all_of([compare(y, ">"), compare(y, "!=", 1)])
            tangents = all_of([compare(value, "<", y - 1), compare(value * y, ">", y - 1)])
            yield Lemma(implies(domain, tangents), "1 - 1/y < log(y) < y - 1, except at 1")
        elif function is special.Phi:
            yield Lemma(_same_sign(value - fn.HALF, args[0]), "the normal distribution function increases")
        elif function is special.betainc and args[2] == fn.HALF:
            a, b, _ = args
            leans = implies(all_of([compare(a, ">"), compare(b, ">")]), _same_sign(value - fn.HALF, b - a))
            yield Lemma(leans, "a beta distribution's median is above 1/2 where its first shape is the larger")
    yield from _pairs(forms, arbitrary=False)


def _enclosure(value: Expr, meaning: Expr, bits: int) -> Iterator[Lemma]:
    working = bits + 36
    if meaning.has(fn.Supremum):  # each further bit of a search is costly
        working = 64 if bits < 64 else 84
    with suppress(Unsupported), ctx.workprec(working):
        ball = arb(Balls().value(meaning, {}))
        if ball.is_finite() and (ball.is_zero() or abs(ball.abs_upper().log()) < 20_000):
            with ctx.workprec(bits):
                low, high = as_rational(ball.lower().fmpq()), as_rational(ball.upper().fmpq())
            yield Lemma(_between(low, value, high), "constants enclosed by ball arithmetic")


def _pairs(forms: NormalForms, arbitrary: bool) -> Iterator[Lemma]:
    """How two values of one function compare, for the arbitrary functions or for the known ones."""
    calls: dict[tuple[Any, int], dict[Expr, Arguments]] = defaultdict(dict)
    for value, (function, args) in forms.arguments.items():
        if args and isinstance(function, UndefinedFunction) == arbitrary and function not in _PIECEWISE:
            calls[function, len(args)][value] = args
    for (function, _), values in calls.items():
        if not all(arg.is_number for args in values.values() for arg in args):
            for a, b in combinations(list(values)[:_MOST_PAIRS], 2):
                yield from _compared(function, a - b, values[a], values[b])


def _compared(function: Any, gap: Expr, first: Arguments, second: Arguments) -> Iterator[Lemma]:
    gaps = [x - y for x, y in zip(first, second, strict=True)]
    if function in _INCREASING and first[:-1] == second[:-1]:
        domain = all_of(_INCREASING[function](args[-1]) for args in (first, second))
        yield Lemma(implies(domain, _same_sign(gap, gaps[-1])), f"{function.__name__} increases")
    elif function is sympy.Pow and first[1] == second[1]:
        domain = all_of([compare(first[0], ">="), compare(second[0], ">="), compare(first[1], ">")])
        yield Lemma(implies(domain, _same_sign(gap, gaps[0])), "a positive power increases")
    elif not any(step.is_number and step != 0 for step in gaps):
        yield Lemma(implies(all_of(compare(step, "=") for step in gaps), compare(gap, "=")))
