"""The built-in functions, and the messages for names that look like slips."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import partial
from typing import Any, NamedTuple

import sympy
from sympy import Expr, log

from symbayes.symbolic import functions as fn
from symbayes.symbolic import special
from symbayes.symbolic.building import call, exponential, power
from symbayes.symbolic.logic import TRUE, Proposition, all_of, any_of, compare


def _positive(*args: Expr) -> Proposition:
    return all_of(compare(arg, ">") for arg in args)


def _everywhere(*_: Expr) -> Proposition:
    return TRUE


def _not_a_pole(x: Expr) -> Proposition:
    return any_of([_positive(x), compare(x, "!=", sympy.floor(x))])


def _in_unit_interval(a: Expr, b: Expr, x: Expr) -> Proposition:
    return all_of([_positive(a, b), compare(x, ">="), compare(x, "<=", 1)])


def _converges(above: tuple[Expr, ...], below: tuple[Expr, ...], z: Expr) -> Proposition:
    """A hypergeometric function is real below 1, and finite at 1 if its lower parameters outweigh the upper."""
    at_one = all_of([compare(z, "=", 1), _positive(sum(below) - sum(above))])
    return all_of([_positive(*below), any_of([_positive(1 - z), at_one])])


class Builtin(NamedTuple):
    build: Callable[..., Expr]
    arguments: int
    domain: Callable[..., Proposition] = _everywhere  # where it is a finite real number


def _builtin(function: Any, count: int, domain: Callable[..., Proposition] = _everywhere) -> Builtin:
    return Builtin(partial(call, function), count, domain)


FUNCTIONS = {
    "exp": Builtin(exponential, 1),
    "log": _builtin(log, 1, _positive),
    "sqrt": Builtin(lambda x: power(x, fn.HALF), 1, lambda x: compare(x, ">=")),
    "abs": _builtin(sympy.Abs, 1),
    "floor": _builtin(sympy.floor, 1),
    "sin": _builtin(sympy.sin, 1),
    "cos": _builtin(sympy.cos, 1),
    "atan": _builtin(sympy.atan, 1),
    "erf": _builtin(sympy.erf, 1),
    "erfc": _builtin(sympy.erfc, 1),
    "gamma": _builtin(sympy.gamma, 1, _not_a_pole),
    "factorial": _builtin(sympy.factorial, 1, lambda n: _not_a_pole(n + 1)),
    "beta": _builtin(sympy.beta, 2, _positive),
    "binomial": _builtin(sympy.binomial, 2, lambda n, k: _positive(n + 1)),
    "Phi": _builtin(special.Phi, 1),
    "tcdf": _builtin(special.tcdf, 2, lambda df, x: _positive(df)),
    "betainc": _builtin(special.betainc, 3, _in_unit_interval),
    "gammap": _builtin(special.gammap, 2, lambda a, x: all_of([_positive(a), compare(x, ">=")])),
    "gammaq": _builtin(special.gammaq, 2, lambda a, x: all_of([_positive(a), compare(x, ">=")])),
    "hyp1f1": _builtin(special.hyp1f1, 3, lambda a, b, z: _positive(b)),
    "hyp2f1": _builtin(special.hyp2f1, 4, lambda a, b, c, z: _converges((a, b), (c,), z)),
    "hyp3f2": _builtin(special.hyp3f2, 6, lambda a, b, c, d, e, z: _converges((a, b, c), (d, e), z)),
    "hyperu": _builtin(special.hyperu, 3, lambda a, b, z: _positive(z)),
    "besselk": _builtin(special.besselk, 2, lambda order, z: _positive(z)),
    "pcfd": _builtin(special.pcfd, 2),
    "voigt": _builtin(special.voigt, 3, lambda x, sd, scale: _positive(sd, scale)),
    "nctratio": _builtin(special.nctratio, 3, lambda t, df, shift: _positive(df)),
}

# Functions that are shorthand for an expression in x.
SHORTHANDS = {
    "ln": "log(x)",
    "log10": "log(x)/log(10)",
    "log2": "log(x)/log(2)",
    "logit": "log(x/(1 - x))",
    "expit": "1/(1 + exp(-x))",
    "tan": "sin(x)/cos(x)",
    "sinh": "(exp(x) - exp(-x))/2",
    "cosh": "(exp(x) + exp(-x))/2",
    "tanh": "(exp(2*x) - 1)/(exp(2*x) + 1)",
    "atanh": "log((1 + x)/(1 - x))/2",
    "ceil": "-floor(-x)",
}
REDUCTIONS = {cls.word: cls for cls in (fn.total, fn.product, fn.least, fn.greatest)}
FORMS = ("cdf", "indicator", "integral", "latex", "count", *REDUCTIONS)
QUANTITIES = (
    *("predictive", "BF", "prior", "posterior", "prior_odds", "posterior_odds", "posterior_mean", "LR", "p_value"),
    *("AIC", "BIC", "CAIC", "expected_loss", "risk", "P", "at", "sup", "inf", "limit", "increasing", "decreasing"),
    "coherent",
)

_FAMILIAR = {
    **dict.fromkeys(["choose", "comb", "nchoosek", "binom"], "binomial(n, k)"),
    **dict.fromkeys(["pnorm", "normcdf", "ncdf"], "Phi(x), or cdf(Normal(mean, sd), x)"),
    **dict.fromkeys(["pt", "pbeta", "pbinom", "pgamma", "ppois", "pchisq"], "cdf(DISTRIBUTION, x)"),
    **dict.fromkeys(["pdf", "pmf", "dnorm", "dbinom", "dbeta", "dpois", "dt"], "the density as a formula"),
    **dict.fromkeys(["lgamma", "gammaln", "loggamma"], "log(gamma(x))"),
    **dict.fromkeys(["lbeta", "betaln"], "log(beta(a, b))"),
    **dict.fromkeys(["sigmoid", "logistic", "plogis", "invlogit"], "expit(x)"),
    **dict.fromkeys(["mean", "avg", "average"], "sum(x)/n"),
    **dict.fromkeys(["pow", "power"], "x^y"),
    **dict.fromkeys(["len", "length"], "count(x)"),
    **dict.fromkeys(["Pr", "prob", "Prob"], "prior(H) or posterior(H)"),
    **dict.fromkeys(["BF10", "BF01", "BF_10", "BF_01", "bayes_factor"], "BF(H, K)"),
    "arctan": "atan(x)",
    "log1p": "log(1 + x)",
    "expm1": "exp(x) - 1",
    "lg": "log10(x)",
    "cbrt": "x^(1/3)",
    "round": "x ≈ 1.23",
    "odds": "prior_odds(H) or posterior_odds(H)",
    "ceiling": "ceil(x)",
}
_MISSING = (
    "asin acos arcsin arccos asinh acosh cot sec csc sign sgn var sd std median mod digamma polygamma zeta qnorm "
    "probit erfinv erfi diff besseli besselj hyper uppergamma lowergamma gammainc Piecewise Heaviside Derivative "
    "DiracDelta LambertW re im"
)


def slip(name: str, distributions: tuple[str, ...]) -> str | None:
    """Why a called name cannot be taken for an arbitrary function, if it cannot."""
    if name in _FAMILIAR:
        return f"{name} is not built in. Write {_FAMILIAR[name]}."
    if name in _MISSING.split():
        return f"{name} is not built in."
    words = (*distributions, *FUNCTIONS, *SHORTHANDS, *FORMS, *QUANTITIES)
    known = {word.lower(): word for word in words if len(word) > 1}
    if name in distributions and known[name.lower()] == name:
        return f"{name} is a distribution: it stands after ~, or inside cdf(..., x)."
    meant = None if name == "phi" else _nearest(name.lower(), known)  # phi is the usual name for a test
    return f"{name} is not built in. Did you mean {known[meant]}?" if meant else None


def _nearest(name: str, known: Collection[str]) -> str | None:
    if name in known or len(name) < 3:
        return name if name in known else None
    shuffled = [word for word in known if sorted(word) == sorted(name)]
    return next(iter(get_close_matches(name, known, 1, 0.75) + shuffled), None)
