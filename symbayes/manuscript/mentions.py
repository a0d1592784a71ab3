"""The Bayes factors that a text reports, each with the statistic that it belongs to."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass

from symbayes.errors import InputError
from symbayes.manuscript.formats import PARAGRAPH
from symbayes.model.values import Printed, printed
from symbayes.syntax import parse_one

_NUMBER = r"[-+]?\s?(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+)"
_SCALED = rf"10\s*\^\s*\(?[-+]?\d+\)?|{_NUMBER}(?:\s?[eE]\s?[-+]?\s?\d+|\s*[×xX*]\s*10\s*\^\s*\(?[-+]?\d+\)?)?"
_FACTOR = re.compile(
    rf"""(?P<log>(?:2\s*[×*]?\s*)?\b(?:[Ll]og|[Ll]n)\s*(?:10|e)?\s*\(?\s*)?
    (?:(?:(?<![A-Za-z])|(?<=log)|(?<=ln)|(?<=loge))(?:BF|B(?=\s?_?(?:10|01)))|Bayes[\s-]+[Ff]actors?(?:\s*[,(]?\s*BF)?)
    \s?_?[(\[]?(?P<order>1,?0|0,?1|[+-]0|0[+-]|(?<![\s(])[A-Za-z]{{1,9}})?[)\]]?\)?\s*
    (?P<relation>>=|<=|[=≈<>≥≤:]|(?:of|was|is)(?:\s+(?:about|approximately|only))?\b)\s*
    (?P<number>{_SCALED})(?P<rest>\s*(?:[×*/]\s*\d|million|billion|%))?""",
    re.VERBOSE,
)
_STATISTIC = re.compile(
    rf"""(?<![A-Za-z])(?:(?P<kind>[tr])\s?_?(?:[(\[]\s*(?:df\s*=\s*)?(?P<df>\d[\d,]*(?:\.\d+)?)\s*[)\]]|(?P<bare>\d+))?\s*=\s*(?P<value>{_NUMBER})
    |(?:F|[χX]\^?2|Q|H)\s?[(\[][^)\]]{{1,25}}[)\]]\s*=|(?:[zZWUVτρ]|rs|rho|tau|R\^?2)\s*(?:\(\d+\)\s*)?=)""",
    re.VERBOSE,
)
_SIZE = re.compile(r"(?<![A-Za-z])(df|[nN]\s?_?[12]?)\s*=\s*(\d[\d,]*\d|\d)(?!\d|\.\d)")
_SCALE = re.compile(r"(?:scale|width|kappa|κ)(?:\s+parameter)?\s*(?:r\s*)?(?:=|of)\s*(\d*\.?\d+)")
_SENTENCE_END = re.compile(rf"(?<!\bvs)(?<!e\.g)(?<!i\.e)(?<!\bal)[.!?]\s+(?=[A-Z])|\n[ \t]*\n|{PARAGRAPH}")


@dataclass(frozen=True)
class Mention:
    """`order` is the subscript, such as 10 or +0. `sizes` are counts stated in the sentence, `nearby` any in the paragraph."""

    line: int
    text: str
    order: str
    logarithm: str
    relation: str
    number: Printed | None
    kind: str = ""
    statistic: Printed | None = None
    df: str = ""
    sizes: tuple[tuple[str, int], ...] = ()
    nearby: frozenset[int] = frozenset()
    scales: tuple[str, ...] = ()


def mentions(text: str) -> Iterator[Mention]:
    ends = [0, *(m.end() for m in _SENTENCE_END.finditer(text)), len(text) + 1]
    breaks = [m.start() for m in re.finditer("\n", text)]
    scales = tuple(dict.fromkeys(scale for scale in _SCALE.findall(text) if float(scale) > 0))[:5]
    for factor in _FACTOR.finditer(text):
        sentence = bisect.bisect(ends, factor.start())
        start, stop = max(ends[sentence - 1], factor.start() - 600), min(ends[sentence], factor.end() + 600)
        statistic = _its_statistic(text, start, factor, stop)
        first, last = (
            (min(factor.start(), statistic.start()), max(factor.end(), statistic.end())) if statistic else factor.span()
        )
        kind = statistic["kind"] if statistic else None
        sizes = tuple(
            (re.sub(r"[\s_]", "", name).lower(), int(size.replace(",", "")))
            for name, size in _SIZE.findall(text[start:stop])
            if len(size) < 15
        )
        yield Mention(
            bisect.bisect(breaks, first) + 1,
            " ".join(text[first:last].split()),
            (factor["order"] or "").replace(",", ""),
            re.sub(r"[\s(×*]", "", factor["log"] or "").lower(),
            {"≥": ">=", "≤": "<="}.get(
                factor["relation"], factor["relation"] if factor["relation"][0] in "<>" else "≈"
            ),
            None
            if factor["rest"]
            else _number(factor["number"], thousands=not (statistic and "," in (statistic["value"] or ""))),
            kind or "",
            _number(statistic["value"], thousands=False) if statistic and kind else None,
            (statistic["df"] or statistic["bare"] or "").replace(",", "") if statistic else "",
            sizes,
            frozenset(
                int(n)
                for n in re.findall(
                    r"(?<![\d.])\d{1,7}(?![\d]|\.\d)", text[max(first - 600, 0) : first] + " " + text[last : last + 200]
                )
            ),
            scales,
        )


def _its_statistic(text: str, start: int, factor: re.Match[str], stop: int) -> re.Match[str] | None:
    """The last one before it in the sentence or else the first after it. An r without df after a test is an effect size."""
    before = list(_STATISTIC.finditer(text, start, factor.start()))
    if (
        len(before) > 1
        and before[-1]["kind"] == "r"
        and not before[-1]["df"]
        and not _FACTOR.search(text, before[-2].end(), before[-1].start())
    ):
        before.pop()
    after = _STATISTIC.search(text, factor.end(), stop)
    earlier = list(_FACTOR.finditer(text, before[-1].end(), factor.start())) if before else []
    if not before or (
        earlier and len(text[earlier[-1].end() : factor.start()].split()) > 2
    ):  # that statistic is spoken for
        return after if (after and not _FACTOR.search(text, after.end(), stop)) or not before else None
    if (
        (previous := _FACTOR.search(text, start, before[0].start()))
        and after
        and not _STATISTIC.search(text, start, previous.start())
    ):
        return after  # this sentence gives each Bayes factor first
    return before[-1]


def _number(typed: str, thousands: bool) -> Printed | None:
    plain = re.sub(r"[\s()]", "", typed)
    grouped = thousands and re.match(r"[-+]?[1-9]\d{0,2}(,\d{3})+(?!\d)", plain)
    plain = re.sub(r"^10\^", "1e", re.sub(r"[×xX*]10\^", "e", plain.replace(",", "" if grouped else ".")))
    try:
        return printed(parse_one(plain))
    except InputError:
        return None
