"""Inequalities that tangent bounds cannot settle, through derivatives, limits and ball arithmetic."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as changed

import sympy
from sympy import Expr, S, log

from symbayes.algebra.calculus.continuity import is_smooth, is_undefined, may_jump
from symbayes.algebra.calculus.derivatives import DERIVATIVES, slope
from symbayes.algebra.calculus.limits import end_value
from symbayes.algebra.facts import Facts, is_constant
from symbayes.algebra.proving.prover import Outcome, Proof, impossible
from symbayes.algebra.proving.witness import Witnesses
from symbayes.algebra.solve import bounds, solved
from symbayes.errors import Unsupported
from symbayes.limits import time_limit
from symbayes.numeric.digits import constant_signs
from symbayes.symbolic.functions import Supremum, indicator
from symbayes.symbolic.layout import balanced
from symbayes.symbolic.logic import (
    NEGATIVE,
    POSITIVE,
    TRUE,
    ZERO,
    Junction,
    Proposition,
    Relation,
    all_of,
    conjuncts,
    disjuncts,
    flipped,
    implies,
    in_between,
    involves,
    mapped,
    relations,
    symbols_of,
)
from symbayes.symbolic.special import Special
from symbayes.symbolic.values import replace, replaced

_DEEPEST = 3  # derivatives of derivatives
_SECONDS = 12.0  # for each variable
_ANCHORS = (S.Zero, S.One, S.Half)  # where inequalities are usually tight


def impossible_by_calculus(
    propositions: Sequence[Proposition], facts: Facts, relied: list[str], depth: int = _DEEPEST
) -> Outcome:
    """Like `impossible`, but where that fails, it tries again with what derivatives show about one relation."""
    parts = conjuncts(facts.settle(all_of(propositions)))
    if _is_several_claims(parts):
        outcome = _by_cases(propositions, disjuncts(parts[0]), facts, relied, depth)
        return impossible(propositions, facts) if outcome is None else outcome
    outcome = impossible(propositions, facts, rounds=60 if depth == _DEEPEST else 6)
    if outcome is not None or not depth:
        return outcome
    if cases := _cases(parts, facts):
        return _by_cases(propositions, cases, facts, relied, depth)
    for target in (p for p in parts if isinstance(p, Relation) and not S(p.difference).is_rational_function()):
        known = facts.given(*(p for p in parts if p is not target))
        for x in sorted(symbols_of(target), key=str)[:3]:
            with suppress(Unsupported), time_limit(_SECONDS):
                if proof := _Along(target, x, known, relied, depth).proof():
                    return proof
    return None


def _is_plain(proposition: Proposition) -> bool:
    return not involves(proposition, sympy.Function, sympy.Min, sympy.Max)


def _is_several_claims(parts: Sequence[Proposition]) -> bool:
    """Claims about special functions that are joined by `and` are best taken apart, each with its own facts."""
    if len(parts) != 1 or not 1 < len(disjuncts(parts[0])) <= 8:
        return False
    return any(involves(r, Special, sympy.exp, log, sympy.gamma) and symbols_of(r) for r in relations(parts[0]))


def _cases(parts: Sequence[Proposition], facts: Facts) -> Sequence[Proposition]:
    """The sides of a kink inside a function, or else the alternatives of a short disjunction."""
    differences = (S(r.difference) for r in relations(all_of(parts)))
    kinks = (node for expr in differences for node in expr.atoms(sympy.Abs, sympy.Min, sympy.Max, indicator))
    for edge in map(_edge, sorted(kinks, key=sympy.default_sort_key)):
        if _is_plain(edge) and facts.settle(edge) == edge and not {edge, edge.negated()} & set(facts.holding):
            return [edge, edge.negated()]
    return next((p.parts for p in parts if isinstance(p, Junction) and len(p.parts) <= 4), ())


def _edge(kink: Expr) -> Relation:
    if isinstance(kink, indicator):
        return Relation(kink.args[0], int(kink.args[1]))
    return Relation(kink.args[0] if isinstance(kink, sympy.Abs) else kink.args[0] - kink.args[1], POSITIVE)


def _by_cases(
    propositions: Sequence[Proposition], cases: Sequence[Proposition], facts: Facts, relied: list[str], depth: int
) -> Outcome:
    parts, steps = conjuncts(facts.settle(all_of(propositions))), []
    for case in cases:
        known = facts.given(*filter(_is_plain, conjuncts(case)))
        outcome = impossible_by_calculus(_in_case(parts, case, facts), known, relied, depth)
        if outcome is None:
            return None
        if not isinstance(outcome, Proof):  # a point must name every unknown, and not only those of this case
            return Witnesses(all_of([*propositions, *facts.holding]), facts).confirmed(outcome)
        steps.append((case.negated(), outcome))
    return Proof(notes=(("The claim fails only if one of the following does",),), steps=tuple(steps))


def _in_case(parts: Sequence[Proposition], case: Proposition, facts: Facts) -> list[Proposition]:
    """The case, and the parts as they stand in it."""
    known = facts.given(case, *(p for p in parts if isinstance(p, Relation) and _is_plain(p)))
    pinned = {x: S(k) for x in symbols_of(case) for k in (0, 1) if known.zero(x - k)}
    rest = [p for p in parts if case not in disjuncts(p)]
    resolved = [mapped(replaced(p, pinned), known.resolve) for p in rest if not _is_plain(p)]
    return [*resolved, *filter(_is_plain, rest), case]


class _Along:
    """A proof that `target` fails, by following it along an interval that holds every value of x."""

    def __init__(self, target: Relation, x: Expr, facts: Facts, relied: list[str], depth: int) -> None:
        self.target, self.x, self.facts, self.relied, self.depth = target, x, facts, relied, depth
        lower, upper, _ = bounds([p for p in facts.holding if isinstance(p, Relation) and x in symbols_of(p)], x, facts)
        self.low = (facts.unbeaten(lower, 1) or [-S.Infinity])[0]
        self.high = (facts.unbeaten(upper, -1) or [S.Infinity])[0]
        self.ends = self.low, self.high
        self.others = facts.without(x)  # the argument runs through values of x that its other facts may rule out
        self.inside = self.others.between(x, *self.ends)

    def proof(self) -> Proof | None:
        for form in self._forms():
            with suppress(Unsupported):
                for anchor in self._anchors(form) if is_smooth(form, self.x, self.inside) else ():
                    if proof := self._from_anchor(form, anchor):
                        return proof
        return self._by_search()

    def _forms(self) -> Iterator[Expr]:
        """Expressions with the sign of the target's difference."""
        difference = self.inside.resolve(S(self.target.difference))
        yield difference
        sides = balanced(difference, POSITIVE)
        if self.inside.positive(sides.left, sides.right):
            yield (log(sides.left) - log(sides.right)) * (1 if sides.signs == POSITIVE else -1)

    def _anchors(self, form: Expr) -> list[Expr]:
        """Points from which the form may only rise or only fall: where it turns or vanishes, and the ends."""
        turn = solved(slope(form, self.x, self.inside), self.x, self.inside)
        inner = [turn[0]] if turn else []
        inner += [point for point in _ANCHORS if self.others.zero(replace(form, {self.x: point}))]
        return [*(point for point in inner if self.others.positive(point - self.low, self.high - point)), *self.ends]

    def _from_anchor(self, form: Expr, anchor: Expr) -> Proof | None:
        steps = [step for side in (1, -1) if (step := self._beside(form, anchor, side))]
        if not steps:
            return None
        alike = (implies(Relation(form, s), Relation(self.target.difference, s)) for s in (NEGATIVE, ZERO, POSITIVE))
        link = implies(all_of(in_between(self.x, *self.ends)), all_of(alike))
        points = [self._at(point) for point in dict.fromkeys([*self.ends, anchor]) if not point.is_infinite]
        proof = impossible([self.target, link, *points, *(lemma for lemma, _ in steps)], self.facts, rounds=0)
        if not isinstance(proof, Proof):
            return None
        self.relied.append(DERIVATIVES)
        return changed(proof, steps=tuple(steps))

    def _beside(self, form: Expr, anchor: Expr, side: int) -> tuple[Proposition, Proof] | None:
        """Where the derivative keeps one sign beside the anchor, the form stays above or below its value there."""
        start, stop = (anchor, self.high) if side > 0 else (self.low, anchor)
        if start == stop:
            return None
        stretch = self.others.between(self.x, start, stop)
        value = end_value(form, self.x, anchor, side, stretch, self.relied)
        if value.is_infinite:
            return None
        change = slope(form, self.x, stretch)
        for signs in (ZERO, POSITIVE, NEGATIVE):
            proof = impossible_by_calculus([Relation(change, signs).negated()], stretch, self.relied, self.depth - 1)
            if isinstance(proof, Proof):
                order = Relation(form, signs if side > 0 else flipped(signs), value)
                return implies(all_of(in_between(self.x, start, stop)), order), proof
        return None

    def _at(self, point: Expr) -> Proposition:
        """What the target says if x is this point."""
        value = replace(self.target.difference, {self.x: point})
        if is_undefined(value) or value.has(S.Infinity, S.NegativeInfinity):
            return TRUE
        return implies(Relation(self.x, ZERO, point), Relation(value, self.target.signs))

    def _by_search(self) -> Proof | None:
        """The search leaves out the ends, which a function without jumps approaches."""
        x, difference = self.x, S(self.target.difference)
        if difference.free_symbols != {x} or not all(map(is_constant, self.ends)):
            return None
        if may_jump(difference, x, self.facts):
            return None
        for gap, signs in ((difference, NEGATIVE), (-difference, POSITIVE)):
            if not signs & self.target.signs and constant_signs(Supremum(gap, x, *self.ends)) == NEGATIVE:
                note = "Ball arithmetic shows that ", balanced(gap, NEGATIVE), " throughout the range of ", x
                return Proof(notes=(note,))
        return None
