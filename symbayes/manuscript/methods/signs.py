"""Words that show a result to come from another analysis than a plain t test or Pearson correlation."""

import re
from collections.abc import Iterable, Iterator

from symbayes.manuscript.methods.priors import TEST_OF
from symbayes.manuscript.sentences import NAMES_TEST, Sentence


class _Sign:
    def __init__(self, shows: str, pattern: str, kinds: Iterable[str] = TEST_OF) -> None:
        self.shows, self.kinds, self.pattern = shows, set(kinds), re.compile(pattern, re.VERBOSE | re.IGNORECASE)

    def doubts(self, sentences: Iterable[Sentence], kind: str) -> Iterator[str]:
        for sentence in sentences if kind in self.kinds else ():
            if found := self.pattern.search(sentence.words):
                yield f"line {sentence.line} points to {self.shows} ('{found[0]}')"


_MODEL = _Sign(
    "a larger model",
    r"""regress\w+ | mixed[-\ ](?:\w+\ )?model | multilevel | ANCOVA | covariate | (?:controll|adjust)(?:ed|ing)\ for
    | (?<!in\ )(?<!by\ )\bcontrasts?\b | post[-\ ]hoc | marginal\ means | simple\ effect | intercept | \bslope
    | predictor | (?<![\w'])(?:[bβ]|beta|estimate)\ ?= | \bpartial\b(?!\ (?:η|eta))""",
)
_RANK_TEST = _Sign("a rank or robust test", r"Wilcoxon | Mann-Whitney | Yuen | trimmed\ mean", "t")
_RANK_CORRELATION = _Sign("another kind of correlation", r"Spearman(?!-Brown) | Kendall | \brank\b | rmcorr", "r")
_WELCH = _Sign("Welch's test", r"Welch | unequal\ variances | Satterthwaite", "t")
_OTHER_FACTOR = _Sign(
    "another kind of Bayes factor",
    r"""\bBIC\b | brms | \bbain\b | BFpack | Sellke | (?:fractional|minimum|replication|meta-analytic)\ Bayes
    | Bayes\ factor\ bound | Dienes\S*\ (?:\S+\ ){0,3}calculator
    | equivalence\ (?:test|interval|region|margin|bound|Bayes) | inferiority | interval[-\ ]null
    | null[-\ ]?(?:interval|region) | \bROPE\b""",
)
_LOGARITHM = _Sign("logarithms", r"logarithms?\b | \blog[-\ ](?:scale|units|transformed\ B) | natural\ log")
_DIENES = _Sign("another prior", "Dienes")  # who is also cited for his labels, beside a stated prior


def general_doubts(kind: str, general: list[Sentence], states_a_prior: bool) -> Iterator[str]:
    """Signs that bear on every result of one kind."""
    on_bayes = [sentence for sentence in general if "Bayes" in sentence.words or "BF" in sentence.words]
    for sign in (_OTHER_FACTOR, _LOGARITHM, *(() if states_a_prior else (_DIENES,))):
        yield from sign.doubts((sentence for sentence in on_bayes if kind in sentence.subjects), kind)
    yield from _RANK_CORRELATION.doubts((sentence for sentence in general if "orrelation" in sentence.words), kind)
    if on_bayes and not any(NAMES_TEST[kind].search(sentence.words) for sentence in general):
        yield from _MODEL.doubts(on_bayes, kind)


def welch_doubts(general: list[Sentence]) -> Iterator[str]:
    """Its degrees of freedom may have been rounded, so this bears on every test of two groups."""
    return _WELCH.doubts((s for s in general if "Welch" in s.words or "variances" in s.words), "t")


def own_doubts(kind: str, sentence: Sentence, lead_in: list[Sentence]) -> Iterator[str]:
    """Signs in a result's sentence, or in what introduces it."""
    for sign in (_MODEL, _RANK_TEST, _RANK_CORRELATION, _WELCH, _OTHER_FACTOR):
        yield from sign.doubts([sentence, *lead_in], kind)
    yield from _LOGARITHM.doubts([sentence], kind)
