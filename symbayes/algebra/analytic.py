"""Inequalities that tangent bounds cannot settle, through derivatives, limits and ball arithmetic."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy
from sympy import Expr, S, log

from symbayes.algebra.calculus import DERIVATIVES, end_value, slope
from symbayes.algebra.facts import Facts, is_constant
from symbayes.algebra.prover import Proof, impossible
from symbayes.algebra.solve import bounds
from symbayes.algebra.witness import Point
from symbayes.errors import Unsupported
from symbayes.limits import time_limit
from symbayes.numeric.digits import constant_signs
from symbayes.symbolic.functions import Supremum
from symbayes.symbolic.layout import balanced
from symbayes.symbolic.logic import (
    NEGATIVE,
    NONZERO,
    POSITIVE,
    TRUE,
    ZERO,
    Junction,
    Proposition,
    Relation,
    all_of,
    conjuncts,
    implies,
    symbols_of,
    times,
    within,
)
from symbayes.symbolic.text import text
from symbayes.symbolic.values import replace

_ANCHORS = (S.Zero, S.One, S.Half)  # where inequalities are usually tight


def impossible_by_calculus(propositions: Sequence[Proposition], facts: Facts, relied: list[str], depth: int = 3) -> Proof | Point | None:
    """Like `impossible`, but where that fails, it tries again with what derivatives show about one relation."""
    outcome = impossible(propositions, facts, rounds=60 if depth == 3 else 2)
    if outcome is not None or not depth:
        return outcome
    parts = conjuncts(facts.settle(all_of(propositions)))
    for choice in (p for p in parts if isinstance(p, Junction) and len(p.parts) <= 4):
        cases = [impossible_by_calculus([*(p for p in parts if p is not choice), part], facts, relied, depth) for part in choice.parts]
        proofs = [case for case in cases if isinstance(case, Proof)]
        if len(proofs) == len(cases):
            return Proof(steps=tuple((part.negated(), proof) for part, proof in zip(choice.parts, proofs, strict=True)))
        return next((case for case in cases if isinstance(case, dict)), None)
    for target in (p for p in parts if isinstance(p, Relation) and not S(p.difference).is_rational_function()):
        known = facts.given(*(p for p in parts if p is not target))
        for x in sorted(symbols_of(target), key=str)[:3]:
            with suppress(Unsupported), time_limit(12):
                if proof := _along(target, x, known, relied, depth):
                    return proof
    return None


def _along(target: Relation, x: Expr, facts: Facts, relied: list[str], depth: int) -> Proof | None:
    lower, upper, _ = bounds([p for p in facts.holding if isinstance(p, Relation) and x in symbols_of(p)], x, facts)
    low = (facts.unbeaten(lower, 1) or [-S.Infinity])[0]
    high = (facts.unbeaten(upper, -1) or [S.Infinity])[0]
    # The argument runs along the whole interval, so other facts about x must not be used on the way.
    others = Facts([p for p in facts.holding if x not in symbols_of(p)], facts.integers - {x})
    inside = others.between(x, low, high)
    for form in _forms(target, inside):
        if not is_smooth(form, x, inside):
            continue
        with suppress(Unsupported):
            for anchor in [low, high, *(a for a in _ANCHORS if others.positive(a - low, high - a) and others.zero(replace(form, {x: a})))]:
                if steps := _from_anchor(form, x, anchor, (low, high), others, relied, depth):
                    link = all_of(implies(Relation(form, s), Relation(target.difference, s)) for s in (NEGATIVE, ZERO, POSITIVE))
                    ends = [_at_end(target, x, end) for end in {low, high, anchor} if not end.is_infinite]
                    proof = impossible([target, implies(all_of([Relation(x, POSITIVE, low)] * (not low.is_infinite) + [Relation(high, POSITIVE, x)] * (not high.is_infinite)), link), *ends, *(lemma for lemma, _ in steps)], facts, rounds=0)
                    if isinstance(proof, Proof):
                        relied.append(DERIVATIVES)
                        return Proof(proof.encoding, proof.certificate, proof.notes, tuple(steps))
        if form.free_symbols == {x} and is_constant(low) and is_constant(high) and target.signs != NONZERO and form == target.difference:
            for side in (1, -1):
                if not times(target.signs, POSITIVE if side > 0 else NEGATIVE) & NEGATIVE and constant_signs(Supremum(side * form, x, low, high)) == NEGATIVE:
                    return Proof(notes=(f"ball arithmetic shows that {text(balanced(side * form, NEGATIVE))} throughout the range of {x}",))
    return None


def _at_end(target: Relation, x: Expr, end: Expr) -> Proposition:
    value = replace(target.difference, {x: end})
    if value.has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity):
        return TRUE
    return implies(Relation(x, ZERO, end), Relation(value, target.signs))


def _forms(target: Relation, facts: Facts) -> Iterator[Expr]:
    """Expressions with the sign of the relation's difference."""
    difference = facts.resolve(S(target.difference))
    sides = balanced(difference, POSITIVE)
    yield difference
    if facts.positive(sides.left, sides.right):
        yield (log(sides.left) - log(sides.right)) * (1 if sides.signs == POSITIVE else -1)


def is_smooth(expr: Expr, x: Expr, facts: Facts) -> bool:
    """Whether nothing in `expr` has a pole or a branch point inside the interval."""
    for node in expr.atoms(sympy.Pow, sympy.Function):
        if node.has(x) and node.is_Pow and not (node.exp.is_Integer and (node.exp > 0 or within(facts.sign(node.base), NONZERO))):
            if not facts.positive(node.base):
                return False
        elif node.has(x) and node.is_Function and node.func.__name__ not in ("exp", "Phi", "tcdf", "erf", "erfc", "atan", "sin", "cos"):
            if not facts.positive(node.args[-1]) or (node.func.__name__ == "betainc" and not facts.positive(1 - node.args[-1])):
                return False
    return True


def _from_anchor(
    form: Expr, x: Expr, anchor: Expr, ends: tuple[Expr, Expr], facts: Facts, relied: list[str], depth: int
) -> list[tuple[Proposition, Proof]]:
    """On each side of the anchor where the derivative keeps one sign, the function stays above or below its value there."""
    steps = []
    for side, (start, stop) in ((1, (anchor, ends[1])), (-1, (ends[0], anchor))):
        if start == stop:
            continue
        inside = facts.between(x, start, stop)
        value, change = end_value(form, x, anchor, side, inside, relied), slope(form, x, inside)
        for signs in (ZERO, POSITIVE, NEGATIVE) if not value.is_infinite else ():
            proof = impossible_by_calculus([Relation(change, signs).negated()], inside, relied, depth - 1)
            if isinstance(proof, Proof):
                where = all_of(p for p in inside.holding if p not in facts.holding)
                steps.append((implies(where, Relation(form, times(signs, POSITIVE if side > 0 else NEGATIVE), value)), proof))
                break
    return steps
