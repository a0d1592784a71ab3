"""What a manuscript says about how each of its results was computed."""

import re
from collections import deque
from dataclasses import dataclass
from itertools import groupby, takewhile

from symbayes.manuscript.methods import signs
from symbayes.manuscript.methods.designs import Counts, Designs
from symbayes.manuscript.methods.priors import TEST_OF, USUAL, Prior
from symbayes.manuscript.methods.scope import PriorScope
from symbayes.manuscript.methods.statements import Stated, stated_in
from symbayes.manuscript.notation import Statistic
from symbayes.manuscript.sentences import NAMES_TEST, Sentence

_ONE_SIDED = re.compile(r"one-(?:sided|tailed)|(?<![-\w])directional|half-[cnt]|truncated|folded")
_BEFORE_A_TITLE = re.compile(r"[A-Z]\. \(\d{4}[a-z]?\)\.$")  # in a list of references
_LEAD_IN = 6  # sentences


@dataclass(frozen=True)
class Setup:
    """How one result was computed, as far as the text tells. Any of the `doubts` forbids refuting it."""

    priors: list[Prior]  # as stated, or else the default
    other_priors: list[Prior]  # which the text leaves possible
    contrary_priors: list[Prior]  # usual or stated elsewhere, but not what the text says of this result
    designs: Designs
    is_one_sided: bool  # by its own sentence
    may_be_one_sided: bool
    doubts: list[str]


class Methods:
    """A sentence with a result speaks for that result, and one without speaks for the whole manuscript."""

    def __init__(self, sentences: list[Sentence]) -> None:
        titles = {sentence.index + 1 for sentence in sentences if _BEFORE_A_TITLE.search(sentence.words[-12:])}
        prose = [sentence for sentence in sentences if sentence.index not in titles]
        general = [sentence for sentence in prose if not sentence.is_result]
        stated = {sentence: found for sentence in prose if (found := stated_in(sentence)) != Stated()}
        self.counts = Counts(prose)
        self.lead_ins = {kind: _lead_ins(sentences, kind) for kind in TEST_OF}
        self.priors = {kind: PriorScope(kind, stated) for kind in TEST_OF}
        self.doubts = {
            kind: list(signs.general_doubts(kind, general, bool(self.priors[kind].general))) for kind in TEST_OF
        }
        self.welch = list(signs.welch_doubts(general))
        self.may_be_one_sided = bool(_ONE_SIDED.search(" ".join(sentence.words for sentence in general).lower()))

    def setup(self, sentence: Sentence, statistic: Statistic) -> Setup:
        kind, designs = statistic.kind, self.counts.designs(statistic, sentence)
        scope = self.priors[kind]
        priors, other_priors = scope.governing(sentence)
        doubts = [*scope.doubts(sentence), *signs.own_doubts(kind, sentence, self.lead_ins[kind][sentence])]
        doubts += self.doubts[kind] if designs.is_one_sample else self.doubts[kind] + self.welch
        is_one_sided = bool(_ONE_SIDED.search(sentence.words.lower()))
        return Setup(
            priors=priors,
            other_priors=other_priors,
            contrary_priors=[*scope.all, *USUAL[kind]],
            designs=designs,
            is_one_sided=is_one_sided,
            may_be_one_sided=is_one_sided or self.may_be_one_sided,
            doubts=doubts,
        )


def _lead_ins(sentences: list[Sentence], kind: str) -> dict[Sentence, list[Sentence]]:
    """What introduces each Bayes factor: its paragraph's prose so far, and a heading or caption just above it."""
    found = {}
    prose: deque[Sentence] = deque(maxlen=_LEAD_IN)
    for _, group in groupby(sentences, key=lambda sentence: sentence.paragraph):
        paragraph = list(group)
        for sentence in paragraph:
            if NAMES_TEST[kind].search(sentence.words):  # the text turns to this test
                prose.clear()
            if sentence.factors:
                found[sentence] = list(prose)
            if not sentence.is_result:
                prose.append(sentence)
        closing = set(takewhile(lambda sentence: not sentence.is_result, reversed(paragraph)))
        prose = deque((sentence for sentence in prose if sentence in closing), _LEAD_IN)
    return found
