"""Inequalities that tangent bounds cannot settle, through derivatives, limits and ball arithmetic."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy
from sympy import Expr, S, log

from symbayes.algebra.calculus import DERIVATIVES, end_value, slope
from symbayes.algebra.facts import Facts, in_between, is_constant
from symbayes.algebra.prover import Proof, impossible
from symbayes.algebra.solve import bounds, solved
from symbayes.algebra.witness import Point, Witnesses
from symbayes.errors import Unsupported
from symbayes.limits import time_limit
from symbayes.numeric.digits import constant_signs
from symbayes.symbolic.functions import Phi, Special, Supremum, betainc, indicator, tcdf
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
    disjuncts,
    implies,
    involves,
    mapped,
    relations,
    symbols_of,
    times,
    within,
)
from symbayes.symbolic.values import replace, replaced

_ENTIRE = (sympy.exp, Phi, tcdf, sympy.erf, sympy.erfc, sympy.atan, sympy.sin, sympy.cos)
_ANCHORS = (S.Zero, S.One, S.Half)  # where inequalities are usually tight


def impossible_by_calculus(
    propositions: Sequence[Proposition], facts: Facts, relied: list[str], depth: int = 3
) -> Proof | Point | None:
    """Like `impossible`, but where that fails, it tries again with what derivatives show about one relation."""
    parts = conjuncts(facts.settle(all_of(propositions)))
    special = any(
        S(r.difference).has(Special, sympy.exp, log, sympy.gamma) and symbols_of(r) for p in parts for r in relations(p)
    )
    separate = (
        special and len(parts) == 1 and 1 < len(disjuncts(parts[0])) <= 8
    )  # each part of a claim has its own facts
    if not separate and (
        (outcome := impossible(propositions, facts, rounds=60 if depth == 3 else 6)) is not None or not depth
    ):
        return outcome
    if options := disjuncts(parts[0]) if separate else _cases(parts, facts):
        steps = []
        for case in options:
            known = facts.given(case, *(p for p in parts if isinstance(p, Relation) and _is_plain(p)))
            pinned = {x: S(k) for x in symbols_of(case) for k in (0, 1) if known.zero(x - k)}
            rest = [
                mapped(replaced(p, pinned), known.resolve)
                for p in parts
                if not _is_plain(p) and case not in disjuncts(p)
            ]
            plain = [p for p in parts if _is_plain(p) and case not in disjuncts(p)]
            outcome = impossible_by_calculus(
                [*rest, *plain, case], facts.given(*filter(_is_plain, conjuncts(case))), relied, depth
            )
            if isinstance(outcome, dict):  # it must name every unknown, and not only those of this case
                return Witnesses(all_of([*propositions, *facts.holding]), facts).confirmed(outcome) or impossible(
                    propositions, facts
                )
            if outcome is None:
                return impossible(propositions, facts) if separate else None
            steps.append((case.negated(), outcome))
        return Proof(notes=(("The claim fails only if one of the following does",),), steps=tuple(steps))
    for target in (p for p in parts if isinstance(p, Relation) and not S(p.difference).is_rational_function()):
        known = facts.given(*(p for p in parts if p is not target))
        for x in sorted(symbols_of(target), key=str)[:3]:
            with suppress(Unsupported), time_limit(12):
                if proof := _along(target, x, known, relied, depth):
                    return proof
    return None


def _is_plain(proposition: Proposition) -> bool:
    return not involves(proposition, sympy.Function, sympy.Min, sympy.Max)


def _cases(parts: Sequence[Proposition], facts: Facts) -> Sequence[Proposition]:
    """The sides of a kink inside a function, or else the alternatives of a short disjunction."""
    rough = (
        node
        for p in parts
        for r in relations(p)
        for node in S(r.difference).atoms(sympy.Abs, sympy.Min, sympy.Max, indicator)
    )
    for node in sorted(rough, key=sympy.default_sort_key):
        edge = (
            Relation(node.args[0] - node.args[1], POSITIVE)
            if isinstance(node, sympy.Min | sympy.Max)
            else Relation(node.args[0], int(node.args[1]) if node.args[1:] else POSITIVE)
        )
        if _is_plain(edge) and facts.settle(edge) == edge and not {edge, edge.negated()} & set(facts.holding):
            return [edge, edge.negated()]
    return next((p.parts for p in parts if isinstance(p, Junction) and len(p.parts) <= 4), ())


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
            turn = solved(slope(form, x, inside), x, inside)
            inner = [*(turn or ())[:1], *(a for a in _ANCHORS if others.zero(replace(form, {x: a})))]
            for anchor in [*(a for a in inner if others.positive(a - low, high - a)), low, high]:
                if steps := _from_anchor(form, x, anchor, (low, high), others, relied, depth):
                    link = all_of(
                        implies(Relation(form, s), Relation(target.difference, s)) for s in (NEGATIVE, ZERO, POSITIVE)
                    )
                    ends = [_at_end(target, x, end) for end in {low, high, anchor} if not end.is_infinite]
                    proof = impossible(
                        [
                            target,
                            implies(all_of(in_between(x, low, high)), link),
                            *ends,
                            *(lemma for lemma, _ in steps),
                        ],
                        facts,
                        rounds=0,
                    )
                    if isinstance(proof, Proof):
                        relied.append(DERIVATIVES)
                        return Proof(proof.encoding, proof.certificate, proof.notes, tuple(steps))
        if (
            form.free_symbols == {x}
            and is_constant(low)
            and is_constant(high)
            and target.signs != NONZERO
            and form == target.difference
        ):
            for side in (1, -1):
                if (
                    not times(target.signs, POSITIVE if side > 0 else NEGATIVE) & NEGATIVE
                    and constant_signs(Supremum(side * form, x, low, high)) == NEGATIVE
                ):
                    return Proof(
                        notes=(
                            (
                                "Ball arithmetic shows that ",
                                balanced(side * form, NEGATIVE),
                                " throughout the range of ",
                                x,
                            ),
                        )
                    )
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
    for node in (node for node in expr.atoms(sympy.Pow, sympy.Function) if node.has(x)):
        if node.is_Pow:
            regular = facts.positive(node.base) or (
                node.exp.is_Integer and (node.exp > 0 or within(facts.sign(node.base), NONZERO))
            )
        else:
            last = node.args[-1]
            regular = isinstance(node, _ENTIRE) or facts.positive(last, 1 - last if isinstance(node, betainc) else 1)
        if not regular:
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
                steps.append(
                    (implies(where, Relation(form, times(signs, POSITIVE if side > 0 else NEGATIVE), value)), proof)
                )
                break
    return steps
