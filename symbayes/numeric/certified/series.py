"""Series in ball arithmetic, for the cases where Arb's own functions are slow or lose their accuracy."""

from typing import Any

from flint import arb, ctx

MOST_TERMS = 2_000_000


def cylinder(order: arb, z: arb) -> arb:
    """D(order, z) exp(z^2/4), from its even and odd parts."""
    half = z * z / 2
    if z > 2:
        return arb(2) ** (order / 2) * half.hypgeom_u(-order / 2, 0.5)
    even = half.hypgeom_1f1(-order / 2, 0.5) * ((1 - order) / 2).rgamma()
    odd = half.hypgeom_1f1((1 - order) / 2, 1.5) * (-order / 2).rgamma() * z * arb(2).sqrt()
    return arb(2) ** (order / 2) * arb.pi().sqrt() * (even - odd)


def noncentral_ratio(t: arb, df: arb, shift: arb) -> arb:
    x = shift * t / (df + t * t).sqrt()
    return (-shift * shift / 2).exp() * cylinder(-df - 1, -x) / cylinder(-df - 1, arb(0))


def lower_beta(a: Any, b: Any, x: arb) -> arb | None:
    """betainc below the mean, if one of three series is short there."""
    depth = float(arb(a * (1 - x)).mid())  # about how far out in the tail x is, when b is small
    with ctx.extraprec(40):
        if x < 0.9 or b > 30:
            value = _beta_series(a, b, x)
        else:
            value = _far_beta_tail(a, b, x) if depth > 0.7 * ctx.prec else None
    if value is None and b <= 30 and depth <= max(500, ctx.prec):
        with ctx.extraprec(int(2 * depth) + 64):
            other = _beta_series(b, a, 1 - x)
            return None if other is None else 1 - other
    return value


def _beta_series(a: Any, b: Any, x: Any) -> arb | None:
    """betainc by its series of positive terms, if that is short. Their ratios move steadily towards x."""
    a, b, x = arb(a), arb(b), arb(x)
    term, total, top, bottom, small = arb(1), arb(1), (a + b) * x, a + 1, arb(2) ** -ctx.prec
    for n in range(3000 + ctx.prec):
        term *= top / bottom
        total, top, bottom = total + term, top + x, bottom + 1
        if n % 8 == 7 and term < total * small and (ratio := (top / bottom).max(x)) < 1:
            total += arb(0, (term / (1 - ratio)).upper())
            return total * _beta_front(a, b, x, 1 - x)
    return None


def _far_beta_tail(a: Any, b: Any, x: Any) -> arb | None:
    """betainc for large a and x near 1, by an asymptotic series, if that gets small enough.

    It is a multiple of the integral of (1 - s)^(a-1) (1 + ys)^(b-1) over (0, 1), with y = x/(1 - x). From degree
    b - 1 on, the binomial series of the second factor errs by less than its first omitted term.
    """
    rest = arb(1 - x)
    a, b, y = arb(a), arb(b), x / rest
    term, total, small = arb(1), arb(0), arb(2) ** -ctx.prec
    for n in range(ctx.prec):
        if b <= n + 1 and abs(term) < small:
            return (total + arb(0, term.abs_upper())) * _beta_front(a, b, arb(x), rest) / rest
        total += term
        term *= (b - 1 - n) * y / (a + 1 + n)
    return None


def _beta_front(a: arb, b: arb, x: arb, rest: arb) -> arb:
    """x^a (1 - x)^b / (a B(a, b)), where `rest` is 1 - x."""
    return (a * x.log() + b * rest.log() + (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()).exp()


def dominated_series(a: arb, b: arb, c: arb, z: arb) -> arb:
    """2F1 where (|a| + 1)(|b| + 1) < c, so that each term is at most |z| times the one before."""
    term = total = arb(1)
    small = arb(2) ** -ctx.prec * (1 - abs(z).upper())
    for n in range(MOST_TERMS):
        term *= (a + n) * (b + n) * z / ((c + n) * (n + 1))
        total += term
        if abs(term) < small:
            break
    return total + arb(0, (abs(term) / (1 - abs(z).upper())).upper())
