"""Floats beside pingouin, R's BayesFactor and hand-written NumPy; certified digits beside mpmath."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import mpmath as mp
import numpy as np
from scipy import special

import symbayes as sb
from benchmarks.timing import Row, per_call, side_by_side

RANDOM = np.random.default_rng(20)
BATCH = 100_000
N = RANDOM.integers(10, 300, BATCH)
T, R, K = RANDOM.normal(1, 1.5, BATCH), np.tanh(RANDOM.normal(0.2, 0.25, BATCH)), RANDOM.binomial(N, 0.55)


def some(*columns: Any) -> list[tuple[Any, ...]]:
    return list(zip(*(column[:200].tolist() for column in columns), strict=True))


def beside_pingouin() -> Iterator[Row]:
    pg = __import__("pingouin") if find_spec("pingouin") else None
    t, binomial, both, greater = (
        sb.standard.t(),
        sb.standard.binomial(),
        sb.standard.correlation(),
        sb.standard.correlation(alternative="greater"),
    )
    jobs: list[tuple[str, Callable[..., Any], Callable[..., Any], tuple[Any, Any], float, float]] = [
        ("t test", lambda x, n: t.log_bf(t=x, n=n), lambda x, n: pg.bayesfactor_ttest(x, n), (T, N), 10, 100),
        (
            "Binomial test",
            lambda k, n: binomial.log_bf(k=k, n=n),
            lambda k, n: pg.bayesfactor_binom(k, n),
            (K, N),
            10,
            100,
        ),
        ("Correlation", lambda r, n: both.log_bf(r=r, n=n), lambda r, n: pg.bayesfactor_pearson(r, n), (R, N), 1, 2),
        (
            "One-sided correlation",
            lambda r, n: greater.log_bf(r=r, n=n),
            lambda r, n: pg.bayesfactor_pearson(r, n, "greater"),
            (R, N),
            10,
            10,
        ),
    ]
    for name, ours, theirs, columns, single, batch in jobs:
        mine, peer = side_by_side(ours, pg and theirs, some(*columns))
        yield Row(f"{name}, one call", "pingouin", mine, peer, single)
        yield Row(f"{name}, a row of {BATCH:,}", "pingouin", per_call(ours, [columns], 3) / BATCH, peer, batch)


def in_r(setup: str, call: str) -> float | None:
    script = (
        f"suppressMessages(library(BayesFactor)); {setup}; f <- function() {call}; invisible(f()); "
        "cat(system.time(for (i in 1:100) f())[[3]]/100)"
    )
    done = shutil.which("Rscript") and subprocess.run(["Rscript", "-e", script], capture_output=True, text=True)
    return float(done.stdout.split()[-1]) if done and done.returncode == 0 else None


def beside_r() -> Iterator[Row]:
    table, groups = [[18, 7], [11, 13], [6, 21]], {"n": [20, 20, 20], "mean": [5.1, 5.9, 6.4], "sd": [1.2, 1.4, 1.1]}
    meta = sb.standard.meta_analysis(prior="mu ~ Cauchy(0, 0.707); tau = 0")
    jobs = [
        (
            "One-sided t test",
            sb.standard.t(alternative="greater"),
            {"t": 2.2, "n": 40},
            "ttest.tstat(2.2, 40, nullInterval = c(0, Inf))",
        ),
        ("Regression", sb.standard.regression(), {"R2": 0.24, "n": 60, "p": 3}, "linearReg.R2stat(60, 3, 0.24)"),
        ("ANOVA", sb.standard.anova(), groups, "oneWayAOV.Fstat(5.6, 20, 3)"),
        (
            "Contingency table",
            sb.standard.contingency_joint(),
            {"table": table},
            'contingencyTableBF(matrix(c(18, 11, 6, 7, 13, 21), 3), "jointMulti")',
        ),
        (
            "Fixed-effect meta-analysis",
            meta,
            {"y": [0.1, 0.3, 0.25], "se": [0.12, 0.2, 0.15]},
            "meta.ttestBF(c(0.83, 1.5, 1.67), c(69, 25, 44))",
        ),
    ]
    for name, factor, inputs, call in jobs:
        ours = per_call(lambda factor, inputs: factor.log_bf(**inputs), [(factor, inputs)] * 50)
        yield Row(f"{name}, one call", "R's BayesFactor", ours, in_r("NULL", call), 20)


def beside_numpy() -> Iterator[Row]:
    n, k, x = (np.tile(column, 10).astype(float) for column in (N, K, T))
    beta = sb.Model("k ~ Binomial(n, theta)").bayes_factor("theta ~ Beta(a, b)", "theta = 1/2")
    normal = sb.Model("x ~ Normal(mu, s)").bayes_factor("mu ~ Normal(0, tau)", "mu = 0")
    s = 10 / np.sqrt(n)
    jobs = [
        (
            "Beta-binomial",
            lambda: beta.log_bf(n=n, k=k, a=2, b=3),
            lambda: special.betaln(2 + k, 3 + n - k) - special.betaln(2, 3) + n * np.log(2),
        ),
        (
            "Normal",
            lambda: normal.log_bf(x=x, s=s, tau=2),
            lambda: 2 * x**2 / (s**2 * (s**2 + 4)) - np.log1p(4 / s**2) / 2,
        ),
    ]
    for name, ours, theirs in jobs:
        assert np.allclose(ours(), theirs(), atol=1e-8)
        times = side_by_side(ours, theirs, [()])
        yield Row(f"{name} formula, a million rows", "NumPy and SciPy by hand", *times, 1 / 1.5)


def beside_mpmath() -> Iterator[Row]:
    def jzs(t: float, n: int) -> Any:
        def integrand(g: Any) -> Any:
            spread = 1 + n * g / 2
            return (
                ((n - 1 + t * t) / (n - 1 + t * t / spread)) ** (mp.mpf(n) / 2)
                * mp.exp(-1 / (2 * g))
                / mp.sqrt(2 * mp.pi * spread * g**3)
            )

        return mp.quad(integrand, [0, 1, mp.inf])

    def one_sided(k: int, n: int) -> Any:
        return mp.quad(lambda p: p ** (k + 1.5) * (1 - p) ** (n - k + 2) * 2**n, [0.5, 1]) / mp.quad(
            lambda p: p**1.5 * (1 - p) ** 2, [0.5, 1]
        )

    def logit(k: int, n: int) -> Any:
        return mp.quad(lambda e: mp.exp(k * e) * (2 / (1 + mp.exp(e))) ** n * mp.npdf(e), [-mp.inf, -1, 0, 1, mp.inf])

    t, rate = sb.standard.t(), sb.standard.binomial(alternative="greater", a=2.5, b=3)
    odds = sb.Model("k ~ Binomial(n, 1/(1 + exp(-eta)))").bayes_factor("eta ~ Normal(0, 1)", "eta = 0")
    jobs = [
        ("closed form", lambda k, n: rate.evaluate(k=k, n=n, digits=20), one_sided, some(K, N)),
        ("t test", lambda x, n: t.evaluate(t=x, n=n, digits=20), jzs, some(T, N)),
        ("logit-normal prior", lambda k, n: odds.evaluate(k=k, n=n, digits=20), logit, some(K, N)),
    ]
    for name, ours, theirs, inputs in jobs:
        times = side_by_side(ours, mp.workdps(20)(theirs), inputs[:10], 5)
        yield Row(f"20 certified digits, {name}", "mpmath quadrature, uncertified", *times, 2)


def rows() -> Iterator[Row]:
    for part in (beside_pingouin, beside_r, beside_numpy, beside_mpmath):
        yield from part()
