"""A manuscript's text as sentences that know their place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from symbayes.manuscript.notation import FACTOR, STATISTIC

PARAGRAPH_END, ROW_END = "\u2029", "\u2028"  # neither adds a line
_NEW_PARAGRAPH = re.compile(rf"\n[ \t]*\n|{PARAGRAPH_END}")
_END = re.compile(
    rf"""[.!?] (?<!\bvs\.) (?<!e\.g\.) (?<!i\.e\.) (?<!\bal\.)
        \s++ (?=[A-Z] | \d[\d.]*\ +[A-Z][a-z])  # before a capital, or a numbered heading
    | (?:{_NEW_PARAGRAPH.pattern}) \s*
    | \n (?=[ \t]*(?:[-•]|\#+)\ [A-Z])  # a list's item, or a heading
    | {ROW_END}""",
    re.VERBOSE,
)
_OVERLONG = re.compile(r"(?s).{3000}.*?[,;]\s(?=[A-Za-z])|.+")  # text without full stops is cut between clauses
_BEFORE_A_SCALE = re.compile(
    r"Cauchy|JZS|\b(?:priors?|scale|width|(?:ultra-?)?wide)(?:\s+(?:distribution|parameter|factor|with|of))*[\s,;:(]*$"
)
NAMES_TEST = {"t": re.compile(r"\bt[- ]?[Tt]est"), "r": re.compile(r"[Cc]orrelation")}
_OTHER_ANALYSIS = re.compile(
    r"""ANC?OVA | regression | mixed[-\ ](?:\w+\ )?model | multilevel | contingency | binomial
    | (?:fixed|random)[-\ ]effects | \bF\ ?\(\d""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Sentence:
    text: str
    line: int
    index: int
    paragraph: int

    @cached_property
    def words(self) -> str:
        """The text on one line."""
        return " ".join(self.text.split())

    @property
    def subjects(self) -> set[str]:
        """The kinds of statistic that it may be about."""
        named = {kind for kind, pattern in NAMES_TEST.items() if pattern.search(self.words)}
        return named if named or _OTHER_ANALYSIS.search(self.words) else set(NAMES_TEST)

    @cached_property
    def factors(self) -> list[re.Match[str]]:
        return list(FACTOR.finditer(self.text)) if "B" in self.text else []

    @cached_property
    def statistics(self) -> list[re.Match[str]]:
        found = STATISTIC.finditer(self.text) if re.search("[=<>≤≥]", self.text) else ()
        return [statistic for statistic in found if not _is_a_scale(statistic)]

    @property
    def is_result(self) -> bool:
        return bool(self.factors and self.statistics)

    @property
    def is_row(self) -> bool:
        return self.text.endswith(ROW_END)


def _is_a_scale(statistic: re.Match[str]) -> bool:
    """The scale of a Cauchy prior is called r too."""
    if statistic["kind"] != "r" or statistic["df"]:
        return False
    return bool(_BEFORE_A_SCALE.search(statistic.string, max(statistic.start() - 80, 0), statistic.start()))


def sentences(text: str) -> Iterator[Sentence]:
    start, line, paragraph, indices = 0, 1, 0, count()
    for end in _END.finditer(text + PARAGRAPH_END):
        for words in _OVERLONG.findall(text, start, end.end()):
            yield Sentence(words, line, next(indices), paragraph)
            line += words.count("\n")
        start, paragraph = end.end(), paragraph + bool(_NEW_PARAGRAPH.search(end[0]))
