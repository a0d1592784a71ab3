"""The shape of a function of one variable, from the sign of its derivative."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symbayes.algebra.facts import Facts
from symbayes.algebra.limits import limit
from symbayes.algebra.normal import NormalForms
from symbayes.algebra.products import multiplied, powers, tidy
from symbayes.algebra.prover import follows
from symbayes.algebra.rational import factored, factors
from symbayes.algebra.solve import bounds, doubtful_factors, solved
from symbayes.errors import Unsupported
from symbayes.limits import time_limit
from symbayes.symbolic.functions import Binder, Expectation, Reduction, Supremum, call, indicator
from symbayes.symbolic.logic import (
    FALSE,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    TRUE,
    Proposition,
    Relation,
    all_of,
    symbols_of,
    within,
)
from symbayes.symbolic.values import replace

DERIVATIVES = "derivatives that SymPy computed, and the mean value theorem"


@dataclass(frozen=True)
class Extreme:
    """Where `guard` holds, the supremum is `value`, reached or approached at `place` (None if found numerically)."""

    guard: Proposition
    value: Expr
    place: Expr | None


def derivative(expr: Expr, x: Expr) -> Expr:
    rough = (sympy.Abs, sympy.Min, sympy.Max, sympy.floor, indicator, Binder, Reduction, AppliedUndef)
    if any(node.has(x) for node in expr.atoms(*rough)):
        raise Unsupported(f"it has no derivative in {x} that can be worked with")
    constants = {node: sympy.Dummy(real=True) for node in expr.atoms(*rough)}
    result = expr.xreplace(constants).diff(x).xreplace({dummy: node for node, dummy in constants.items()})
    if result.has(sympy.Derivative, sympy.polygamma):
        raise Unsupported(f"it has no derivative in {x} that can be worked with")
    return result


def slope(expr: Expr, x: Expr, facts: Facts) -> Expr:
    """An expression with the sign of the derivative, without the factors whose sign is known."""
    parts = powers(expr, facts)
    varying = {base: count for base, count in parts.items() if base.has(x) or count.has(x)}
    if facts.positive(*varying):
        constant = multiplied({base: count for base, count in parts.items() if base not in varying})
        forms = NormalForms(facts)
        gammas = any(base.has(sympy.gamma, sympy.beta, sympy.binomial, sympy.factorial) for base in varying)
        if gammas and (plain := forms.meaning(factored(forms.of(multiplied(varying))))) != multiplied(varying):
            varying = {b: c for b, c in powers(plain, facts).items() if b.has(x) or c.has(x)}
        change = constant * sympy.Add(
            *(derivative(count * (1 if base is S.Exp1 else sympy.log(base)), x) for base, count in varying.items())
        )
    else:
        change = derivative(expr, x)
    forms = NormalForms(facts)
    number, found = factors(forms.of_all([change])[0])
    return doubtful_factors(number, ((forms.meaning(base), count) for base, count in found), facts)


def interval(x: Expr, propositions: list[Proposition], facts: Facts) -> tuple[Expr, Expr]:
    """The closure of the values of x that the propositions allow, if they allow an interval."""
    about = [p for p in propositions if x in symbols_of(p)]
    simple = [p for p in about if isinstance(p, Relation)]
    lower, upper, _ = bounds(simple, x, facts)
    inside = facts.given(*(Relation(x, POSITIVE, end) for end in lower), *(Relation(end, POSITIVE, x) for end in upper))
    more_lower, more_upper, rest = bounds([r for r in simple if not inside.holds(r)], x, inside)
    lower, upper = facts.unbeaten(lower + more_lower, 1), facts.unbeaten(upper + more_upper, -1)
    low, high = call(sympy.Max, *lower, -S.Infinity), call(sympy.Min, *upper, S.Infinity)
    if not all(follows(p, facts.between(x, low, high)) for p in [*rest, *(p for p in about if p not in simple)]):
        raise Unsupported(f"the values that {x} can take are not known to be an interval")
    return low, high


def end_value(expr: Expr, x: Expr, end: Expr, side: int, inside: Facts, relied: list[str]) -> Expr:
    if not end.is_infinite and not any(node.has(x) for node in expr.atoms(indicator, sympy.floor, Binder)):
        value = replace(expr, {x: end})
        denominators = (p.base for p in value.atoms(sympy.Pow) if not inside.nonnegative(p.exp))
        if not value.has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity) and all(
            within(inside.sign(d), NONZERO) for d in denominators
        ):
            return value
    return limit(expr, x, end, side, inside, relied)


def supremum(expr: Expr, x: Expr, low: Expr, high: Expr, facts: Facts, relied: list[str]) -> list[Extreme]:
    """The supremum over low < x < high: a formula in each of some cases, or else a number found by search."""
    inside = facts.between(x, low, high)
    expr = inside.resolve(expr)
    if not expr.has(x):
        return [Extreme(TRUE, expr, None)]
    try:
        found = list(_by_shape(expr, x, low, high, facts, relied))
        relied.append(DERIVATIVES)
        return found
    except Unsupported:
        if expr.has(AppliedUndef):
            return [Extreme(TRUE, Supremum(expr, x, low, high), None)]
        if (expr.free_symbols | low.free_symbols | high.free_symbols) - {x} or expr.has(Expectation):
            raise
    if expr.has(sympy.gamma, sympy.beta):
        forms = NormalForms(inside)
        expr = forms.meaning(factored(forms.of(expr)))
    return [Extreme(TRUE, Supremum(expr, x, low, high), None)]


def _by_shape(expr: Expr, x: Expr, low: Expr, high: Expr, facts: Facts, relied: list[str]) -> Iterator[Extreme]:
    inside = facts.between(x, low, high)
    scale, change = slope(expr, x, inside).as_independent(x, as_Add=False)

    def at(end: Expr, guard: Proposition) -> Extreme:
        known = inside.given(guard)
        return Extreme(
            guard, tidy(end_value(expr, x, end, 1 if end is low else -1, known, relied), facts.given(guard)), end
        )

    for sign, side in ((1, POSITIVE), (-1, NONPOSITIVE)):
        if (outer := facts.settle(Relation(scale, side))) == FALSE:
            continue
        turn, known = sign * change, inside.given(outer)
        direction = next((d for d in (1, -1) if _shown(Relation(d * turn, NONNEGATIVE), known)), 0)
        if direction:
            yield at(high if direction > 0 else low, outer)
            continue
        bend = derivative(turn, x)
        if known.nonnegative(bend):  # a valley: the top is at an end
            ends = [at(end, outer) for end in (low, high)]
            first = (
                TRUE
                if ends[0].value is S.Infinity
                else FALSE
                if ends[1].value is S.Infinity
                else facts.settle(Relation(ends[0].value, NONNEGATIVE, ends[1].value))
            )
            yield from (
                Extreme(all_of([outer, g]), e.value, e.place)
                for e, g in zip(ends, (first, first.negated()), strict=True)
                if g != FALSE
            )
            continue
        if not known.nonnegative(-bend):
            raise Unsupported(f"its largest value over {x} has no formula that could be found")
        starts, finishes = (end_value(turn, x, end, 1 if end is low else -1, known, relied) for end in (low, high))
        rises, falls = (facts.settle(Relation(value, s)) for value, s in ((starts, POSITIVE), (finishes, NEGATIVE)))
        for end, guard in ((low, rises.negated()), (high, all_of([rises, falls.negated()]))):
            if not facts.given(outer).fails(guard):
                yield at(end, all_of([outer, guard]))
        if not facts.fails(guard := all_of([outer, rises, falls])):
            root = solved(turn, x, known.given(guard))
            if root is None:
                raise Unsupported(f"its largest value over {x} has no formula that could be found")
            there = facts.given(guard).between(root[0], low, high)
            yield Extreme(guard, tidy(replace(expr, {x: root[0]}), there), root[0])


def _shown(relation: Relation, facts: Facts) -> bool:
    if (holds := facts.holds(relation)) or S(relation.left).is_polynomial():
        return holds
    with suppress(Unsupported), time_limit(1.5):
        return follows(relation, facts)
    return False
