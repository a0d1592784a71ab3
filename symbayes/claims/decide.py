"""From a claim to its verdict."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace as changed

import sympy
from sympy import Expr, S

from symbayes.algebra.analytic import impossible_by_calculus
from symbayes.algebra.facts import Facts, is_constant
from symbayes.algebra.prover import Proof, constants_settled, example, impossible
from symbayes.algebra.solve import bounds
from symbayes.algebra.witness import Point, Witnesses
from symbayes.claims.classes import realised, relaxed
from symbayes.claims.scope import Scope
from symbayes.claims.statement import Statement
from symbayes.claims.verdict import Verdict
from symbayes.errors import OutOfTime, SymbayesError, Undefined, Unsupported
from symbayes.limits import DEFAULT_SECONDS, time_limit
from symbayes.model.specification import Setting, Specification, at_values
from symbayes.model.values import printed
from symbayes.numeric.digits import digits
from symbayes.symbolic.functions import Expectation, Reduction, Sample, Supremum, symbol
from symbayes.symbolic.logic import (
    FALSE,
    TRUE,
    Proposition,
    Relation,
    all_of,
    compare,
    conjuncts,
    connected,
    involves,
    mapped,
    symbols_of,
    unknowns_of,
)
from symbayes.symbolic.text import shown, text
from symbayes.symbolic.values import Values, replace
from symbayes.syntax import Node

_MOST_CASES = 150  # values of an integer that are tried one by one


def decide(specification: Specification, claim: Node, seconds: float = DEFAULT_SECONDS) -> Verdict:
    """The verdict for all values of whatever is free. Bad input raises InputError."""
    try:
        with time_limit(seconds):
            setting = Setting(specification, [claim])
            return _decide(setting, claim, setting.assignment.exact)
    except Unsupported as error:
        return Verdict("undecided", claim, reason=str(error))


def _decide(setting: Setting, claim: Node, values: Values) -> Verdict:
    statement = Statement(setting, claim, values)
    scope = statement.scope
    verdict = Verdict("undecided", claim, roundings=statement.roundings, record=scope.record)
    verdict.excluded = [p.negated() for p in scope.domain]
    _insist_on_a_case(scope, claim, certain=False)
    outcome: Proof | Point | None = _refutation(statement, rounds=3)
    if outcome is None and statement.has_monotonicity:
        with suppress(Unsupported):
            sufficient = Statement(setting, claim, values, by_slope=True)
            if isinstance(found := _attack(sufficient), Proof):
                outcome, verdict.record = found, sufficient.scope.record
    if outcome is None:
        outcome = _attack(statement)
    if outcome is None:
        outcome = _refutation(statement, rounds=40)
    if outcome is None and (by_cases := _case_by_case(statement, setting, claim, values)) is not None:
        return by_cases
    if isinstance(outcome, Proof):
        _insist_on_a_case(scope, claim, certain=True)
        verdict.verdict, verdict.proof = "proved", outcome
    elif outcome is not None:
        verdict.verdict = "refuted"
        verdict.counterexample = {
            text(unknown): value for unknown, value in sorted(outcome.items(), key=lambda item: text(item[0]))
        }
    else:
        verdict.reason = (
            "neither a certificate nor a counterexample was found"
            if unknowns_of(statement.claim)
            else ("the two sides could be neither told apart nor shown to be equal in certified arithmetic")
        )
    verdict.sides = list(_compared(statement, outcome if isinstance(outcome, dict) else {}))
    verdict.value = (
        next((value for _, value in verdict.sides), None)
        if not verdict.counterexample and claim.text != "coherent"
        else None
    )
    return verdict


def _relevant(statement: Statement) -> tuple[Proposition, Facts]:
    """The negation of the claim, and the facts that bear on it."""
    scope = statement.scope
    unknowns = unknowns_of(all_of([statement.claim, *scope.domain])) | {
        s for _, cases in statement.sides for _, value in cases for s in value.free_symbols
    }
    return statement.claim.negated(), Facts(connected(scope.facts.holding, unknowns), scope.facts.integers)


def _has(statement: Statement, *kinds: type) -> bool:
    negation, facts = _relevant(statement)
    return involves(all_of([negation, *facts.holding]), *kinds)


def _attack(statement: Statement) -> Proof | Point | None:
    (negation, facts), scope = _relevant(statement), statement.scope
    negation = all_of([negation, *scope.lemmas])
    if not _has(statement, Expectation):
        return impossible_by_calculus([negation], facts, scope.record.relied)
    loose, notes = relaxed(all_of([negation, *facts.holding]), facts, scope)
    parts = conjuncts(constants_settled(loose))
    proof = impossible(
        parts,
        Facts([p for p in parts if isinstance(p, Relation) and S(p.difference).is_Atom], facts.integers),
        rounds=0,
    )
    return changed(proof, notes=(*notes, *proof.notes)) if isinstance(proof, Proof) else None


def _instances(proposition: Proposition, facts: Facts, scope: Scope) -> Iterator[tuple[Proposition, Facts]]:
    """Finite versions of the proposition: with short lists for its samples, and a few points for its unknown priors."""
    whole = all_of([proposition, *facts.holding])
    samples = sorted((s for s in symbols_of(whole) if isinstance(s, Sample)), key=str)
    if not involves(whole, Reduction):
        samples = []
    for length in (2, 1, 3) if samples else (0,):
        values = {x.name: tuple(symbol(f"{x.name}_{i + 1}") for i in range(length)) for x in samples}
        sizes = [
            compare(n, "=", length)
            for x, n in scope.setting.likelihood.lengths.items()
            if x in samples and n.free_symbols
        ]
        integers = facts.integers | {entry for x in samples if x in facts.integers for entry in values[x.name]}
        listed = all_of(
            [*(at_values(p, values) for p in conjuncts(whole)), *(at_values(p, scope.values) for p in sizes)]
        )
        unknown_prior = involves(listed, Expectation)
        for instance in realised(listed, Facts(conjuncts(listed), integers), scope) if unknown_prior else [listed]:
            yield (
                instance,
                Facts(
                    [p for p in conjuncts(instance) if isinstance(p, Relation) and S(p.difference).is_Atom], integers
                ),
            )


def _refutation(statement: Statement, rounds: int) -> Point | None:
    if not _has(statement, Expectation, Reduction):
        return None
    for instance, facts in _instances(*_relevant(statement), statement.scope):
        with suppress(OutOfTime), time_limit(1 + rounds / 8):
            found = (
                impossible([instance], facts, rounds)
                if rounds > 3
                else Witnesses(constants_settled(instance), facts).search(rounds)
            )
            if isinstance(found, dict):
                return found
    return None


def _insist_on_a_case(scope: Scope, claim: Node, certain: bool) -> None:
    """A claim about nothing is an error. To be `certain` of a proof, we need values that it is about."""
    premises, facts = all_of(scope.premises), Facts((), scope.facts.integers)
    if constants_settled(premises) == FALSE:
        raise Undefined(_CONTRADICTORY)
    if not certain:
        return
    for group in _independent([*scope.premises, *scope.domain]):
        for instance, known in _instances(all_of(group), facts, scope):
            if isinstance(example(known, instance), dict):
                break
        else:
            if not isinstance(impossible(group, facts, rounds=0), Proof):
                raise Unsupported("it holds wherever the assumptions do, but no values were found that satisfy them")
            if isinstance(impossible([p for p in group if p in scope.premises], facts, rounds=0), Proof):
                raise Undefined(_CONTRADICTORY)
            raise Undefined(str(claim.error("the claim is defined nowhere that the assumptions allow")))


_CONTRADICTORY = "nothing satisfies the assumptions, together with the ranges that the model implies"


def _independent(propositions: list[Proposition]) -> Iterator[list[Proposition]]:
    while propositions:
        group = connected(propositions, unknowns_of(propositions[0]))
        yield group
        taken = set(group)
        propositions = [p for p in propositions if p not in taken]


def _case_by_case(statement: Statement, setting: Setting, claim: Node, values: Values) -> Verdict | None:
    """An integer with a short range is given each of its values in turn."""
    facts = statement.scope.facts
    for x in sorted(facts.integers & symbols_of(statement.claim), key=str):
        lower, upper, _ = bounds(
            [p for p in facts.holding if isinstance(p, Relation) and symbols_of(p) == {x}], x, facts
        )
        if not lower or not upper or min(upper) - max(lower) > _MOST_CASES or x.name not in _names(setting, claim):
            continue
        steps = []
        for k in range(sympy.ceiling(max(lower)), sympy.floor(min(upper)) + 1):
            given = {
                name: value if isinstance(value, tuple) else replace(value, {x: S(k)}) for name, value in values.items()
            }
            with suppress(Undefined):  # the model or the claim rules this value out
                verdict = _decide(setting, claim, {**given, x.name: S(k)})
                if verdict.proof is None:
                    verdict.counterexample |= {x.name: S(k)} if verdict.verdict == "refuted" else {}
                    verdict.value = None
                    return verdict
                steps.append((compare(x, "=", k), verdict.proof))
                statement.scope.record.relied += verdict.record.relied
        if steps:
            proof = Proof(notes=(("Each value of ", x, " is taken in turn"),), steps=tuple(steps))
            return Verdict("proved", claim, proof, record=statement.scope.record)
    return None


def _names(setting: Setting, claim: Node) -> set[str]:
    """The names that the user wrote and did not bind."""
    tree = setting.reader.expanded(claim)
    binding = {
        name
        for node in tree.walk()
        if node.text in ("sup", "inf", "limit", "increasing", "decreasing")
        for child in node.children[1:]
        for name in child.names()
    }
    return (tree.names() | {x.name for x in setting.likelihood.symbols | setting.likelihood.laws.keys()}) - binding


def _compared(statement: Statement, point: Point) -> Iterator[tuple[Node, str]]:
    """The values of the claim's sides that are not plain numbers already."""
    centre = {x: digits.value for x, digits in statement.rounded.items()}
    count = max([10, *(len(rounding.number.text) + 2 for rounding in statement.roundings)])
    for node, cases in dict(statement.sides[:6]).items():
        if (
            printed(node)
            or not (node.names() - {"oo"} or any(part.kind in ("call", "power") for part in node.walk()))
            or (point and node.kind == "name")
        ):
            continue
        for guard, value in cases:
            value = _at(value, centre | point)
            if is_constant(value) and constants_settled(mapped(guard, lambda side: _at(side, centre | point))) == TRUE:
                with suppress(SymbayesError), time_limit(5):
                    short = value.is_infinite or (
                        value.is_Rational and (value * 10**count).is_Integer and abs(value) < 10**count
                    )
                    yield (
                        statement.scope.record.as_typed(node),
                        shown(value, decimal=True)
                        if short
                        else digits(value, {}, 8 if value.has(Supremum) else count).value,
                    )


def _at(expr: Expr, point: Point) -> Expr:
    return replace(replace(expr, point), point)
