"""The supremum of an expression over a class of priors."""

import sympy
from sympy import Add, Expr, S

from symbayes.algebra.calculus import slope
from symbayes.algebra.facts import Facts
from symbayes.algebra.limits import limit
from symbayes.algebra.rational import Field, factored
from symbayes.claims import extended
from symbayes.claims.classes import Block, UnknownPrior, unknown_priors
from symbayes.claims.extended import Cases, is_infinite
from symbayes.claims.scope import Scope
from symbayes.errors import Unsupported
from symbayes.symbolic.functions import Expectation
from symbayes.symbolic.logic import (
    POSITIVE,
    TRUE,
    ZERO,
    Relation,
)
from symbayes.symbolic.values import replace


def class_supremum(expr: Expr, facts: Facts, scope: Scope) -> Cases:
    """The supremum over every class of priors in `expr`."""
    prior, *others = unknown_priors([expr], facts, scope)
    if others or any(block.holding for block in prior.blocks):
        raise Unsupported("a bound can range over one class of priors, without assumptions on its parameter")
    scope.record.relied.append("that a ratio of prior means has its bounds at the extreme points of the class")
    if _is_quasilinear(expr, prior):
        pointwise = (replace(expr, dict(zip(prior.nodes, block.bodies, strict=True))) for block in prior.blocks)
        tops = (prior.extremes(form, block, prior.facts) for form, block in zip(pointwise, prior.blocks, strict=True))
        return extended.combined(extended.extreme(largest=True), list(tops), prior.facts)[0]
    masses = [sympy.Dummy("mass", positive=True) for _ in prior.blocks]
    totals, shapes = dict.fromkeys(prior.nodes, S.Zero), []
    for mass, block in zip(masses, prior.blocks, strict=True):
        own = {shape for body in block.bodies for shape in prior.terms(body) if shape != 1}
        if len(own) > 1:
            raise Unsupported(
                "the numerator and the denominator both depend on the class, so a mixture may do better than any "
                "one of its members"
            )
        mean = sympy.Dummy("mean", real=True)
        shapes += [(mean, shape, block) for shape in own]
        for node, body in zip(prior.nodes, block.bodies, strict=True):
            totals[node] += (
                mass / Add(*masses) * Add(*(c * (1 if shape == 1 else mean) for shape, c in prior.terms(body).items()))
            )
    return _over_block_means(_cancelled(replace(expr, totals)), masses, shapes, prior)


def _cancelled(expr: Expr) -> Expr:
    return factored(expr) if not isinstance(expr, sympy.log) else sympy.log(factored(expr.args[0]))


def _over_block_means(
    expr: Expr, masses: list[Expr], shapes: list[tuple[Expr, Expr, Block]], prior: UnknownPrior
) -> Cases:
    """Means in different blocks are free of each other, so each goes to the end of its range that is best."""
    if expr.has(*masses):
        raise Unsupported("the bound depends on how the prior divides its mass between the hypotheses")
    signed = prior.facts.given(
        *(Relation(mean, POSITIVE) for mean, shape, _ in shapes if prior.facts.given(*prior.range).nonnegative(shape))
    )
    ends: dict[Expr, Expr] = {}
    for mean, shape, block in (item for item in shapes if expr.has(item[0])):
        change = slope(expr, mean, signed)
        side = 1 if signed.nonnegative(change) else -1 if signed.nonnegative(-change) else 0
        tops = prior.extremes(side * shape, block, prior.facts) if side else []
        if len(tops) != 1:
            raise Unsupported("the bound over the class falls into cases: give the data values")
        ends[mean] = side * tops[0][1]
    for mean, end in sorted(ends.items(), key=lambda item: item[1] == 0 or is_infinite(item[1])):
        expr = (
            replace(expr, {mean: end})
            if end != 0 and not is_infinite(end)
            else limit(expr, mean, end, 1 if end == 0 else -1, signed, [])
        )
    return [(TRUE, expr)]


def _is_quasilinear(expr: Expr, prior: UnknownPrior) -> bool:
    """Whether `expr` is a monotone function of a ratio of two linear functions of the prior."""
    holders = [arg for arg in expr.args if arg.has(Expectation)]
    if isinstance(expr, Expectation):
        return True
    monotone = (
        expr.is_Add
        or expr.is_Mul
        or isinstance(expr, sympy.log | sympy.exp)
        or (expr.is_Pow and prior.facts.positive(expr.base))
    )
    if len(holders) == 1 and monotone:
        return _is_quasilinear(holders[0], prior)
    field = Field.around([expr])
    if any(leaf.has(Expectation) and not isinstance(leaf, Expectation) for leaf in field.variables):
        return False
    places = [i for i, leaf in enumerate(field.variables) if isinstance(leaf, Expectation)]
    top, bottom = field.fraction(expr)
    linear = all(sum(exponents[i] for i in places) <= 1 for side in (top, bottom) for exponents in side.monoms())
    return linear and prior.facts.sign(field.expression(bottom)) & ZERO == 0
