"""Verdicts, checked studies, coherence and audits as documents."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Expr, S

from symbayes.algebra.facts import is_constant
from symbayes.algebra.products import size
from symbayes.claims.coherence import Pair
from symbayes.claims.verdict import Verdict
from symbayes.errors import Unsupported
from symbayes.integrate.work import Step
from symbayes.limits import time_limit
from symbayes.model.reader import Reader
from symbayes.numeric.balls import peak_of
from symbayes.numeric.digits import digits
from symbayes.report.document import (
    Block,
    Display,
    Document,
    Heading,
    Inline,
    Strong,
    Table,
    bullets,
    equation,
    joined,
    listed,
    math,
    number,
    say,
)
from symbayes.report.factor import model_blocks, step_blocks
from symbayes.report.formulas import displayed
from symbayes.report.proof import proof_blocks
from symbayes.study.audit import Finding
from symbayes.study.schema import Claim, Contents
from symbayes.symbolic.functions import Expectation, Integral, Supremum, symbol
from symbayes.symbolic.logic import relations
from symbayes.syntax import Node, parse_one

_MEASURES = {"BF": "Bayes factor", "posterior": "Posterior probability", "LR": "Likelihood ratio"}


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


def study_document(contents: Contents, verdicts: Sequence[Verdict], figures: Sequence[Block] = ()) -> Document:
    results = list(zip(contents.claims, verdicts, strict=True))
    blocks: list[Block] = [say(paragraph) for paragraph in re.split(r"\n\s*\n", contents.about) if paragraph.strip()]
    if model := model_blocks(contents.specification):
        blocks += [Heading("Model"), *model]
    if results:
        rows = tuple(
            (str(i), claim.name, badge(verdict.verdict, claim.expect)) for i, (claim, verdict) in enumerate(results, 1)
        )
        blocks += [Heading("Verdicts"), Table(("", "Claim", "Verdict"), rows, wide=1), say(_PROMISE), Heading("Claims")]
    seen: set[Step] = set()
    for i, (claim, verdict) in enumerate(results, 1):
        blocks += [
            Heading(f"{i}. {claim.name}", 2),
            *[say(claim.note)] * bool(claim.note),
            *model_blocks(claim.specification, contents.specification),
        ]
        blocks += [
            Display(math(understood(claim.says))),
            say(Strong("Verdict: "), badge(verdict.verdict, claim.expect), "."),
            *verdict_blocks(verdict, seen=seen),
        ]
    blocks += [Heading("Figures"), *figures] if figures else []
    return Document(contents.title or "Study", blocks, _numbers(results))


_PROMISE = (
    "Each claim is for all values of whatever it leaves free. Proved means that exact arithmetic, ball arithmetic or a "
    "re-checked certificate shows it, and refuted that exact values break it."
)


def _numbers(results: Sequence[tuple[Claim, Verdict]]) -> dict[str, str]:
    """A number that was checked as printed keeps its digits; any other has the value that was computed."""
    numbers: dict[str, str] = {}
    for claim, verdict in results:
        stem = re.sub(r"[^a-z0-9]+", "-", claim.name.lower()).strip("-") or "claim"
        as_printed = {
            verdict.record.as_typed(rounding.node): rounding.number.text
            for rounding in verdict.roundings
            if verdict.verdict == "proved" and rounding.is_true
        }
        for node, value in verdict.sides if verdict.verdict != "undecided" and not verdict.counterexample else ():
            key = next(k for n in range(1, len(numbers) + 2) if (k := stem + f"-{n}" * (n > 1)) not in numbers)
            numbers[key] = as_printed.get(node, value)
    return numbers


def coherence_blocks(pairs: Sequence[Pair], with_proofs: bool) -> list[Block]:
    if not pairs:
        return [say("No named hypothesis lies inside another, so coherence is not at stake.")]
    blocks: list[Block] = []
    for pair in pairs:
        blocks += [Heading(f"{pair.inner} lies inside {pair.outer}", 2), *_for_all_priors(pair, with_proofs)]
        if pair.violated is not None:
            cutoffs: list[Inline] = (
                [
                    "Any cut-off between ",
                    number(pair.cutoffs[0]),
                    " and ",
                    number(pair.cutoffs[1]),
                    f" accepts {pair.inner} and rejects {pair.outer}.",
                ]
                if pair.cutoffs
                else []
            )
            blocks.append(
                say(
                    "At the stated prior the Bayes factors are ",
                    Strong("incoherent", "refuted") if pair.violated else Strong("coherent", "proved"),
                    ". ",
                    *cutoffs,
                )
            )
        if pair.scores:
            blocks.append(
                Table(
                    ("", pair.inner, pair.outer),
                    tuple((_MEASURES[m], *map(number, scores)) for m, scores in pair.scores.items()),
                )
            )
    return blocks


def _for_all_priors(pair: Pair, with_proofs: bool) -> list[Block]:
    larger = f"{pair.inner} the larger Bayes factor"
    if pair.priors == "undecided":
        return [say(Strong("Undecided", "undecided"), f" which priors give {larger}: {pair.reason}.")]
    if pair.priors == "depends":
        cases = [say(Strong(f"{word}: "), math(condition)) for word, condition in pair.conditions.items()]
        return [say(f"Whether all, some or no priors give {larger} depends on the likelihoods:"), bullets(cases)]
    words = {"all": "All priors give", "some": "Some priors, but not all, give", "none": "No prior gives"}[pair.priors]
    blocks: list[Block] = [say(Strong(words), f" {larger}{': ' + pair.reason if pair.reason else ''}.")]
    places = {"A": f"in {pair.inner}", "D": "between the two", "C": f"outside {pair.outer}"}
    spans = joined([[*_span(low, high), f" {places[name]}"] for name, (low, high) in pair.extremes.items()], "; ")
    blocks += [say("The likelihood is ", *spans, ".")] if spans else []
    for violates, prior in pair.witnesses.items():
        masses = joined([[math(mass), f" on {where}"] for where, mass in prior])
        blocks.append(say(f"A prior that {'does' if violates else 'does not'}: ", *masses, "."))
    if pair.proof is not None and with_proofs:
        blocks += [
            say("Write pA, pD, pC for the masses of those three blocks, and fA, fD, fC for their mean likelihoods."),
            *proof_blocks(pair.proof),
        ]
    return blocks


def _span(low: Expr, high: Expr) -> list[Inline]:
    low_shown, high_shown = (
        number(digits(x, {}, 4).value) if is_constant(x) and x.is_finite is not False else math(x) for x in (low, high)
    )
    return [low_shown] if low == high else ["from ", low_shown, " to ", high_shown]


def audit_blocks(findings: Sequence[Finding]) -> list[Block]:
    if not findings:
        return [say("No reported Bayes factor was found.")]
    rows = [
        [
            say(Strong(finding.verdict, finding.verdict), f"  line {finding.line}: {finding.text}"),
            say(
                *(("Computed: ", number(finding.value), ". ") if finding.value else ()),
                f"{finding.diagnosis[0].upper()}{finding.diagnosis[1:]}.",
            ),
        ]
        for finding in findings
    ]
    return [bullets(rows), say(tally([finding.verdict for finding in findings]) + ".")]
