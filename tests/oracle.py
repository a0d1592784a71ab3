"""Densities and quadrature from mpmath, which share no code with symbayes."""

import mpmath as mp
from mpmath import beta, binomial, exp, factorial, gamma, inf, log, pi, sqrt

mp.mp.dps = 20
LINE, HALF_LINE, UNIT = [-inf, -4, -1, 0, 1, 4, inf], [0, 0.5, 1, 2, 5, 15, inf], [0, 0.25, 0.5, 0.75, 1]


def quad(function, *ranges):
    return mp.quad(function, *ranges)


def mean(function, weight, points):
    """The average of a likelihood under an unnormalised prior."""
    return quad(lambda x: function(x) * weight(x), points) / quad(weight, points)


def binom(k, n, p):
    return binomial(n, k) * mp.mpf(p) ** k * (1 - mp.mpf(p)) ** (n - k)


def poisson(k, rate):
    return mp.mpf(rate) ** k * exp(-rate) / factorial(k)


def normal(x, mean, sd):
    return exp(-((mp.mpf(x) - mean) ** 2) / (2 * sd**2)) / (sqrt(2 * pi) * sd)


def lognormal(x, mean, sd):
    return normal(log(x), mean, sd) / x


def cauchy(x, loc, scale):
    return scale / (pi * (scale**2 + (x - loc) ** 2))


def beta_pdf(x, a, b):
    return x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)


def gamma_pdf(x, shape, rate):
    return mp.mpf(rate) ** shape * mp.mpf(x) ** (shape - 1) * exp(-rate * x) / gamma(shape)


def inverse_gamma(x, shape, scale):
    return gamma_pdf(1 / x, shape, scale) / x**2


def joint(density, xs):
    return mp.fprod(map(density, xs))


def close(found, wanted, tolerance=1e-10):
    return abs(mp.mpf(str(found)) - wanted) <= tolerance * max(1, abs(wanted))
