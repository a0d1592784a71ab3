"""Inequalities solved for one variable."""

from collections.abc import Iterable

import sympy
from sympy import Expr, S, exp, log

from symbayes.algebra.facts import Facts
from symbayes.algebra.products import shortest
from symbayes.algebra.rational import factors, polynomial_in
from symbayes.symbolic.logic import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Relation,
    sign_of,
    times,
    within,
)


def solved(expr: Expr, x: Expr, facts: Facts) -> tuple[Expr, int] | None:
    """The point where `expr` changes sign, and its sign for x above that point; None if that is not plain."""
    line = polynomial_in(expr, x)
    if line and len(line) == 2:
        slope = facts.sign(line[1])
        return (shortest(-line[0] / line[1]), slope) if slope in (POSITIVE, NEGATIVE) else None
    simpler = unwrapped(expr, x, facts)
    return None if simpler == expr else solved(simpler, x, facts)


def doubtful_factors(constant: Expr, parts: Iterable[tuple[Expr, int]], facts: Facts) -> Expr:
    """An expression with the sign of a factorised one, without the factors whose sign is known."""
    direction, rest = sign_of(constant), []
    for base, count in parts:
        signs = facts.sign(base)
        if signs in (POSITIVE, NEGATIVE):
            direction = times(direction, signs if count % 2 else POSITIVE)
        else:
            rest.append(base ** abs(count))
    return sympy.Mul(*rest) * {POSITIVE: 1, NEGATIVE: -1}.get(direction, 0)


def unwrapped(expr: Expr, x: Expr, facts: Facts) -> Expr:
    """An expression with the same sign, without factors of known sign or a monotone function around x."""
    expr = doubtful_factors(*factors(expr), facts)
    level, varying = expr.as_independent(x, as_Add=True)
    scale, function = varying.as_independent(x, as_Add=False)
    if facts.sign(scale) not in (POSITIVE, NEGATIVE):
        return expr
    side, level = (1 if facts.positive(scale) else -1), -level / scale
    if isinstance(function, log):
        return side * (function.args[0] - exp(level))
    base, exponent = function.as_base_exp()
    if exponent.is_Rational and exponent.q > 1 and level == 0:
        return unwrapped(side * base, x, facts)
    if not base.has(x) and exponent.has(x) and facts.positive(base, level):
        return side * (exponent * log(base) - log(level))
    if function.is_Pow and not exponent.has(x) and facts.positive(exponent) and facts.nonnegative(base, level):
        return side * (base - level ** (1 / exponent))
    return expr


def bounds(relations: list[Relation], x: Expr, facts: Facts) -> tuple[list[Expr], list[Expr], list[Relation]]:
    """The lower and upper bounds on x that the relations give, and those of them that give neither."""
    lower, upper, rest = [], [], []
    for relation in relations:
        root = None if relation.signs == NONZERO else solved(S(relation.difference), x, facts)
        if root is None:
            rest.append(relation)
            continue
        place, above = root
        signs = times(relation.signs, above)
        if within(signs, NONNEGATIVE):
            lower.append(place)
        if within(signs, NONPOSITIVE):
            upper.append(place)
    return lower, upper, rest
