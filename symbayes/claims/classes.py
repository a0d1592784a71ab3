"""Claims over classes of priors.

The hypotheses cut the parameter's range into blocks. An unknown prior enters a claim only through each
block's mass and its means within each block, which gives a finite problem: a proof for all masses and all
means within their bounds is a proof for all priors, and one point in each block is a prior to refute with.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import sympy
from sympy import Add, Expr, Mul, S
from sympy.core.function import AppliedUndef

from symbayes.algebra.averages import Note
from symbayes.algebra.calculus import supremum
from symbayes.algebra.facts import Facts, in_between
from symbayes.algebra.solve import bounds
from symbayes.claims.extended import Cases, is_infinite
from symbayes.claims.scope import Scope
from symbayes.errors import Unsupported
from symbayes.integrate.ranges import tightest
from symbayes.limits import checkpoint
from symbayes.model.specification import at_values
from symbayes.symbolic.functions import Expectation, call, indicator, is_membership, symbol
from symbayes.symbolic.layout import balanced
from symbayes.symbolic.logic import (
    ANY,
    FALSE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    TRUE,
    ZERO,
    Proposition,
    Relation,
    all_of,
    any_of,
    compare,
    conjuncts,
    implies,
    involves,
    relations,
    symbols_of,
)
from symbayes.symbolic.values import replace, replaced


@dataclass(frozen=True)
class Block:
    """Cells of the range on which every integrand has one form. `holding` is what is assumed throughout the block."""

    cells: list[list[Relation]]
    bodies: tuple[Expr, ...]
    holding: list[Relation]


class UnknownPrior:
    """One class of priors in a claim, with the expectations under it."""

    def __init__(self, nodes: list[Expr], facts: Facts, scope: Scope) -> None:
        self.nodes, self.facts, self.scope = sorted(nodes, key=sympy.default_sort_key), facts, scope
        _, self.x, self.low, self.high, _ = self.nodes[0].args
        model = scope.setting
        about_x = [*conjuncts(model.assumptions), *(c.holds for c in model.likelihood.ranges)]
        self.pointwise = at_values(
            all_of(p for p in about_x if self.x in symbols_of(p) and symbols_of(p) & model.parameters() <= {self.x}),
            {n: v for n, v in scope.values.items() if n != self.x.name},
        )
        self.range = in_between(self.x, self.low, self.high, NONNEGATIVE)
        open_ends = {(end.left, end.right) for end in self.range} | {(end.right, end.left) for end in self.range}
        self.range += [
            p for p in conjuncts(self.pointwise) if isinstance(p, Relation) and (p.left, p.right) in open_ends
        ]
        self.blocks = self._blocks()

    def _blocks(self) -> list[Block]:
        merged: dict[object, list[tuple[list[Relation], tuple[Expr, ...], list[Relation]]]] = defaultdict(list)
        for cell, bodies, assumed in self._cells(
            [], tuple(node.args[0] for node in self.nodes), self.pointwise, self.facts.given(*self.range)
        ):
            holding = [p for p in conjuncts(assumed) if isinstance(p, Relation)]
            merged[bodies, frozenset(holding)].append((cell, bodies, holding))
        return [Block([cell for cell, _, _ in same], same[0][1], same[0][2]) for same in merged.values()]

    def _cells(
        self, cell: list[Relation], bodies: tuple[Expr, ...], assumed: Proposition, facts: Facts
    ) -> Iterator[tuple[list[Relation], tuple[Expr, ...], Proposition]]:
        checkpoint()
        bodies, assumed = tuple(map(facts.resolve, bodies)), facts.settle(assumed)
        if assumed == FALSE:
            return
        gates = sorted(
            (g for body in bodies for g in body.atoms(indicator) if g.has(self.x)), key=sympy.default_sort_key
        )
        choices = (r for part in conjuncts(assumed) if not isinstance(part, Relation) for r in relations(part))
        cuts = [Relation(g.args[0], int(g.args[1])) for g in gates] + [
            r for r in choices if is_membership(r.left) or not S(r.difference).has(AppliedUndef)
        ]
        if not cuts:
            yield cell, bodies, assumed
        for case in (cuts[0], cuts[0].negated()) if cuts else ():
            yield from self._cells([*cell, case], bodies, assumed, facts.given(case))

    def extremes(self, expr: Expr, block: Block, facts: Facts, noted: bool = True) -> Cases:
        """The supremum of `expr` over the block, or over a set that holds it."""
        results: list[tuple[Proposition, list[Expr]]] = [(TRUE, [])]
        for cell in block.cells:
            lower, upper, rest = bounds([r for r in cell if r.signs != NONZERO], self.x, facts)
            low, high, room = tightest([self.low, *lower], [self.high, *upper], facts, NONNEGATIVE)
            if rest or not facts.holds(all_of(room)) or expr.has(AppliedUndef):
                raise Unsupported("a hypothesis is not an interval with known ends, or the likelihood is arbitrary")
            found = (
                [(TRUE, replace(expr, {self.x: low}), low)]
                if low == high
                else [
                    (e.guard, e.value, e.place)
                    for e in supremum(expr, self.x, low, high, facts, self.scope.record.relied)
                ]
            )
            self.scope.record.attained += [
                (self.x, place, value) for _, value, place in found if noted and len(found) == 1
            ]
            results = [(all_of([guard, more]), [*tops, top]) for guard, tops in results for more, top, _ in found]
        return [(guard, call(sympy.Max, *tops)) for guard, tops in results if not facts.fails(guard)]

    def terms(self, body: Expr) -> dict[Expr, Expr]:
        """The body as a combination of functions of the parameter."""
        found: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
        for term in Add.make_args(
            sympy.expand_mul(body) if body.has(AppliedUndef) or body.is_polynomial(self.x) else body
        ):
            constant, varying = term.as_independent(self.x, as_Add=False)
            found[varying or S.One] += constant
        return found


def unknown_priors(exprs: list[Expr], facts: Facts, scope: Scope) -> list[UnknownPrior]:
    by_class = defaultdict(list)
    for node in sorted({node for expr in exprs for node in expr.atoms(Expectation)}, key=sympy.default_sort_key):
        if node.args[0].has(Expectation):
            raise Unsupported("only one parameter at a time can have a class of priors")
        by_class[node.args[1:]].append(node)
    plain = Facts([p for p in facts.holding if not involves(p, Expectation)], facts.integers)
    return [
        UnknownPrior(
            nodes, Facts([p for p in plain.holding if nodes[0].args[1] not in symbols_of(p)], plain.integers), scope
        )
        for nodes in by_class.values()
    ]


def _sides(proposition: Proposition) -> list[Expr]:
    return [S(r.difference) for r in relations(proposition)]


def _masses(count: int, number: int, signs: int) -> tuple[list[Expr], list[Proposition]]:
    masses = [symbol(f"{'mass' * (number + 1)}{i + 1}") for i in range(count)]
    return masses, [*(Relation(mass, signs) for mass in masses), compare(Add(*masses), "=", 1)]


def relaxed(proposition: Proposition, facts: Facts, scope: Scope) -> tuple[Proposition, list[Note]]:
    """A proposition about masses and means that has a solution if this one has, and what its symbols stand for."""
    notes: list[Note] = []
    for number, prior in enumerate(unknown_priors(_sides(proposition), facts, scope)):
        masses, known = _masses(len(prior.blocks), number, NONNEGATIVE)
        totals = dict.fromkeys(prior.nodes, S.Zero)
        for i, (mass, block) in enumerate(zip(masses, prior.blocks, strict=True)):
            shapes = dict.fromkeys(shape for body in block.bodies for shape in prior.terms(body) if shape != 1)
            means = {S.One: S.One} | {
                shape: symbol(f"{'mean' * (number + 1)}{i + 1}{j + 1:0{len(str(len(shapes)))}}")
                for j, shape in enumerate(shapes)
            }
            where = any_of(
                all_of(r if is_membership(r.left) else balanced(r.difference, r.signs) for r in cell)
                for cell in block.cells
            )
            notes += [(mass, " is the prior mass where ", where)] * (len(masses) > 1)
            notes += [
                (mean, " is the prior mean of ", shape, " there" * (len(masses) > 1))
                for shape, mean in means.items()
                if shape != 1
            ]
            for node, body in zip(prior.nodes, block.bodies, strict=True):
                totals[node] += (mass if len(masses) > 1 else 1) * Add(
                    *(c * means[shape] for shape, c in prior.terms(body).items())
                )
            known += _about_means(prior, block, means)
        proposition = all_of([replaced(proposition, totals), *known])
    return proposition, notes


def _about_means(prior: UnknownPrior, block: Block, means: dict[Expr, Expr]) -> Iterator[Proposition]:
    """What holds at every point of a block holds for its means too, as long as it is linear."""
    shared = [r for r in block.cells[0] if all(r in cell for cell in block.cells)]
    holding = [r for r in (*prior.range, *shared, *block.holding) if isinstance(r, Relation) and r.signs != NONZERO]
    inside = prior.facts.given(*holding)
    for weight, mean in means.items():
        signs = inside.sign(weight)
        yield Relation(mean, signs) if signs not in (ANY, NONZERO) else TRUE
        if inside.nonnegative(weight):
            for relation in holding:
                terms = prior.terms(sympy.expand_mul(weight * S(relation.difference), deep=False))
                if terms.keys() <= means.keys():
                    value = Add(*(c * means[shape] for shape, c in terms.items()))
                    yield all_of(
                        [
                            Relation(value, relation.signs | ZERO),
                            implies(compare(mean, ">"), Relation(value, relation.signs)),
                        ]
                    )
            multiples = [other for shape, other in means.items() if shape != weight and weight in Mul.make_args(shape)]
            yield implies(compare(mean, "="), all_of(compare(other, "=") for other in multiples))
    mixtures = {body: prior.terms(body) for body in block.bodies if body.has(prior.x)} | {
        shape: {shape: S.One} for shape in means if shape != 1
    }
    for (body, terms), side in product(mixtures.items(), (1, -1)):
        value = Add(*(c * means[shape] for shape, c in terms.items()))
        with suppress(Unsupported):
            tops = prior.extremes(side * body, block, prior.facts, noted=False)
            yield all_of(
                implies(guard, compare(side * value, "<=", top)) for guard, top in tops if not is_infinite(top)
            )


def realised(proposition: Proposition, facts: Facts, scope: Scope) -> Iterator[Proposition]:
    """The proposition for priors with a few points. A solution of any of these is one of the proposition."""
    priors = unknown_priors(_sides(proposition), facts, scope)
    for plan in ("each block", 1, 2, 3) if priors else ():
        result = proposition
        for number, prior in enumerate(priors):
            bodies = tuple(node.args[0] for node in prior.nodes)
            places = (
                [(cell, block.bodies) for block in prior.blocks for cell in block.cells]
                if plan == "each block"
                else [([], bodies)] * int(plan)
            )
            masses, known = _masses(len(places), number, POSITIVE)
            totals = dict.fromkeys(prior.nodes, S.Zero)
            for i, (mass, (cell, forms)) in enumerate(zip(masses, places, strict=True)):
                there = {prior.x: symbol(f"{prior.x.name}{'_' * (number + 1)}{i + 1}")}
                known.append(replaced(all_of([*prior.range, *cell, prior.pointwise]), there))
                for node, body in zip(prior.nodes, forms, strict=True):
                    totals[node] += mass * replace(body, there)
            result = all_of([replaced(result, totals), *known])
        yield result
