"""Integrals, series and suprema that have no formula. The prover takes each for a real number, which it may not be."""

from sympy import Expr

from symbayes.algebra.facts import is_constant
from symbayes.claims.extended import Cases, is_infinite
from symbayes.errors import Unsupported
from symbayes.numeric.certified.balls import Balls
from symbayes.numeric.digits import balls
from symbayes.symbolic.functions import Integral, Sum, Supremum


def check_suprema(cases: Cases) -> None:
    """An unbounded function has the supremum oo, which adding 1 does not raise."""
    _check(cases, Supremum)


def check_against_infinity(left: Cases, right: Cases) -> None:
    """What diverges is outside most claims, but a comparison with oo asks just whether it does."""
    for one, other in ((left, right), (right, left)):
        if all(is_infinite(value) for _, value in other):
            _check(one, Integral, Sum, Supremum)


def _check(cases: Cases, *kinds: type) -> None:
    for _, value in cases:
        _check_outermost(value, kinds)


def _check_outermost(expr: Expr, kinds: tuple[type, ...]) -> None:
    if not isinstance(expr, kinds):
        for arg in expr.args:
            _check_outermost(arg, kinds)
    elif not is_constant(expr) or not any(ball.is_finite() for ball in balls(expr, {}, 64, Balls())):
        raise Unsupported("an integral, a series or a supremum has no formula, and could not be shown to be finite")
