"""Identities between special functions. Each gives a simpler form of a value wherever that exists, or None."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr, S, exp, gamma

from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import factors
from symbayes.symbolic import functions as fn
from symbayes.symbolic import special
from symbayes.symbolic.building import beta, call, power

_LONGEST_SHIFT = 200


def _shift(facts: Facts, x: Expr) -> int:
    """-1 or 1 if a positive `x` is a step from the least positive number that differs from it by an integer."""
    offset = x.as_coeff_Add()[0]
    if abs(offset) > _LONGEST_SHIFT or not facts.positive(x):
        return 0
    return 1 if offset < 0 else -1 if offset >= 1 and facts.positive(x - 1) else 0


def _gamma(facts: Facts, x: Expr) -> Expr | None:
    if not facts.positive(x) and -_LONGEST_SHIFT < x.as_coeff_Add()[0] < 4:  # upwards is safe wherever gamma(x) exists
        return call(gamma, x + 1) / x
    if step := _shift(facts, x):
        return call(gamma, x + 1) / x if step > 0 else (x - 1) * call(gamma, x - 1)
    is_doubled = x.free_symbols and x.as_coeff_Add()[1].as_content_primitive()[0].is_even
    if is_doubled and facts.positive(x):  # Legendre's duplication
        return power(2, x - 1) * gamma(x / 2) * gamma(x / 2 + fn.HALF) / sympy.sqrt(sympy.pi)
    return None


def _binomial(facts: Facts, n: Expr, k: Expr) -> Expr | None:
    if k.is_Integer and 0 <= k <= _LONGEST_SHIFT:
        return sympy.Mul(*((n - i) / (i + 1) for i in range(k)))
    if not facts.positive(n + 1, k + 1, n - k + 1):
        return None
    return call(gamma, n + 1) / (call(gamma, k + 1) * call(gamma, n - k + 1))


def _beta(facts: Facts, a: Expr, b: Expr) -> Expr | None:
    return call(gamma, a) * call(gamma, b) / call(gamma, a + b) if facts.positive(a, b) else None


def _betainc(facts: Facts, a: Expr, b: Expr, x: Expr) -> Expr | None:
    if x in (0, 1) or (a == b and x == fn.HALF):
        return x
    if b == 1:
        return power(x, a)
    if a == 1:
        return 1 - power(1 - x, b)
    if step := _shift(facts, a):
        low = a + min(step, 0)
        return special.betainc(a + step, b, x) + step * power(x, low) * power(1 - x, b) / (low * beta(low, b))
    if step := _shift(facts, b):
        low = b + min(step, 0)
        return special.betainc(a, b + step, x) - step * power(x, a) * power(1 - x, low) / (low * beta(a, low))
    mirror = sympy.expand(1 - x)
    return 1 - special.betainc(b, a, mirror) if _key(mirror, b) < _key(sympy.expand(x), a) else None


def _key(*exprs: Expr) -> Any:
    return [sympy.default_sort_key(expr) for expr in exprs]


def _gammap(facts: Facts, a: Expr, x: Expr) -> Expr | None:
    if a == 1 or x == 0:
        return 1 - exp(-x)
    if a == fn.HALF:
        return sympy.erf(sympy.sqrt(x))
    if step := _shift(facts, a):
        low = a + min(step, 0)
        return special.gammap(a + step, x) + step * power(x, low) * exp(-x) / call(gamma, low + 1)
    return None


def _mirrored(function: Any, *args: Expr) -> Expr | None:
    constant, _ = factors(args[-1])
    if constant == 0:
        return fn.HALF
    return 1 - function(*args[:-1], -args[-1]) if constant < 0 else None


def _hyp1f1(facts: Facts, a: Expr, b: Expr, z: Expr) -> Expr | None:
    if a == b:
        return exp(z)
    if z == 0 or a == 0:
        return S.One
    return exp(z) * special.hyp1f1(b - a, b, -z) if z.could_extract_minus_sign() and facts.positive(b) else None


def _hyp2f1(facts: Facts, a: Expr, b: Expr, c: Expr, z: Expr) -> Expr | None:
    if z == 0:
        return S.One
    for first, second in ((a, b), (b, a)):
        if first.is_Integer and -_LONGEST_SHIFT <= first <= 0 and facts.positive(c):
            terms = [S.One]
            for j in range(-first):
                terms.append(terms[-1] * (first + j) * (second + j) * z / ((c + j) * (j + 1)))
            return sympy.Add(*terms)
        if first == c and facts.positive(1 - z):
            return power(1 - z, -second)
    return special.hyp2f1(b, a, c, z) if _key(b) < _key(a) else None


_GAMMA = "the recurrence and duplication formulas of the gamma function"
_NORMAL = "the symmetry of the normal distribution function"
IDENTITIES: dict[Any, tuple[str, Callable[..., Expr | None]]] = {
    gamma: (_GAMMA, _gamma),
    sympy.factorial: (_GAMMA, lambda _, n: call(gamma, n + 1)),
    sympy.binomial: ("binomial coefficients as ratios of gamma functions", _binomial),
    sympy.beta: ("the beta function as a ratio of gamma functions", _beta),
    special.betainc: ("the symmetry and recurrences of the incomplete beta function", _betainc),
    special.gammap: ("the recurrence of the incomplete gamma function", _gammap),
    special.gammaq: ("the recurrence of the incomplete gamma function", lambda _, a, x: 1 - special.gammap(a, x)),
    special.Phi: (_NORMAL, lambda _, x: _mirrored(special.Phi, x)),
    special.tcdf: ("the symmetry of Student's distribution", lambda _, df, x: _mirrored(special.tcdf, df, x)),
    sympy.erf: (_NORMAL, lambda _, x: 2 * special.Phi(sympy.sqrt(2) * x) - 1),
    sympy.erfc: (_NORMAL, lambda _, x: 2 * special.Phi(-sympy.sqrt(2) * x)),
    special.hyp1f1: ("Kummer's transformation", _hyp1f1),
    special.hyp2f1: ("the series of the hypergeometric function", _hyp2f1),
}
