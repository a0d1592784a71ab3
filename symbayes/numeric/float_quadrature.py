"""Integrals in floats, for many rows at once: the trapezoid rule on the whole line, with a check on its error.

For an analytic integrand the rule's error is its Fourier transform at the sampling frequency, which is
about the square of that at half the frequency. So we measure the transform near there, and give NaN
unless it is small. Integrands and results are logarithms.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol, exp

from symbayes.limits import checkpoint
from symbayes.symbolic.functions import Binder
from symbayes.symbolic.values import rebuilt, replace

Integrand = Callable[..., Any]
_FREQUENCY = 0.9 * math.pi
_ON_GRID = 3e-6  # the largest transform that passes there
_BLOCK = 15_000  # values computed at once, which then stay in the processor's cache
_MOST_TERMS = 100_000


@lru_cache(maxsize=64)
def _checks(count: int) -> Any:
    """Columns that give the sum, its transform's two parts, and its two end terms."""
    j = np.arange(count)
    return np.stack([j * 0 + 1.0, np.cos(_FREQUENCY * j), np.sin(_FREQUENCY * j), (j == 0) + (j == count - 1)], axis=1)


# A scale mixture is cut off below by exp(-1/(2g)) and falls like a power above, so one grid serves most.
_V = np.arange(-16, 42) * 0.27
GRID = _V + np.exp((_V - 6) / 1.7)
_WEIGHTS = _checks(len(_V)) * (0.27 * (1 + np.exp((_V - 6) / 1.7) / 1.7))[:, None]
_COARSE = np.sinh(np.arange(-16, 17) / 2.2)
_ZOOM = np.linspace(0, 1, 9)


def on_the_line(node: Binder, u: Symbol) -> tuple[Expr, bool]:
    """The integrand for -oo < u < oo, and whether it is a scale mixture that suits the fixed grid."""
    body, x, low, high = node.args
    if low.is_infinite and high.is_infinite:
        return replace(body, {x: u}), False
    if low.is_infinite or high.is_infinite:
        exponents = (
            term for f in sympy.Mul.make_args(body) if isinstance(f, exp) for term in sympy.Add.make_args(f.args[0])
        )
        scales = [
            -2 * term * x
            for term in exponents
            if low == 0 and not (term * x).has(x) and term.could_extract_minus_sign()
        ]
        step = (scales[0] if scales else 1) * exp(u)
        return replace(body, {x: high - step if low.is_infinite else low + step}) * step, bool(scales)
    near, far = 1 / (1 + exp(u)), 1 / (1 + exp(-u))

    def put(expr: Expr) -> Expr:
        """A line is a mean of its values at the ends, which keeps its accuracy where it vanishes."""
        if not expr.has(x):
            return expr
        if expr.is_polynomial(x) and not expr.diff(x).has(x):
            return replace(expr, {x: low}) * near + replace(expr, {x: high}) * far
        return (
            expr.func(*map(put, expr.args))
            if isinstance(expr, Binder)
            else rebuilt(expr, [put(arg) for arg in expr.args])
        )

    return put(body) * (high - low) * near * far, False


def _by_rows(method: Callable[..., Any], nodes: int, *parameters: Any) -> Any:
    """`method` gives, for a block of rows, their results and the mean rounding error of their terms."""
    shape = np.broadcast_shapes(*map(np.shape, parameters))
    columns = [np.broadcast_to(p, shape).reshape(-1, 1) if np.ndim(p) else p for p in parameters]
    result, step = np.empty((2, math.prod(shape))), max(_BLOCK // nodes, 1)
    with np.errstate(all="ignore"):
        for start in range(0, result.shape[1], step):
            checkpoint()
            result[0, start : start + step], result[1, start : start + step] = method(
                *(c[start : start + step] if np.ndim(c) else c for c in columns)
            )
    return result.reshape((2, *shape))


def _passes(sums: Any, tolerance: float) -> Any:
    total, cosine, sine, ends = sums
    return (abs(cosine) + abs(sine) < tolerance * total) & (ends < 1e-11 * total) & (total > 1e-280) & (total < 1e300)


@np.errstate(all="ignore")
def log_on_grid_once(integrand: Integrand, *parameters: float) -> float:
    sums = np.exp(integrand(GRID, *parameters)).dot(_WEIGHTS).tolist()
    return math.log(sums[0]) if _passes(sums, _ON_GRID) else math.nan


def log_on_grid(integrand: Integrand, *parameters: Any) -> Any:
    def block(*columns: Any) -> Any:
        sums = (np.exp(integrand(GRID, *columns)) @ _WEIGHTS).T
        return np.where(_passes(sums, _ON_GRID), np.log(sums[0]), np.nan), 0

    return _by_rows(block, len(GRID), *parameters)[0]


def _mean(errors: Any, weights: Any) -> Any:
    return np.where(weights > 1e-20, errors * weights, 0).sum(axis=1) / weights.sum(axis=1)


def log_integral(integrand: Integrand, rounding: Integrand | None, *parameters: Any) -> Any:
    def block(*columns: Any) -> Any:
        count = max((len(c) for c in columns if np.ndim(c)), default=1)
        peak, width = _peaks(lambda u: integrand(u, *columns), count)
        result, noise, rows = np.full(count, np.nan), np.zeros(count), np.arange(count)
        for step, reach in ((1 / 10, 60), (1 / 24, 300), (1 / 64, 700), (1 / 200, 700)):
            half = int(np.arcsinh(reach / np.nanmin([*np.minimum(width[rows], 1).ravel(), 1])) / step) + 1
            v = np.arange(-min(half, 3000), min(half, 3000) + 1) * step
            u = peak[rows] + width[rows] * np.sinh(v)
            here = [c[rows] if np.ndim(c) else c for c in columns]
            logs = _without_far_failures(integrand(u, *here) + np.log(np.cosh(v)))
            top = logs.max(axis=1, keepdims=True)
            sums = (np.exp(logs - top) @ _checks(len(v))).T
            good = _passes(sums, 1e-8 if step > 1 / 100 else 1e-10)
            result[rows[good]] = (np.log(sums[0] * step * width[rows, 0]) + top[:, 0])[good]
            if rounding is not None and good.any():
                noise[rows] = _mean(rounding(u[:, ::4], *here), np.exp(logs[:, ::4] - top))
            if not len(rows := rows[~good & np.isfinite(top[:, 0])]):
                break
        return result, noise

    return _by_rows(block, 150, *parameters)


def _without_far_failures(logs: Any) -> Any:
    """Far out, floats overflow or underflow. That is harmless once the integrand has fallen to nothing and stayed there."""
    failed = ~(logs < np.inf)
    if not failed.any():
        return logs
    matters = logs > np.nanmax(np.where(failed, -np.inf, logs), axis=1, keepdims=True) - 36
    beside = (failed[:, 1:] & matters[:, :-1] & ~failed[:, :-1]) | (failed[:, :-1] & matters[:, 1:] & ~failed[:, 1:])
    return np.where(beside.any(axis=1, keepdims=True), np.nan, np.where(failed, -np.inf, logs))


def _peaks(integrand: Integrand, count: int) -> tuple[Any, Any]:
    """Zoom in on each row's largest value until its neighbours are nearly as large."""
    u, rows = np.tile(_COARSE, (count, 1)), np.arange(count)[:, None]
    for _ in range(24):
        logs = np.nan_to_num(integrand(u), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
        around = np.clip(logs.argmax(axis=1), 1, u.shape[1] - 2)[:, None] + np.arange(-1, 2)
        (left, peak, right), heights = u[rows, around].T[..., None], logs[rows, around]
        fall = 2 * heights[:, 1:2] - heights[:, :1] - heights[:, 2:]
        if not (sharp := fall > 6).any():
            break
        u = np.where(sharp, left + (right - left) * _ZOOM, peak + (right - left) / 2 * (8 * _ZOOM - 4))
    return peak, 1.5 * (right - left) / 2 / np.sqrt(np.clip(np.nan_to_num(fall), 0.1, 36))


def log_series(term: Integrand, rounding: Integrand | None, first: Any, last: Any, *parameters: Any) -> Any:
    def block(first: Any, last: Any, *columns: Any) -> Any:
        j = first + np.arange(longest)
        logs = np.atleast_2d(np.where(j <= last, term(np.minimum(j, last), *columns), -np.inf))
        top = logs.max(axis=1)
        terms = np.exp(logs - top[:, None])
        return np.log(terms.sum(axis=1)) + top, 0 if rounding is None else _mean(
            rounding(np.minimum(j, last), *columns), terms
        )

    longest = np.max(last - first) + 1
    return _by_rows(block, int(longest), first, last, *parameters) if 1 <= longest <= _MOST_TERMS else (math.nan, 0)
