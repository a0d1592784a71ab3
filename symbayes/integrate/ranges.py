"""Indicators and kinks in an integrand, as ranges of the variable."""

from collections.abc import Iterator

import sympy
from sympy import Expr, Mul, S

from symbayes.algebra.facts import Facts
from symbayes.algebra.solve import solved
from symbayes.symbolic.building import call, multiply
from symbayes.symbolic.functions import Binder, Reduction, indicator
from symbayes.symbolic.logic import NONZERO, Relation


def gates(expr: Expr) -> tuple[list[Relation], Expr]:
    """The relations whose indicators are factors of `expr`, and the other factors."""
    found = [factor for factor in Mul.make_args(expr) if isinstance(factor, indicator)]
    rest = multiply(*(factor for factor in Mul.make_args(expr) if not isinstance(factor, indicator))) if found else expr
    return [Relation(gate.args[0], int(gate.args[1])) for gate in found], rest


def gate(relation: Relation) -> Expr:
    return indicator(relation.difference, relation.signs)


def tightest(lower: list[Expr], upper: list[Expr], facts: Facts, signs: int) -> tuple[Expr, Expr, list[Relation]]:
    """The range between the bounds, and the relations under which it is not empty."""
    lower = facts.unbeaten([end for end in lower if not end.is_infinite], 1)
    upper = facts.unbeaten([end for end in upper if not end.is_infinite], -1)
    room = [Relation(high - low, signs) for low in lower for high in upper]
    return call(sympy.Max, *lower, S.NegativeInfinity), call(sympy.Min, *upper, S.Infinity), room


def kinks(expr: Expr, x: Expr, facts: Facts) -> Iterator[Expr]:
    """Expressions in x at whose change of sign the integrand changes its form, or has a pole."""
    if not expr.has(x) or isinstance(expr, Binder | Reduction):
        return
    for arg in expr.args:
        yield from kinks(arg, x, facts)
    if isinstance(expr, sympy.Abs | indicator):
        candidates = [expr.args[0]]
    elif isinstance(expr, sympy.Min | sympy.Max):
        candidates = [a - b for i, a in enumerate(expr.args) for b in expr.args[:i]]
    else:
        candidates = [expr.base] if expr.is_Pow and not facts.nonnegative(expr.exp) else []
    yield from (c for c in candidates if c.has(x) and facts.sign(c) & NONZERO == NONZERO and solved(c, x, facts))
