"""The likelihood on the three blocks of a nested pair: A (inner), D (between) and C (outside)."""

from functools import cached_property, cmp_to_key
from typing import Any

import sympy
from flint import arb, ctx, fmpq
from sympy import Add, Expr, S

from symbayes.algebra.facts import is_constant
from symbayes.algebra.prover import follows
from symbayes.algebra.witness import Witnesses
from symbayes.claims.scope import Scope
from symbayes.errors import Undefined, Unsupported
from symbayes.evidence.analysis import EVERYTHING, Analysis
from symbayes.evidence.maximised import maximised
from symbayes.evidence.nesting import atoms, holds_at, inside, possible_values
from symbayes.integrate.pieces import Piece
from symbayes.model.hypothesis import Hypothesis
from symbayes.model.specification import at_values
from symbayes.numeric.balls import Balls
from symbayes.numeric.program import compiled
from symbayes.symbolic.functions import Enclosure, call, symbol
from symbayes.symbolic.logic import FALSE, NEGATIVE, POSITIVE, Relation, all_of, compare, symbols_of
from symbayes.symbolic.rationals import as_fmpq, as_rational
from symbayes.symbolic.text import text
from symbayes.symbolic.values import replaced
from symbayes.syntax import Node

Prior = list[tuple[str, Expr]]  # where, and how much mass
_MANY = 400  # beyond this many points, sums are kept as balls
_BITS = 200


def blocks_of(scope: Scope, analysis: Analysis, inner: Hypothesis, outer: Hypothesis) -> "Blocks":
    return (PointBlocks if atoms(analysis) else Blocks)(scope, analysis, inner, outer)


def violation(masses: list[Any], means: list[Any]) -> Any:
    """Positive exactly where the inner hypothesis has the larger Bayes factor."""
    (pa, pd, pc), (fa, fd, fc) = masses, means
    return pc * fc * (fa - fd) + pa * fa * (fc - fd) + pd * (fa * fc - fd * fd)


class Blocks:
    """For a parameter that ranges over intervals."""

    def __init__(self, scope: Scope, analysis: Analysis, inner: Hypothesis, outer: Hypothesis) -> None:
        self.scope, self.analysis, self.pair = scope, analysis, (inner, outer)
        self.regions = {
            "A": inner.region,
            "D": all_of([outer.region, inner.region.negated()]),
            "C": outer.region.negated(),
        }

    def is_empty(self, name: str) -> bool:
        return inside(self.analysis, self.regions[name], FALSE)

    def extremes(self, name: str) -> tuple[Expr, Expr]:
        block = Hypothesis(self.pair[0].node, self.regions[name])
        low, high = (maximised(self.analysis, block, [], side)[0] for side in (-1, 1))
        if len(low) > 1 or len(high) > 1:
            raise Unsupported("the likelihood's extremes depend on the data: give their values")
        return low[0][1], high[0][1]

    def scores(self, measure: str) -> tuple[Expr, Expr]:
        scope = self.scope.within(self.scope.values)
        inner, outer = (scope.expression(Node("call", (scope.reader.expanded(h.node),), measure)) for h in self.pair)
        return inner, outer

    def likelihood(self, points: dict[Expr, Expr]) -> Expr:
        piece = Piece(points, {}, S.One, [], self.analysis.work.facts)
        return self.scope.put(self.analysis.likelihood_on(piece, EVERYTHING, [])[0])

    def witness(self, violates: bool) -> Prior:
        """One point in each block. The inequality is strict, so a little of any other prior can be mixed in."""
        parameters = sorted(self.analysis.parameters, key=str)
        copies = [{x: symbol(f"{x.name}_{name}") for x in parameters} for name in "ADC"]
        masses = [symbol(f"mass_{name}") for name in "ADC"]
        allowed = [
            at_values(all_of([possible_values(self.analysis), region]), self.analysis.values)
            for region in self.regions.values()
        ]
        places = [replaced(p, copy) for p, copy in zip(allowed, copies, strict=True)]
        means = [self.likelihood(copy) for copy in copies]
        wanted = all_of(
            [
                *places,
                *(compare(x, ">") for x in (*masses, *means)),
                compare(Add(*masses), "=", 1),
                Relation(violation(masses, means), POSITIVE if violates else NEGATIVE),
            ]
        )
        point = (
            None
            if symbols_of(wanted) - {*masses, *(x for copy in copies for x in copy.values())}
            else Witnesses(wanted, self.scope.facts).search(60)
        )
        if point is None:
            raise Unsupported("no witness was found")
        return [
            (", ".join(f"{x} = {text(point[copy[x]])}" for x in parameters), point[mass])
            for copy, mass in zip(copies, masses, strict=True)
        ]


class PointBlocks(Blocks):
    """For a prior on a list of points, in time that is linear in their number."""

    @cached_property
    def x(self) -> Expr:
        return next(iter(self.analysis.parameters))

    @cached_property
    def members(self) -> dict[str, list[tuple[Expr, Expr]]]:
        _, points = atoms(self.analysis) or (None, [])
        found: dict[str, list[tuple[Expr, Expr]]] = {name: [] for name in "ADC"}
        for value, mass in points:
            in_inner, in_outer = (holds_at(self.analysis, h.region, self.x, value) for h in self.pair)
            found["A" if in_inner else "D" if in_outer else "C"].append((value, mass))
        return found

    @cached_property
    def balls(self) -> dict[str, list[arb]] | None:
        """The likelihood at each point, if all are numbers."""
        members, formula = self.members, self.likelihood({})
        if not is_constant(formula.xreplace({self.x: S.Pi})) or not all(
            v.is_Rational for block in members.values() for v, _ in block
        ):
            return None
        with ctx.workprec(_BITS):
            run = Balls().runner(Balls().folded(compiled(formula), {}))
            return {name: [arb(run({self.x: as_fmpq(v)})) for v, _ in block] for name, block in members.items()}

    def is_empty(self, name: str) -> bool:
        return not self.members[name]

    def _end(self, name: str, side: int) -> int:
        """The position of the block's largest (side 1) or smallest likelihood."""
        assert self.balls is not None
        balls = self.balls[name]

        def order(i: int, j: int) -> int:
            if balls[i] > balls[j] or balls[i] < balls[j] or balls[i] == balls[j]:
                return int(balls[i] > balls[j]) - int(balls[i] < balls[j])
            gap = self._exact(name, i) - self._exact(name, j)
            for sign, operator in ((1, ">"), (-1, "<"), (0, "=")):
                if follows(compare(gap, operator), self.scope.facts):
                    return sign
            raise Unsupported("two likelihoods could be neither told apart nor shown to be equal")

        return (max if side > 0 else min)(range(len(balls)), key=cmp_to_key(order))

    def _exact(self, name: str, position: int) -> Expr:
        return self.likelihood({self.x: self.members[name][position][0]})

    def extremes(self, name: str) -> tuple[Expr, Expr]:
        if self.balls is not None:
            return self._exact(name, self._end(name, -1)), self._exact(name, self._end(name, 1))
        values = [self._exact(name, i) for i in range(len(self.members[name]))]
        return call(sympy.Min, *values), call(sympy.Max, *values)

    def scores(self, measure: str) -> tuple[Expr, Expr]:
        if sum(map(len, self.members.values())) <= _MANY:
            return super().scores(measure)
        if measure == "LR":
            tops = [self.extremes(name)[1] for name in "ADC" if self.members[name]]
            return tops[0] / call(sympy.Max, *tops), call(sympy.Max, *tops[:2]) / call(sympy.Max, *tops)
        masses = {
            name: [mass if mass.is_Rational else self.scope.put(mass) for _, mass in block]
            for name, block in self.members.items()
        }
        if self.balls is None or not all(mass.is_Rational for block in masses.values() for mass in block):
            raise Unsupported("the prior is not fixed")
        with ctx.workprec(_BITS):
            (pa, pd, pc), (wa, wd, wc) = self._totals(
                {name: [as_fmpq(m) for m in block] for name, block in masses.items()}
            )
            if measure == "BF":
                scores = wa / pa / ((wd + wc) / (pd + pc)), (wa + wd) / (pa + pd) / (wc / pc)
            else:
                scores = wa / (wa + wd + wc), (wa + wd) / (wa + wd + wc)
            if not all(score.is_finite() for score in scores):
                raise Undefined("a score is not finite")
            inner, outer = (Enclosure(*(as_rational(q) for q in (s.lower().fmpq(), s.upper().fmpq()))) for s in scores)
        return inner, outer

    def _totals(self, masses: dict[str, list[fmpq]]) -> tuple[list[arb], list[arb]]:
        assert self.balls is not None
        weighted = [sum((f * m for m, f in zip(masses[name], self.balls[name], strict=True)), arb(0)) for name in "ADC"]
        return [sum(masses[name], arb(0)) for name in "ADC"], weighted

    def witness(self, violates: bool) -> Prior:
        """Nearly all the mass on one extreme point of each block, and the rest spread evenly."""
        if self.balls is None:
            raise Unsupported("the likelihoods are not numbers")
        side, count = 1 if violates else -1, sum(map(len, self.members.values()))
        chosen = {name: self._end(name, -side if name == "D" else side) for name in "ADC"}
        with ctx.workprec(_BITS):
            sums = {
                name: sum(balls[: chosen[name]] + balls[chosen[name] + 1 :], arb(0))
                for name, balls in self.balls.items()
            }
            for small in (fmpq(1, 10**power) for power in (1, 2, 3, 5, 8, 12, 20, 40, 80, 160, 320, 1000)):
                each = small * small / (count - 3) if count > 3 else fmpq(0)
                for heavy in "CAD":
                    own = {name: 1 - 2 * small - each * (count - 3) if name == heavy else small for name in "ADC"}
                    masses = [own[name] + each * (len(self.members[name]) - 1) for name in "ADC"]
                    means = [
                        (own[name] * self.balls[name][chosen[name]] + each * sums[name]) / mass
                        for name, mass in zip("ADC", masses, strict=True)
                    ]
                    if side * violation(masses, means) > 0:
                        listed = [
                            (f"{self.x} = {text(self.members[name][chosen[name]][0])}", own[name]) for name in "ADC"
                        ]
                        return [
                            (where, as_rational(m)) for where, m in listed + [("each other point", each)] * (count > 3)
                        ]
        raise Unsupported("no witness was found")
