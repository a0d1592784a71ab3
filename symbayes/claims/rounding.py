"""`expr ≈ number`: whether a value rounds to the digits as typed, for some inputs that round to theirs."""

from itertools import product

import sympy
from flint import arb, ctx
from sympy import Expr

from symbayes.claims import extended
from symbayes.claims.extended import Cases
from symbayes.claims.scope import Scope
from symbayes.errors import Unsupported
from symbayes.model.values import Printed
from symbayes.numeric.balls import Balls
from symbayes.numeric.digits import constant_signs
from symbayes.numeric.search import avoids
from symbayes.symbolic.functions import indicator
from symbayes.symbolic.logic import (
    FALSE,
    NONNEGATIVE,
    NONPOSITIVE,
    TRUE,
    Proposition,
    all_of,
    symbols_of,
    within,
)
from symbayes.symbolic.rationals import as_fmpq
from symbayes.symbolic.values import replace, replaced


def rounds_to(cases: Cases, number: Printed, rounded: dict[Expr, Printed], scope: Scope) -> Proposition:
    inputs = {x: digits for x, digits in rounded.items() if any(value.has(x) for _, value in cases)}
    if not inputs:
        return all_of(
            [
                extended.related(cases, NONNEGATIVE, [(TRUE, number.low)]),
                extended.related(cases, NONPOSITIVE, [(TRUE, number.high)]),
            ]
        )
    expr = cases[0][1]
    if (
        len(cases) > 1
        or expr.free_symbols - inputs.keys()
        or scope.facts.integers & inputs.keys()
        or expr.has(indicator, sympy.floor)
    ):
        raise Unsupported(
            "with ≈ among the values, the expression must be continuous in them, and all else must have a value"
        )
    reached = _reached(expr, number, inputs, scope)
    if reached:
        return TRUE
    box = {x: (as_fmpq(digits.low), as_fmpq(digits.high)) for x, digits in inputs.items()}
    with ctx.workprec(70):
        low, high = (arb(Balls().value(end, {})) for end in (number.low, number.high))
        if avoids(expr, box, low, high, Balls()):
            return FALSE
    raise Unsupported("it could not be told whether some values that round to the inputs give this number")


def _reached(expr: Expr, number: Printed, inputs: dict[Expr, Printed], scope: Scope) -> bool:
    """A continuous function that is at most the top of the target somewhere, and at least its bottom somewhere, meets it."""
    conditions = all_of(p for p in [*scope.premises, *scope.domain] if symbols_of(p) and symbols_of(p) <= inputs.keys())
    sides = [(d.low, d.high) for d in inputs.values()]
    not_above = not_below = False
    for corner in [
        tuple(d.value for d in inputs.values()),
        *product(*sides[:6], *((d.value,) for d in list(inputs.values())[6:])),
    ]:
        point = dict(zip(inputs, corner, strict=True))
        if not scope.facts.holds(replaced(conditions, point)):
            continue
        value = replace(expr, point)
        here = (
            within(constant_signs(value - number.high), NONPOSITIVE),
            within(constant_signs(value - number.low), NONNEGATIVE),
        )
        not_above, not_below = not_above or here[0], not_below or here[1]
        if all(here) or (not_above and not_below and not scope.domain):
            return True
    return False
