"""The named distributions, in one table. To add one, add a row."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import Expr, S, exp, log, oo, pi, sqrt

from symbayes.symbolic.building import beta, call, divide, exponential, multiply, power
from symbayes.symbolic.functions import HALF, ROOT_TWO_PI, indicator
from symbayes.symbolic.logic import POSITIVE, Relation, compare
from symbayes.symbolic.special import Phi, betainc, gammap, gammaq, hyp2f1, nctratio, tcdf

# The ranges that an argument can have: its relations, and the words for them.
RANGES: dict[str, tuple[Callable[[Expr], list[Relation]], str]] = {
    "real": (lambda x: [], ""),
    "positive": (lambda x: [compare(x, ">")], "positive"),
    "rate": (lambda x: [compare(x, ">=")], "non-negative"),
    "count": (lambda x: [compare(x, ">=")], "a non-negative integer"),
    "probability": (lambda x: [compare(x, ">="), compare(x, "<=", 1)], "between 0 and 1"),
    "correlation": (lambda x: [compare(x, ">", -1), compare(x, "<", 1)], "strictly between -1 and 1"),
    "pairs": (lambda x: [compare(x, ">", 2)], "at least 3"),
}


@dataclass(frozen=True)
class Family:
    """`density` and `cdf` take the value and then the arguments, and need only be right on the support."""

    arguments: dict[str, str]
    support: Callable[..., tuple[Expr | int, Expr | int]]
    density: Callable[..., Expr]
    cdf: Callable[..., Expr] | None
    discrete: bool = False
    open_ends: bool = False  # the density has no value, or no finite one, at the ends of the support


def _gamma(x: Expr) -> Expr:
    return call(sympy.gamma, x)


def _line(*_: Expr) -> tuple[Expr, Expr]:
    return -oo, oo


def _half_line(*_: Expr) -> tuple[int, Expr]:
    return 0, oo


def _normal(x: Expr, mean: Expr, sd: Expr) -> Expr:
    return divide(exponential(-divide(power(x - mean, 2), 2 * sd**2)), ROOT_TWO_PI * sd)


def _gamma_density(x: Expr, shape: Expr, rate: Expr) -> Expr:
    return multiply(power(rate, shape), power(x, shape - 1), exponential(-rate * x), 1 / _gamma(shape))


def _inverse_gamma(x: Expr, shape: Expr, scale: Expr) -> Expr:
    return multiply(power(scale, shape), power(x, -shape - 1), exponential(-scale / x), 1 / _gamma(shape))


def _negative_binomial(k: Expr, r: Expr, p: Expr) -> Expr:
    return multiply(_gamma(k + r) / (_gamma(r) * call(sympy.factorial, k)), power(p, r), power(1 - p, k))


def _student(x: Expr, df: Expr, loc: Expr, scale: Expr) -> Expr:
    return divide(power(1 + (x - loc) ** 2 / (df * scale**2), -(df + 1) / 2), scale * sqrt(df) * beta(df / 2, HALF))


def _laplace_cdf(x: Expr, loc: Expr, scale: Expr) -> Expr:
    tail = exp(-sympy.Abs(x - loc) / scale) / 2
    return tail + indicator(x - loc, POSITIVE) * (1 - 2 * tail)


def _binomial_cdf(k: Expr, n: Expr, p: Expr) -> Expr:
    """Through one more trial, which gives a form that holds at k = n too."""
    return betainc(n - k + 1, k + 1, 1 - p) + call(sympy.binomial, n, k) * power(p, k + 1) * power(1 - p, n - k)


def _correlation(r: Expr, n: Expr, rho: Expr) -> Expr:
    """Hotelling's form of the density of a sample correlation."""
    constant = (n - 2) * _gamma(n - 1) * power(1 - r**2, (n - 4) / 2) / (sqrt(2 * pi) * _gamma(n - HALF))
    shape = power(1 - rho, (n - 1) / 2) * power(1 + rho, (n - 1) / 2) * power(1 - rho * r, 3 * HALF - n)
    return constant * shape * hyp2f1(HALF, HALF, n - HALF, (1 + rho * r) / 2)


FAMILIES = {
    "Bernoulli": Family(
        {"p": "probability"},
        lambda p: (0, 1),
        lambda k, p: multiply(power(p, k), power(1 - p, 1 - k)),
        lambda k, p: 1 - p + p * k,
        discrete=True,
    ),
    "Binomial": Family(
        {"n": "count", "p": "probability"},
        lambda n, p: (0, n),
        lambda k, n, p: multiply(call(sympy.binomial, n, k), power(p, k), power(1 - p, n - k)),
        _binomial_cdf,
        discrete=True,
    ),
    "Poisson": Family(
        {"rate": "rate"},
        _half_line,
        lambda k, rate: multiply(power(rate, k), exponential(-rate), 1 / call(sympy.factorial, k)),
        lambda k, rate: gammaq(k + 1, rate),
        discrete=True,
    ),
    "Geometric": Family(
        {"p": "probability"},
        _half_line,
        lambda k, p: multiply(p, power(1 - p, k)),
        lambda k, p: 1 - power(1 - p, k + 1),
        discrete=True,
    ),
    "NegativeBinomial": Family(
        {"r": "positive", "p": "probability"},
        _half_line,
        _negative_binomial,
        lambda k, r, p: betainc(r, k + 1, p),
        discrete=True,
    ),
    "Normal": Family({"mean": "real", "sd": "positive"}, _line, _normal, lambda x, mean, sd: Phi((x - mean) / sd)),
    "LogNormal": Family(
        {"mean": "real", "sd": "positive"},
        _half_line,
        lambda x, mean, sd: _normal(log(x), mean, sd) / x,
        lambda x, mean, sd: Phi((log(x) - mean) / sd),
        open_ends=True,
    ),
    "Cauchy": Family(
        {"loc": "real", "scale": "positive"},
        _line,
        lambda x, loc, scale: scale / (pi * (scale**2 + (x - loc) ** 2)),
        lambda x, loc, scale: HALF + sympy.atan((x - loc) / scale) / pi,
    ),
    "Laplace": Family(
        {"loc": "real", "scale": "positive"},
        _line,
        lambda x, loc, scale: divide(exponential(-sympy.Abs(x - loc) / scale), 2 * scale),
        _laplace_cdf,
    ),
    "StudentT": Family(
        {"df": "positive", "loc": "real", "scale": "positive"},
        _line,
        _student,
        lambda x, df, loc, scale: tcdf(df, (x - loc) / scale),
    ),
    "Gamma": Family(
        {"shape": "positive", "rate": "positive"},
        _half_line,
        _gamma_density,
        lambda x, shape, rate: gammap(shape, rate * x),
        open_ends=True,
    ),
    "Exponential": Family(
        {"rate": "positive"},
        _half_line,
        lambda x, rate: multiply(rate, exponential(-rate * x)),
        lambda x, rate: 1 - exp(-rate * x),
    ),
    "InverseGamma": Family(
        {"shape": "positive", "scale": "positive"},
        _half_line,
        _inverse_gamma,
        lambda x, shape, scale: gammaq(shape, scale / x),
        open_ends=True,
    ),
    "ChiSquared": Family(
        {"df": "positive"},
        _half_line,
        lambda x, df: _gamma_density(x, df / 2, HALF),
        lambda x, df: gammap(df / 2, x / 2),
        open_ends=True,
    ),
    "Pareto": Family(
        {"min": "positive", "shape": "positive"},
        lambda least, shape: (least, oo),
        lambda x, least, shape: multiply(shape, power(least, shape), power(x, -shape - 1)),
        lambda x, least, shape: 1 - power(least / x, shape),
    ),
    "Beta": Family(
        {"a": "positive", "b": "positive"},
        lambda a, b: (0, 1),
        lambda x, a, b: multiply(power(x, a - 1), power(1 - x, b - 1), 1 / beta(a, b)),
        lambda x, a, b: betainc(a, b, x),
        open_ends=True,
    ),
    "Uniform": Family(
        {"lo": "real", "hi": "real"},
        lambda lo, hi: (lo, hi),
        lambda x, lo, hi: 1 / (hi - lo),
        lambda x, lo, hi: (x - lo) / (hi - lo),
    ),
    "NoncentralT": Family(
        {"df": "positive", "noncentrality": "real"},
        _line,
        lambda t, df, shift: multiply(_student(t, df, S.Zero, S.One), nctratio(t, df, shift)),
        None,
    ),
    "Correlation": Family(
        {"n": "pairs", "rho": "correlation"}, lambda n, rho: (-1, 1), _correlation, None, open_ends=True
    ),
}

# Forms that take lists, tables or a formula, and that laws.py builds from the families above.
COMPOUND = ("Multinomial", "Dirichlet", "Density", "Discrete", "Weights", "Mixture")
CLASSES = ("Any", "Symmetric", "SymmetricUnimodal")
NAMES = (*FAMILIES, *COMPOUND, *CLASSES)
