"""What is said of nested pairs of hypotheses."""

from collections.abc import Sequence

from sympy import Expr

from symbayes.algebra.facts import is_constant
from symbayes.claims.coherence import Pair
from symbayes.numeric.digits import digits
from symbayes.report.document import (
    Block,
    Heading,
    Inline,
    Strong,
    Table,
    bullets,
    joined,
    math,
    number,
    say,
)
from symbayes.report.proof import proof_blocks

_MEASURES = {"BF": "Bayes factor", "posterior": "Posterior probability", "LR": "Likelihood ratio"}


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
