"""What is said of a claim's verdict."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Expr, S

from symbayes.algebra.facts import is_constant
from symbayes.algebra.products import size
from symbayes.claims.verdict import Verdict
from symbayes.errors import Unsupported
from symbayes.integrate.work import Step
from symbayes.limits import time_limit
from symbayes.model.reader import Reader
from symbayes.numeric.balls import peak_of
from symbayes.report.document import (
    Block,
    Inline,
    Strong,
    equation,
    listed,
    math,
    number,
    say,
)
from symbayes.report.factor import step_blocks
from symbayes.report.formulas import displayed
from symbayes.report.proof import proof_blocks
from symbayes.symbolic.functions import Expectation, Integral, Supremum, symbol
from symbayes.symbolic.logic import relations
from symbayes.syntax import Node, parse_one


def understood(claim: Node) -> Node:
    """The claim with any LaTeX in it as it was read."""
    if claim.kind == "call" and claim.text == "latex":
        return Reader().expanded(claim)
    return replace(claim, children=tuple(map(understood, claim.children)))


def outcome_blocks(verdict: Verdict) -> list[Block]:
    """What a reader needs beside the bare verdict."""
    blocks: list[Block] = []
    if (read := understood(verdict.claim)) != verdict.claim:
        blocks.append(say("The LaTeX was read as ", math(read), "."))
    if verdict.counterexample:
        values = [equation(_unknown(name), value) for name, value in verdict.counterexample.items()]
        blocks.append(say("It fails at ", *listed(values), "."))
    values = [equation(understood(node), number(value)) for node, value in verdict.sides]
    if values:
        blocks.append(say("There, " if verdict.counterexample else "Here ", *listed(values, ", "), "."))
    if verdict.diagnosis:
        blocks.append(say("The right value is ", number(verdict.value or ""), f". Diagnosis: {verdict.diagnosis}."))
    if verdict.reason:
        blocks.append(say(f"Reason: {verdict.reason}."))
    for x, place, value in list(dict.fromkeys(verdict.record.attained))[:4]:
        if place is None and isinstance(value, Supremum) and is_constant(value) and verdict.verdict != "undecided":
            with suppress(Unsupported), time_limit(20):
                near = number(f"{float(peak_of(value, 84).place):.4g}")
                blocks.append(say("The search found its best value ", *_where(x, near, "near"), "."))
        elif place is not None:
            blocks.append(say("A bound is reached or approached ", *_where(x, place, "at"), "."))
    if verdict.verdict == "proved" and any(
        S(r.difference).has(Expectation) for p in verdict.excluded for r in relations(p)
    ):
        blocks.append(say("It says nothing of priors under which one of its quantities is undefined."))
    elif verdict.excluded and verdict.verdict == "proved":
        blocks.append(
            say("It is undefined, and so says nothing, where ", *listed(verdict.excluded, "; or where ", 6), ".")
        )
    if verdict.relied_upon and verdict.verdict != "undecided":
        blocks.append(say(f"Relied upon, and not re-checked: {'; '.join(verdict.relied_upon)}."))
    return blocks


def _unknown(name: str) -> object:
    return symbol(name) if name.startswith("P(") or "(" not in name else parse_one(name)


def _where(x: Expr, place: object, word: str) -> list[Inline]:
    if x.name.startswith("reach_"):
        return ["by the class's extreme prior that reaches ", math(place), " from its centre"]
    return [f"{word} ", equation(x, place)]


def verdict_blocks(verdict: Verdict, with_steps: bool = True, seen: set[Step] | None = None) -> list[Block]:
    """Integrals that have been `seen` earlier in the document are not shown again."""
    blocks: list[Block] = []
    for node, cases in list(verdict.record.quantities.items())[:8] if with_steps else ():
        finite = [value for _, value in cases if not value.is_infinite]
        if (
            len(finite) == 1
            and size(finite[0]) < 160
            and (not is_constant(finite[0]) or len(math(finite[0]).text) < 90)
            and not finite[0].has(Supremum, Expectation)
        ):
            blocks += displayed(verdict.record.as_typed(node), finite[0])
    seen = set() if seen is None else seen
    rules = [
        step for step in dict.fromkeys(verdict.record.steps) if isinstance(step.left, Integral) and step not in seen
    ][:4]
    blocks += step_blocks(rules) if with_steps else []
    seen.update(rules)
    blocks += outcome_blocks(verdict)
    if verdict.proof is not None and with_steps:
        blocks += proof_blocks(verdict.proof)
    return blocks


def badge(verdict: str, expect: str = "proved") -> Strong:
    return Strong(
        verdict
        + (
            ", as expected"
            if verdict == expect == "refuted"
            else f", but {expect} was expected"
            if expect != "proved" and verdict == "proved"
            else ""
        ),
        verdict,
    )


def tally(verdicts: Sequence[str]) -> str:
    counts = Counter(verdicts)
    return (
        ", ".join(f"{counts[word]} {word}" for word in ("proved", "refuted", "undecided") if counts[word])
        or "no claims"
    )
