"""Quantities that bind a symbol: suprema, infima and limits."""

from contextlib import suppress

import sympy
from sympy import Expr, S

from symbayes.algebra.calculus import interval, supremum
from symbayes.algebra.facts import Facts
from symbayes.algebra.limits import limit
from symbayes.algebra.products import tidy
from symbayes.claims import extended
from symbayes.claims.class_bounds import class_supremum
from symbayes.claims.extended import Cases
from symbayes.claims.scope import Scope
from symbayes.errors import Undefined, Unsupported
from symbayes.model.reader import arguments
from symbayes.numeric.exact import with_rationals
from symbayes.symbolic.functions import Expectation, call
from symbayes.symbolic.logic import (
    NEGATIVE,
    POSITIVE,
    TRUE,
    Proposition,
    Relation,
    all_of,
    involves,
    settled,
    symbols_of,
)
from symbayes.symbolic.text import text
from symbayes.symbolic.values import replace, replaced
from symbayes.syntax import Node

_MOST_INTEGERS = 2000


def freed(scope: Scope, nodes: tuple[Node, ...]) -> tuple[Scope, list[Expr]]:
    """A scope in which these symbols have no value, and range over all that the model and `assume` allow."""
    symbols = [scope.reader.symbol(node) for node in nodes]
    names = {x.name for x in symbols}
    known = Facts(
        [p for p in scope.facts.holding if symbols_of(p).isdisjoint(symbols)], scope.facts.integers - set(symbols)
    )
    inner = scope.within({name: value for name, value in scope.values.items() if name not in names}, known)
    conditions, integers = scope.setting.conditions([], scope.setting.parameters() - set(symbols))
    inner.assume([c for c in conditions if symbols_of(c.holds) & set(symbols)], [x for x in integers if x in symbols])
    return inner, symbols


def finite_case(cases: Cases) -> tuple[Proposition, Expr]:
    finite = [case for case in cases if not extended.is_infinite(case[1])] or cases
    if len(finite) > 1:
        raise Unsupported("the expression falls into several cases")
    return finite[0]


def bound(scope: Scope, node: Node) -> Cases:
    body, *names = arguments(node, 1, 99)
    inner, symbols = freed(scope, tuple(names))
    found = inner.cases(body)
    guard, expr = finite_case(found)
    side = 1 if node.text == "sup" else -1
    for x, name in zip(symbols, names, strict=True):
        if not any(
            x.name in tree.names()
            for tree in (
                body,
                *scope.setting.specification.likelihood,
                *scope.setting.specification.prior,
                *scope.setting.specification.at.values(),
            )
        ):
            raise name.error(f"{x} does not occur in the expression")
    inner.domain = [p for p in inner.domain if not involves(p, Expectation)]
    ranges = [*inner.premises, *inner.domain, *([] if involves(guard, Expectation) else [guard])]
    scope.absorb(inner, node, symbols)
    if guard != TRUE and symbols_of(guard).isdisjoint(symbols) and not involves(guard, Expectation):
        raise Unsupported("the expression may be infinite: rule that out under assume")
    cases: Cases = [(TRUE, side * expr)]
    facts = Facts([p for p in scope.facts.holding if symbols_of(p).isdisjoint(symbols)], inner.facts.integers)
    if expr.has(Expectation):
        cases = class_supremum(side * expr, facts.given(*ranges), scope)
    cases = _over_all(cases, symbols, ranges, facts, scope)
    if (
        len(found) > 1
        and any(value == side * S.Infinity for _, value in found)
        and not all(value is S.Infinity for _, value in cases)
        and not expr.has(Expectation)
    ):
        raise Unsupported("the expression may be infinite: rule that out under assume")
    return [(guard, side * value) for guard, value in cases]


def _over_all(cases: Cases, symbols: list[Expr], ranges: list[Proposition], facts: Facts, scope: Scope) -> Cases:
    """The supremum over each symbol in turn, in the first order that works."""
    failure = Unsupported("the bound could not be found")
    for x in symbols:
        rest = [y for y in symbols if y != x]
        others = [p for p in ranges if x not in symbols_of(p)]
        try:
            if any(symbols_of(guard) & set(symbols) for guard, _ in cases):
                raise Unsupported("the bound falls into cases that depend on a symbol that it ranges over")
            found = [
                (all_of([guard, more]), top)
                for guard, value in cases
                for more, top in _over(value, x, ranges, facts.given(*others, guard), scope)
            ]
            return _over_all(found, rest, others, facts, scope)
        except Unsupported as error:
            failure = error
    if symbols:
        raise failure
    return cases


def _over(expr: Expr, x: Expr, ranges: list[Proposition], facts: Facts, scope: Scope) -> Cases:
    if not expr.has(x):
        return [(TRUE, expr)]
    low, high = interval(x, ranges, Facts(facts.holding, facts.integers - {x}))
    if x in facts.integers:
        if not (high - low).is_Rational or high - low > _MOST_INTEGERS:
            raise Unsupported(f"{x} is an integer, and has no short range to go through")
        whole = [S(k) for k in range(sympy.ceiling(low), sympy.floor(high) + 1)]
        allowed = [k for k in whole if not facts.fails(all_of(replaced(p, {x: k}) for p in ranges))]
        return [(TRUE, call(sympy.Max, *(with_rationals(replace(expr, {x: k})) for k in allowed)))]
    if not facts.positive(high - low):
        raise Unsupported(f"the range of {x} may be empty")
    extremes = supremum(expr, x, low, high, facts, scope.record.relied)
    scope.record.attained += [(x, e.place, e.value) for e in extremes if len(extremes) == 1]
    return [(e.guard, e.value) for e in extremes]


def limit_of(scope: Scope, node: Node) -> Cases:
    body, name, target = arguments(node, 3)
    to = scope.expression(target)
    inner, (x,) = freed(scope, (name,))
    guard, expr = finite_case(inner.cases(body))
    ranges = [*inner.premises, *inner.domain, guard]
    scope.absorb(inner, node, [x])
    facts = Facts([p for p in scope.facts.holding if x not in symbols_of(p)], scope.facts.integers - {x})
    if x not in symbols_of(guard) and guard != TRUE:
        raise Unsupported("the expression may be infinite: rule that out under assume")
    values = set()
    for side in [-1 if to is S.Infinity else 1] if extended.is_infinite(to) else [1, -1]:
        near = facts.given(*([Relation(side * (x - to), POSITIVE)] if not extended.is_infinite(to) else []))
        if near.fails(all_of(ranges)):
            continue
        nearby = [p for p in ranges if x in symbols_of(p)]
        if not all(_holds_near(p, x, to, side, near) for p in nearby):
            raise Unsupported(f"it could not be shown that {x} can come close to {text(to)}")
        values.add(limit(expr, x, to, side, near.given(*nearby), scope.record.relied))
    if not values:
        raise Undefined(str(target.error(f"{x} cannot come close to this")))
    if len(values) > 1:
        raise Unsupported("the limits from the two sides may differ")
    scope.record.relied.append("limits by leading terms")
    return [(TRUE, tidy(values.pop(), facts))]


def _holds_near(proposition: Proposition, x: Expr, to: Expr, side: int, facts: Facts) -> bool:
    def signs(expr: Expr) -> int:
        with suppress(Unsupported):
            if (end := facts.sign(limit(S(expr), x, to, side, facts, []))) in (POSITIVE, NEGATIVE):
                return end
        return facts.sign(expr)

    return settled(proposition, signs) == TRUE
