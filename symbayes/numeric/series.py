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


def beta_series(a: Any, b: Any, x: Any) -> arb | None:
    """betainc by its series of positive terms, if that is short. Their ratios move steadily towards x."""
    a, b, x = arb(a), arb(b), arb(x)
    term, total, top, bottom, small = arb(1), arb(1), (a + b) * x, a + 1, arb(2) ** -ctx.prec
    for n in range(3000 + ctx.prec):
        term *= top / bottom
        total, top, bottom = total + term, top + x, bottom + 1
        if n % 8 == 7 and term < total * small and (ratio := (top / bottom).max(x)) < 1:
            total += arb(0, (term / (1 - ratio)).upper())
            return total * (a * x.log() + b * (-x).log1p() + (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()).exp()
    return None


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
