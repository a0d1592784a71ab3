"""Textbook facts about the function values in a problem. The checker takes these as given, and proofs name them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import sympy
from flint import arb, ctx
from sympy import Expr, S, exp, log
from sympy.core.function import AppliedUndef, UndefinedFunction

from symbayes.algebra.normal import NormalForms
from symbayes.errors import Unsupported
from symbayes.numeric.balls import Balls
from symbayes.symbolic import functions as fn
from symbayes.symbolic.logic import ANY, Proposition, Relation, all_of, any_of, compare, iff, implies
from symbayes.symbolic.rationals import as_rational

_MOST_PAIRS = 60


@dataclass(frozen=True)
class Lemma:
    reason: str
    statement: Proposition


def definitions(forms: NormalForms, bits: int) -> Iterator[Lemma]:
    """What each value is, or at least its sign. Constants are enclosed to `bits` bits."""
    for value, (function, args) in forms.arguments.items():
        meaning = forms.meanings[value]
        if function in (sympy.Min, sympy.Max):
            operator = "<=" if function is sympy.Min else ">="
            bounds = [compare(value, operator, arg) for arg in args]
            yield Lemma("", all_of([*bounds, any_of(compare(value, "=", arg) for arg in args)]))
        elif function is sympy.Abs:
            bounds = [compare(value, ">=", side) for side in (S.Zero, args[0], -args[0])]
            yield Lemma("", all_of([*bounds, any_of(compare(value, "=", side) for side in (args[0], -args[0]))]))
        elif function is fn.indicator:
            holds = Relation(args[0], int(args[1]))
            yield Lemma(
                "", all_of([implies(holds, compare(value, "=", 1)), implies(holds.negated(), compare(value, "="))])
            )
        elif function is sympy.floor:
            yield Lemma("", all_of([compare(value, "<=", args[0]), compare(args[0], "<", value + 1)]))
        elif function is sympy.Pow:
            yield Lemma("", _power(value, args[0], args[1]))
        elif function is log:
            yield Lemma("the logarithm increases", implies(compare(args[0], ">"), _same_sign(value, args[0] - 1)))
        elif not isinstance(meaning, AppliedUndef) and (signs := forms.facts.sign(meaning)) != ANY:
            yield Lemma("", Relation(value, signs))
        if function in (fn.Phi, fn.tcdf, fn.gammap, fn.betainc, sympy.sin, sympy.cos):
            yield Lemma("", _bounded(value, function, args))
        if not meaning.free_symbols and not meaning.has(AppliedUndef, fn.Expectation):
            yield from _enclosure(value, meaning, bits)
    yield from _pairs(forms, lambda function: isinstance(function, UndefinedFunction))


def inequalities(forms: NormalForms) -> Iterator[Lemma]:
    """Tangent bounds, and the order between values of one function."""
    for value, (function, args) in forms.arguments.items():
        if function is exp:
            (x,) = args
            tangent = all_of([compare(value, ">", 1 + x), compare(value * (1 - x), "<", 1)])
            yield Lemma(
                "1 + x < exp(x), except at 0", all_of([_same_sign(value - 1, x), implies(compare(x, "!="), tangent)])
            )
        elif function is log and not args[0].is_number:
            (y,) = args
            tangent = all_of([compare(value, "<", y - 1), compare(value * y, ">", y - 1)])
            yield Lemma(
                "1 - 1/y < log(y) < y - 1, except at 1",
                implies(all_of([compare(y, ">"), compare(y, "!=", 1)]), tangent),
            )
        elif function is fn.Phi:
            yield Lemma("the normal distribution function increases", _same_sign(value - fn.HALF, args[0]))
    yield from _pairs(forms, lambda function: not isinstance(function, UndefinedFunction))


def _same_sign(a: Expr, b: Expr) -> Proposition:
    return any_of(all_of([compare(b, operator), compare(a, operator)]) for operator in ("<", "=", ">"))


def _bounded(value: Expr, function: Any, args: tuple[Expr, ...]) -> Proposition:
    if function in (sympy.sin, sympy.cos):
        return all_of([compare(value, "<=", 1), compare(value, ">=", -1)])
    if function is fn.betainc:
        ends = [iff(compare(value, "=", end), compare(args[2], "=", end)) for end in (S.Zero, S.One)]
        return implies(
            all_of([compare(args[2], ">="), compare(args[2], "<=", 1)]), all_of([compare(value, "<=", 1), *ends])
        )
    return compare(value, "<", 1)


def _power(value: Expr, base: Expr, exponent: Expr) -> Proposition:
    if exponent.is_Rational and exponent.p == 1 and exponent.q <= 144:
        return implies(compare(base, ">="), all_of([compare(value, ">="), compare(value**exponent.q, "=", base)]))
    at_zero = all_of([compare(base, "="), compare(exponent, ">")])
    positive = all_of([compare(value, ">"), _same_sign(value - 1, (base - 1) * exponent)])
    return all_of(
        [
            implies(compare(base, ">"), positive),
            implies(at_zero, compare(value, "=")),
            implies(compare(exponent, "="), compare(value, "=", 1)),
        ]
    )


def _enclosure(value: Expr, meaning: Expr, bits: int) -> Iterator[Lemma]:
    with suppress(Unsupported), ctx.workprec((64 if bits < 64 else 84) if meaning.has(fn.Supremum) else bits + 36):
        ball = arb(Balls().value(meaning, {}))
        if ball.is_finite() and (ball.is_zero() or abs(ball.abs_upper().log()) < 20_000):
            with ctx.workprec(bits):
                low, high = (as_rational(q) for q in (ball.lower().fmpq(), ball.upper().fmpq()))
            yield Lemma(
                "constants enclosed by ball arithmetic", all_of([compare(value, ">=", low), compare(value, "<=", high)])
            )


def _pairs(forms: NormalForms, wanted: Any) -> Iterator[Lemma]:
    by_function: dict[Any, list[tuple[Expr, tuple[Expr, ...]]]] = {}
    for value, (function, args) in forms.arguments.items():
        if args and wanted(function) and function not in (sympy.Min, sympy.Max, sympy.Abs, fn.indicator):
            by_function.setdefault((function, len(args)), []).append((value, args))
    for (function, _), values in by_function.items():
        if all(arg.is_number for _, args in values for arg in args):
            continue
        for (a, a_args), (b, b_args) in combinations(values[:_MOST_PAIRS], 2):
            gaps = [x - y for x, y in zip(a_args, b_args, strict=True)]
            if function in (exp, log, fn.Phi, fn.tcdf, fn.gammap, fn.betainc, sympy.atan) and not any(gaps[:-1]):
                inside = [compare(args[-1], ">" if function is log else ">=") for args in (a_args, b_args)]
                inside += [compare(args[-1], "<=", 1) for args in (a_args, b_args) if function is fn.betainc]
                domain = all_of(inside if function in (log, fn.gammap, fn.betainc) else [])
                yield Lemma(f"{function.__name__} increases", implies(domain, _same_sign(a - b, gaps[-1])))
            elif function is sympy.Pow and not gaps[1]:
                domain = all_of([compare(a_args[0], ">="), compare(b_args[0], ">="), compare(a_args[1], ">")])
                yield Lemma("a positive power increases", implies(domain, _same_sign(a - b, gaps[0])))
            elif not any(gap.is_number and gap != 0 for gap in gaps):
                yield Lemma("", implies(all_of(compare(gap, "=") for gap in gaps), compare(a, "=", b)))
