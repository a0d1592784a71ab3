"""Which of a manuscript's priors applies to which result."""

import math
import re
from collections.abc import Iterable, Iterator

from symbayes.manuscript.methods.priors import DEFAULT, SOFTWARE_DEFAULTS, USUAL, Prior
from symbayes.manuscript.methods.statements import ROBUSTNESS, Stated
from symbayes.manuscript.sentences import Sentence

_REFERS_BACK = re.compile(r"(?i)\b(?:the|this|that|our|same) (?:informed|informative|elicited)")


class PriorScope:
    """The priors that the text states for one kind of statistic, and where each of them applies."""

    def __init__(self, kind: str, stated: dict[Sentence, Stated]) -> None:
        self.kind, self.stated = kind, stated
        self.by_sentence = {s: own for s in stated if (own := [p for p in stated[s].priors if p.kind == kind])}
        general = [s for s in self.by_sentence if not s.is_result and not ROBUSTNESS.search(s.words)]
        self.general = _distinct(prior for sentence in general for prior in self.by_sentence[sentence])
        self.first_general = general[0].index if general else math.inf
        self.all = _distinct(prior for priors in self.by_sentence.values() for prior in priors)
        self.informed = [prior for prior in self.all if prior.law]
        self.described = {s.index for s, own in self.by_sentence.items() if set(own) - set(SOFTWARE_DEFAULTS)}
        self.unread = [sentence for sentence in stated if self._is_unread(sentence)]

    def _is_unread(self, sentence: Sentence) -> bool:
        stated = self.stated[sentence]
        if self.kind in stated.informed and not self._is_described(sentence):
            return True
        if sentence.is_result:
            return self.kind in stated.unread | stated.vague
        if ROBUSTNESS.search(sentence.words):
            return False
        return self.kind in stated.unread or (self.kind in stated.vague and not self.general)

    def _is_described(self, sentence: Sentence) -> bool:
        """Whether the informed prior that it speaks of was read: here, in the next sentence, or as "the" prior."""
        if self.described & {sentence.index, sentence.index + 1}:
            return True
        return bool(self.informed and _REFERS_BACK.search(sentence.words))

    def _own(self, sentence: Sentence) -> list[Prior]:
        own = self.by_sentence.get(sentence, [])
        if _REFERS_BACK.search(sentence.words) and sentence.index not in self.described:
            return [*self.informed, *own]
        return own

    def governing(self, sentence: Sentence) -> tuple[list[Prior], list[Prior]]:
        """The priors of a result, and the others that the text leaves possible."""
        own = self._own(sentence)
        if own and len(sentence.factors) == 1:
            return own, []
        default = [DEFAULT[self.kind]] if sentence.index < self.first_general else []
        usual = [] if self.general else USUAL[self.kind]
        return _distinct([*own, *self.general, *default]), _distinct([*self.all, *usual, *self._called_r(sentence)])

    def _called_r(self, sentence: Sentence) -> Iterator[Prior]:
        """A bare r beside a t test may be an effect size, or the prior's scale."""
        for match in sentence.statistics if self.kind == "t" else ():
            if match["kind"] == "r" and not match["df"] and re.fullmatch(r"\d?\.\d*[1-9]\d*", match["value"]):
                yield Prior.scaled("t", match["value"])

    def doubts(self, sentence: Sentence) -> Iterator[str]:
        has_own = self._own(sentence) and len(sentence.factors) == 1
        for other in self.unread:
            if other is sentence or (not has_own and self._bears_on(other, sentence)):
                yield f"line {other.line} speaks of a prior that could not be read in full"
                break
        if not has_own and (found := ROBUSTNESS.search(sentence.words)):
            yield f"line {sentence.line} points to a range of priors ('{found[0]}')"

    def _bears_on(self, source: Sentence, sentence: Sentence) -> bool:
        """Another result's prior may run on: through its paragraph, or to the end if none is stated for all."""
        if not source.is_result:
            return True
        return source.index < sentence.index and (source.paragraph == sentence.paragraph or not self.general)


def _distinct(priors: Iterable[Prior]) -> list[Prior]:
    return list(dict.fromkeys(priors))
