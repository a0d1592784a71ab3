"""The signs of an expression, from those of its parts. Each answer holds wherever the expression is defined."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import sympy
from sympy import Expr, S

from symbayes.symbolic import functions as fn
from symbayes.symbolic import special
from symbayes.symbolic.logic import ANY, NONNEGATIVE, NONZERO, POSITIVE, ZERO, flipped, plus, squared, times, within

Sign = Callable[[Expr], int]

_RISING = (special.Phi, special.tcdf, special.betainc, special.gammap, sympy.exp, sympy.log, sympy.erf, sympy.atan)
_ALWAYS_POSITIVE = (
    sympy.exp,
    sympy.erfc,
    special.Phi,
    special.tcdf,
    special.nctratio,
    special.voigt,
    special.besselk,
    fn.count,
)
_POSITIVE_WHERE: dict[Any, Callable[..., Sequence[Expr]]] = {  # all of these are positive
    sympy.gamma: lambda x: [x],
    sympy.factorial: lambda x: [x + 1],
    sympy.beta: lambda *args: args,
    sympy.binomial: lambda n, k: [k + 1, n - k + 1, n + 1],
    special.gammaq: lambda a, x: [a],
    special.hyp1f1: lambda a, b, z: [a, b - a],
    special.hyp2f1: lambda a, b, c, z: [b, c - b, 1 - z],
    special.hyperu: lambda a, b, z: [a, z],
    special.pcfd: lambda order, z: [-order],
}


def from_parts(expr: Expr, sign: Sign) -> int:
    args = expr.args
    if expr.is_Add:
        return reduce(plus, map(sign, args))
    if expr.is_Mul:
        return reduce(times, map(sign, args))
    if expr.is_Pow:
        return _power(expr.base, expr.exp, sign)
    if expr.is_NumberSymbol or isinstance(expr, _ALWAYS_POSITIVE):
        return POSITIVE
    if isinstance(expr, fn.Held | sympy.erf | sympy.atan):
        return sign(args[0])
    if isinstance(expr, sympy.log):
        return sign(args[0] - 1)
    if isinstance(expr, sympy.Abs):
        return squared(sign(args[0]))
    if isinstance(expr, sympy.Min | sympy.Max):
        return _extreme(map(sign, args), isinstance(expr, sympy.Max))
    if isinstance(expr, fn.indicator):
        return (POSITIVE if sign(args[0]) & int(args[1]) else 0) | (ZERO if sign(args[0]) & ~int(args[1]) else 0)
    if isinstance(expr, special.betainc | special.gammap):
        return sign(args[-1]) & NONNEGATIVE
    if isinstance(expr, fn.Reduction):
        return sign(args[0]) if within(sign(args[0]), NONNEGATIVE) else ANY
    needed = _POSITIVE_WHERE.get(type(expr))
    return POSITIVE if needed and all(sign(condition) == POSITIVE for condition in needed(*args)) else ANY


def rearranged(total: Expr, sign: Sign) -> int | None:
    """The signs of a sum that show in another form of it; None if it has no such form."""
    for term in total.args:
        number, factor = term.as_coeff_Mul()
        if isinstance(factor, sympy.Min | sympy.Max) and len(factor.args) < 8:
            options = (sign(total - term + number * arg) for arg in factor.args)
            return _extreme(options, isinstance(factor, sympy.Max) == (number > 0))
    for first, second in (total.args, total.args[::-1]) if len(total.args) == 2 else ():
        if (signs := _difference(first, -second, sign)) != ANY:
            return signs
        if (signs := _difference(-first, second, sign)) != ANY:
            return flipped(signs)
    if any(f.is_Pow and f.exp.is_negative for term in total.args for f in sympy.Mul.make_args(term)):
        numerator, denominator = total.as_numer_denom()
        return times(sign(multiplied_out(numerator)), sign(denominator) & NONZERO)
    return None


def multiplied_out(expr: Expr) -> Expr:
    return sympy.expand_mul(expr) if sympy.count_ops(expr) < 60 else expr


def _power(base: Expr, exponent: Expr, sign: Sign) -> int:
    signs = sign(base)
    if exponent.is_Integer:
        signs = squared(signs) if exponent.p % 2 == 0 else signs
    elif exponent.is_Rational or within(signs, NONNEGATIVE):
        signs = signs & NONNEGATIVE | (POSITIVE if signs & ZERO and sign(exponent) & ZERO else 0)
    else:
        return ANY
    return signs if not signs & ZERO or sign(exponent) & POSITIVE else signs & NONZERO


def _difference(first: Expr, second: Expr, sign: Sign) -> int:
    """Of two values of one rising function, or of 1 and a function that has a known relation to 1."""
    if first.func in _RISING and second.func is first.func and first.args[:-1] == second.args[:-1]:
        return sign(first.args[-1] - second.args[-1])
    if first is not S.One:
        return ANY
    if isinstance(second, sympy.exp):
        return flipped(sign(second.args[0]))
    if second.is_Pow and within(sign(second.base), NONNEGATIVE):
        return sign(1 - second.base) if sign(second.exp) == POSITIVE else ANY
    if isinstance(second, special.betainc):
        return sign(1 - second.args[2]) & NONNEGATIVE
    return POSITIVE if isinstance(second, special.Phi | special.tcdf | special.gammap) else ANY


def _extreme(signs: Iterable[int], largest: bool) -> int:
    """The signs of the largest, or the smallest, of numbers with these signs."""
    options = [s if largest else flipped(s) for s in signs]
    floor = max(s & -s for s in options)  # the highest of their lowest signs
    result = reduce(int.__or__, options) & ~(floor - 1)
    return result if largest else flipped(result)
