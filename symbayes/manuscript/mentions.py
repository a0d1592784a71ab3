"""The Bayes factors that a text reports, each with the statistic that it belongs to."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from symbayes.manuscript.notation import FACTOR, Reported, Statistic, number, reported
from symbayes.manuscript.sentences import Sentence

Match = re.Match[str]

# What may stand between a statistic and its Bayes factor. Any other word could start another result.
_LINKING = re.compile(
    r"""[dghmnprst] | value | [ηωδκμσρ]p? | ci | cri | hdi | sd | sem? | df | bf | log | ln | d(?:z|av|rm)
    | cohen | hedges | ns | ms | mean | median | m?diff(?:erence)? | effect | size | error | one | two | tailed | sided
    | confidence | credible | interval | an? | and | the | this | that | which | with | of | for | in
    | to | by | on | at | over | under | was | is | were | using | g[ai]ve | giving | yield(?:s|ed|ing)?
    | correspond(?:s|ed|ing)? | indicat(?:es|ed|ing) | provid(?:es|ed|ing)
    | show(?:s|ed|ing) | suggest(?:s|ed|ing) | support(?:s|ed|ing)? | favou?r(?:s|ed|ing)?
    | confirm(?:s|ed|ing) | bayes(?:ian)? | factor | analysis | test | data | evidence | against | null | alternative
    | hypothesis | anecdotal | weak | moderate | substantial | very | strong | extreme | decisive | default | informed
    | jzs | cauchy | normal | prior | scale | width | location | cent(?:re|er)d | centered | zero""",
    re.VERBOSE,
)
_LONGEST_LINK, _REACH = 250, 600  # in characters
_SIZE = re.compile(r"(?<![A-Za-z])(df|[nN])\s?_?[12]?\s*=\s*(\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d{1,12}(?:\.\d+)?)")
_LIST_GOES_ON = re.compile(r"\s*(?:and|or|to|vs\.?|,)\s+\d*\.\d")
_ABOUT_CORRELATION = re.compile(r"(?i)correlat|associat|\brelat(?:ed|ion)")


@dataclass(frozen=True)
class Mention:
    """`statistics` are those that the Bayes factor may be computed from: two, where both t and r are given.

    Unless it `is_firm`, the wording leaves open whether they belong to it.
    """

    sentence: Sentence
    line: int
    text: str
    reported: Reported | None
    statistics: tuple[Statistic, ...]
    is_firm: bool


def mentions(text: list[Sentence]) -> Iterator[Mention]:
    for previous, sentence in zip([None, *text], text, strict=False):
        for factor in sentence.factors:
            if sentence.statistics or previous is None or previous.factors or not previous.statistics:
                yield _within(sentence, factor)
            else:
                yield _across(previous, sentence, factor)


def _within(sentence: Sentence, factor: Match) -> Mention:
    found = _its_statistics(sentence, factor)
    start, end = min(m.start() for m in [factor, *found]), max(m.end() for m in [factor, *found])
    text = sentence.text[start:end]
    has_own_size = any(match["df"] or match["subscript"] for match in found) or bool(_SIZE.search(text))
    statistics = _statistics(found, text if has_own_size else sentence.text)
    shares_its_size = not has_own_size and not sentence.is_row and len(sentence.statistics) > len(found)
    is_firm = len(statistics) == len(found) and not shares_its_size and _is_plain(sentence, factor, found)
    line = sentence.line + sentence.text.count("\n", 0, start)
    return Mention(sentence, line, " ".join(text.split()), _reported(factor, found), statistics, is_firm)


def _across(previous: Sentence, sentence: Sentence, factor: Match) -> Mention:
    """A Bayes factor in a sentence of its own, after one that gives a statistic."""
    last = previous.statistics[-1]
    line = sentence.line + sentence.text.count("\n", 0, factor.start())
    text = " ".join(f"{last[0]} ... {factor[0]}".split() if last["kind"] else factor[0].split())
    statistics = _statistics([last], previous.text)
    return Mention(sentence, line, text, _reported(factor, [last]), statistics, is_firm=False)


def _reported(factor: Match, statistics: list[Match]) -> Reported | None:
    return reported(factor, decimal_comma=any("," in (match["value"] or "") for match in statistics))


def _its_statistics(sentence: Sentence, factor: Match) -> list[Match]:
    """Those just before it, unless the sentence gives this Bayes factor first."""
    before, after = _neighbours(sentence, factor)
    if not before:
        return after
    comes_first = sentence.factors[0].start() < sentence.statistics[0].start() or not _are_linked(before[-1], factor)
    if after and comes_first and _are_linked(after[0], factor):
        return after
    first, last = before[0], before[-1]
    if first["kind"] == last["kind"] or not _are_of_one_result(first, last):
        return [last]
    is_effect_size = last["kind"] == "r" and not last["df"] and not _ABOUT_CORRELATION.search(sentence.text)
    return [first] if is_effect_size else [first, last]


def _neighbours(sentence: Sentence, factor: Match) -> tuple[list[Match], list[Match]]:
    """Up to two statistics before it, and one after it."""
    position = bisect.bisect(sentence.statistics, factor.start(), key=Match.start)
    before = [m for m in sentence.statistics[max(position - 2, 0) : position] if factor.start() - m.end() < _REACH]
    after = [m for m in sentence.statistics[position : position + 1] if m.start() - factor.end() < _REACH]
    return before, after


def _is_plain(sentence: Sentence, factor: Match, found: list[Match]) -> bool:
    """Whether the wording ties the Bayes factor to these statistics, and to no others."""
    if "respectively" in sentence.text or _LIST_GOES_ON.match(sentence.text, factor.end()):
        return False
    before, _ = _neighbours(sentence, factor)
    if len(before) == 2 and before[0]["kind"] == before[1]["kind"] and _are_of_one_result(*before):
        return False
    name = sentence.text[factor.start() : factor.start("relation")].strip()
    return all(_are_linked(m, factor) and name not in _between(m, factor) and not _is_ambiguous(m) for m in found)


def _are_of_one_result(first: Match, second: Match) -> bool:
    return _are_linked(first, second) and not FACTOR.search(_between(first, second))


def _between(one: Match, other: Match) -> str:
    return one.string[min(one.end(), other.end()) : max(one.start(), other.start())]


def _are_linked(one: Match, other: Match) -> bool:
    gap = _between(one, other).lower()
    words = re.findall(r"[^\W\d_]+", gap)
    return len(gap) <= _LONGEST_LINK and words.count("p") <= 1 and all(map(_LINKING.fullmatch, words))


def _is_ambiguous(statistic: Match) -> bool:
    """The subscripts of r12 and t1 may be labels, r2 may be a square, and t(1,139) may have 139 degrees of freedom."""
    if subscript := statistic["subscript"]:
        return statistic["kind"] == "r" or len(subscript) == 1
    return bool(re.fullmatch(r"1,\d{3}", statistic["df"] or ""))


def _statistics(found: list[Match], around: str) -> tuple[Statistic, ...]:
    """The t and r among them, which share their degrees of freedom."""
    stated = _SIZE.findall(around)
    typed = [match["df"] or match["subscript"] for match in found if match["df"] or match["subscript"]]
    dfs = {_degrees_of_freedom(df) for df in typed or [size for name, size in stated if name == "df"]}
    df = dfs.pop() if len(dfs) == 1 else None
    sizes = tuple(int(size.replace(",", "")) for name, size in stated if name != "df" and "." not in size)
    values = ((match["kind"], number(match["value"], decimal_comma=True)) for match in found if match["kind"])
    return tuple(Statistic(kind, value, df, sizes) for kind, value in values if value is not None)


def _degrees_of_freedom(typed: str) -> Decimal | None:
    """Some write t(1, 29), as for F."""
    return number(re.sub(r"^1,(?: |(?=\d\d?$))", "", typed), decimal_comma=False)
