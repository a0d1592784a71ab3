"""Certified integration in one variable.

Each piece of the range is cut into panels in u = log w. Every panel has an upper bound, and the panel
with the largest is treated first, so that a peak is found however narrow it is. A panel is summed by
Gauss-Legendre, whose error is bounded by the integrand's size on an ellipse around it (Trefethen,
Approximation Theory and Approximation Practice, theorem 19.3). What remains goes into the radius.
"""

import heapq
import itertools
import math
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from flint import acb, arb, ctx

from symbayes.errors import Unsupported
from symbayes.limits import checkpoint
from symbayes.numeric.boxes import Boxes, Series, taylor
from symbayes.numeric.pieces import Piece, U, W, near_zero_env, pieces
from symbayes.numeric.program import Env
from symbayes.numeric.ranges import INFINITY, Ranges
from symbayes.symbolic.functions import Binder

_GUARD_BITS = 24  # the working precision is this far above the tolerance
_MOST_PANELS = 6000
_RHO = 3.0  # the ellipse's size: the sum of its half axes over the panel's half width


class _Integrand:
    """One piece's integrand, with the constants folded in."""

    def __init__(self, piece: Piece, points: Any, env: Env) -> None:
        self.piece, self.points, self.env = piece, points, env
        self.exponent, rest = (points.folded(op, env) for op in piece.in_logarithm)
        boxes = Boxes(points)
        self.box_exponent, self.box_rest = boxes.runner(self.exponent), boxes.runner(rest)
        self.point = points.runner(points.folded(piece.plain, env))

    @cached_property
    def series_exponent(self) -> Any:
        return Series().runner(self.exponent)

    @cached_property
    def near_zero(self) -> Any:
        return Ranges(self.points).runner(self.points.folded(self.piece.near_zero, self.env))

    def at(self, u: arb) -> arb:
        return arb(self.point({W: u.exp()}))

    def bound(self, box: acb) -> arb:
        """An upper bound of the integrand's size on the box; infinite unless it is analytic there."""
        exponent = self.box_exponent({U: box}).real
        if not exponent.is_finite():
            return INFINITY
        rest = self.box_rest({U: box})
        if not rest.is_finite():
            return INFINITY
        height = exponent.upper()
        if exponent.rad() > 6:
            with suppress(Unsupported, ValueError, ZeroDivisionError):
                refined = taylor(lambda u: self.series_exponent({U: u}), box, 3 if exponent.rad() < 300 else 9).real
                height = min(height, refined.upper()) if refined.is_finite() else height
        return (max(height, arb(-(2**60))).exp() * rest.abs_upper()).upper() if height < 2**60 else INFINITY

    def tail(self, end: arb) -> arb:
        """An upper bound of the integral over u < end."""
        size = self.near_zero(near_zero_env(end.exp()))
        height = max(-size.low, size.high)
        if height.is_zero():
            return height
        return (height / arb(size.order)).upper() if size.order > 0 and height.is_finite() else INFINITY


def integrate(node: Binder, points: Any, env: Env) -> arb:
    """A ball that holds the integral. Raises Unsupported where the integrand cannot be bounded."""
    precision = ctx.prec
    tolerance = arb(2) ** (_GUARD_BITS - precision)
    queue: list[tuple[arb, int, _Integrand, arb | None, arb]] = []
    order = itertools.count()

    def push(integrand: _Integrand, low: arb | None, high: arb) -> None:
        with ctx.workprec(_precision_at(high, precision)):
            size = integrand.tail(high) if low is None else integrand.bound(acb(low.union(high))) * (high - low)
        size = size.upper() if size.is_finite() else INFINITY
        heapq.heappush(queue, (-size, next(order), integrand, low, high))

    for piece in pieces(node, True):
        push(_Integrand(piece, points, env), None, piece.log_end)
    result, mass = arb(0), arb(0)
    for _ in range(_MOST_PANELS + 4 * precision):
        checkpoint()
        if not queue or -queue[0][0] <= mass * tolerance:
            return result + sum(arb(0, -entry[0]) for entry in queue)
        _, _, integrand, low, high = heapq.heappop(queue)
        if low is None:
            if high < -(2**40) or (high < -200 and not integrand.tail(high).is_finite()):
                break
            middle = (high + min(high.mid(), arb(0)) / 2 - 2).mid()
        else:
            with ctx.workprec(_precision_at(low, precision)):
                value = _gauss(integrand, low, high, mass * tolerance, tolerance)
                middle = ((low + high) / 2).mid()
            if value is not None:
                if not value.is_finite():
                    return value
                result, mass = result + value, mass + abs(value.mid())
                continue
        push(integrand, low, middle)
        push(integrand, middle, high)
    raise Unsupported("the integrand could not be bounded")


def _precision_at(u: arb, precision: int) -> int:
    """Enough to tell 1 - w from 1."""
    return precision + min(int(-1.5 * float(u.mid())), 4 * precision + 1000)


def _gauss(integrand: _Integrand, low: arb, high: arb, allowed: arb, tolerance: arb) -> arb | None:
    centre, half = (low + high) / 2, (high - low) / 2
    reach = half.upper()
    box = acb(centre + arb(0, reach * (_RHO + 1 / _RHO) / 2), arb(0, reach * (_RHO - 1 / _RHO) / 2))
    height = integrand.bound(box)
    if not height.is_finite():
        return None
    error = reach * height * 64 / 15 / (_RHO**2 - 1)
    allowed = max(allowed.mid(), (abs(integrand.at(centre)) * reach * tolerance).mid())
    if not allowed > 0:
        return arb(0) if height.is_zero() else None
    digits = max(float((error / allowed).log().mid()), 0) if error > 0 else 0
    count = 2 * math.ceil(digits / (4 * math.log(_RHO))) + 2
    if count > 14 - 0.36 * float(tolerance.log().mid()) / math.log(2):
        return None
    total = arb(0)
    for node, weight in gauss_nodes(count, 64 * (ctx.prec // 64 + 1)):
        step = half * node
        total += weight * (integrand.at(centre + step) + integrand.at(centre - step))
    return total * half + arb(0, (error * arb(_RHO) ** (2 - 2 * count)).upper())


@lru_cache(maxsize=512)
def gauss_nodes(count: int, precision: int) -> list[tuple[arb, arb]]:
    with ctx.workprec(precision):
        return [arb.legendre_p_root(count, k, weight=True) for k in range(count // 2)]
