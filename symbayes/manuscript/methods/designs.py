"""The sample sizes behind a statistic: those that the text states, and those that its degrees of freedom allow."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

from symbayes.errors import Unsupported
from symbayes.manuscript.notation import Statistic
from symbayes.manuscript.sentences import Sentence

Design = tuple[int, ...]  # n for one sample or pairs, or n1 and n2

_WHOLE = r"(?<![\w.,])(?:\d{1,3}(?:,\d{3})+|\d{1,7})(?![\w%]|[.,]\d)"
_COUNT = re.compile(
    rf"""\b[nN]\ ?\w{{0,12}}\ ?=\ ?{_WHOLE} | groups\ of\ {_WHOLE}\ and\ {_WHOLE}
    | {_WHOLE} (?:\ (?:and|vs\.?|versus)\ {_WHOLE})?
      (?= \ (?:[a-zA-Z-]+\ ){{0,2}} (?:participant|patient|control|subject|student|undergraduate|child|infant
            |adult|adolescent|volunteer|people|individual|case|respondent|mice|rats|animal|wom[ae]n|men\b|(?:fe)?male)
        | \ (?:were\ )?(?:randomly\ )?(?:assigned|allocated|randomi[sz]ed)
        | \ (?:received|in\ the|to\ (?:the|placebo)) )""",
    re.VERBOSE,
)
_BY_SEX = re.compile(r"\b(?:wom[ae]n|men|(?:fe)?males?|girls|boys)\b")
_ONE_SAMPLE = re.compile(r"(?i)(?<![-\w])(?:paired|dependent)[- ](?:samples?|t\b|comparison)|one-sample|\bdz\b")
_TWO_SAMPLES = re.compile(r"(?i)independent[- ](?:samples?|groups?|t\b)|unpaired|two-sample")
_NEIGHBOURS = 5  # counts that stand this close in a paragraph may be two groups of one study


@dataclass(frozen=True)
class Designs:
    """`unknown_split` is the size of two groups together, if the text leaves open how it was divided."""

    stated: list[Design]  # or else the most usual
    possible: list[Design] = field(default_factory=list)
    contrary: list[Design] = field(default_factory=list)  # usual, but not what the text says
    unknown_split: int | None = None

    @property
    def is_one_sample(self) -> bool:
        return all(len(design) == 1 for design in self.stated)


class Counts:
    """The numbers of participants that a manuscript gives."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.all: set[int] = set()
        self.groups: dict[int, dict[Design, bool]] = defaultdict(dict)  # by their total: whether they are the sexes
        recent: list[tuple[int, Sentence]] = []
        for sentence in sentences:
            for count in _counts(sentence):
                recent = [(n, s) for n, s in recent[-_NEIGHBOURS:] if s.paragraph == sentence.paragraph]
                for other, _ in recent:
                    self.groups[count + other][_pair(count, other)] = bool(_BY_SEX.search(sentence.words))
                recent.append((count, sentence))
                self.all.add(count)
        self.names_one_sample = bool(_ONE_SAMPLE.search(" ".join(sentence.words for sentence in sentences)))

    def designs(self, statistic: Statistic, sentence: Sentence) -> Designs:
        if statistic.df is None:
            return _from_sizes(statistic, sentence)
        df = int(statistic.df)
        if df != statistic.df:
            raise Unsupported("the degrees of freedom are fractional, as in Welch's test")
        if statistic.kind == "r":
            return Designs([(df + 2,)], [(df,)] if df > 2 else [])  # some put n itself in the brackets
        return self._for_t(df, sentence)

    def _for_t(self, df: int, sentence: Sentence) -> Designs:
        total, samples = df + 2, _samples(sentence)
        one, equal = (df + 1,), _pair(total // 2, total - total // 2)
        own, groups = _adding_up(_counts(sentence), total), self.groups.get(total, {})
        if samples == 1:
            return Designs([one], contrary=[equal])
        if own:
            return Designs(own, [] if samples else [one], [one, equal])
        if not samples and self.names_one_sample and df + 1 in self.all and total not in self.all and not groups:
            return Designs([one], [equal])
        two = list(groups) if not all(groups.values()) else [equal, *groups]
        if samples:
            return Designs(two, contrary=[one, equal], unknown_split=total)
        return Designs([*two, one] if groups else [one, *two], contrary=[equal], unknown_split=total)


def _from_sizes(statistic: Statistic, sentence: Sentence) -> Designs:
    sizes = statistic.sizes
    if statistic.kind == "t" and len(sizes) == 2:
        return Designs([_pair(*sizes)])
    if len(set(sizes)) != 1:
        raise Unsupported("no degrees of freedom or single sample size are given with it")
    n = sizes[0]
    if statistic.kind == "r" or _samples(sentence) == 1:
        return Designs([(n,)])
    return Designs([(n,), _pair(n // 2, n - n // 2), (n, n)], unknown_split=n)


def _samples(sentence: Sentence) -> int | None:
    """How many samples the sentence says that its test has."""
    one, two = (bool(pattern.search(sentence.words)) for pattern in (_ONE_SAMPLE, _TWO_SAMPLES))
    if one == two or len(sentence.factors) > 1:
        return None
    return 1 if one else 2


def _counts(sentence: Sentence) -> list[int]:
    phrases = _COUNT.findall(sentence.words) if re.search(r"\d", sentence.words) else []
    counts = (int(count.replace(",", "")) for phrase in phrases for count in re.findall(_WHOLE, phrase))
    return [count for count in counts if count > 1]


def _adding_up(counts: Iterable[int], total: int) -> list[Design]:
    return list(dict.fromkeys(_pair(a, b) for a, b in combinations(counts, 2) if a + b == total))


def _pair(one: int, other: int) -> Design:
    return min(one, other), max(one, other)
