"""A checked study as a document."""

import re
from collections.abc import Sequence

from symbayes.claims.verdict import Verdict
from symbayes.integrate.work import Step
from symbayes.report.document import (
    Block,
    Display,
    Document,
    Heading,
    Strong,
    Table,
    math,
    say,
)
from symbayes.report.factor import model_blocks
from symbayes.report.verdicts import badge, understood, verdict_blocks
from symbayes.study.schema import Claim, Contents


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
