"""Recomputing the Bayes factors that a manuscript reports for t tests and correlations."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from functools import cache
from pathlib import Path

import sympy
from sympy import Expr

from symbayes import standard
from symbayes.errors import InputError, SymbayesError
from symbayes.evidence.bayes_factor import BayesFactor
from symbayes.limits import DEFAULT_SECONDS, time_limit
from symbayes.manuscript.formats import manuscript_text
from symbayes.manuscript.mentions import Mention, mentions
from symbayes.model.values import Printed
from symbayes.standard.catalogue import TESTS
from symbayes.study.diagnosis import unexplained
from symbayes.symbolic.values import exact

_MARGIN = 1e-8  # in the logarithm; ten times the error of log_bf
_LOGARITHMS: dict[str, list[float | None]] = {
    "": [None],
    "ln": [1],
    "loge": [1],
    "log10": [math.log(10)],
    "log": [1, math.log(10)],
    "2ln": [0.5],
    "2log": [0.5],
    "2loge": [0.5],
}
_ORDERS = {"10": [1], "+0": [1], "-0": [1], "01": [-1], "0+": [-1], "0-": [-1], "": [1, -1]}


@dataclass(frozen=True)
class Reading:
    """One way that the authors may have run the test. `direction` is 1 for BF10 and -1 for BF01."""

    test: str
    sizes: tuple[tuple[str, int], ...]
    alternative: str
    scale: str
    direction: int

    @property
    def factor(self) -> BayesFactor:
        return _factor(self.test, self.alternative, self.scale)

    def __str__(self) -> str:
        sizes = dict(self.sizes)
        design = (
            f"two groups of {sizes['n1']} and {sizes['n2']}"
            if "n1" in sizes
            else f"{'one sample or pairs, ' * (self.test == 't')}n = {sizes['n']}"
        )
        sides = "two-sided" if self.alternative == "two-sided" else f"one-sided ({self.alternative})"
        return f"{'BF10' if self.direction > 0 else 'BF01'}, {design}, {sides}, {_scale_name(self.test)} = {self.scale}"


@dataclass(frozen=True)
class Finding:
    """`value` is the right one under `reading`: the one that fits or, failing that, the most usual."""

    mention: Mention
    verdict: str
    diagnosis: str
    value: str | None = None
    reading: Reading | None = None

    @property
    def line(self) -> int:
        return self.mention.line

    @property
    def text(self) -> str:
        return self.mention.text


def audit(path: str | Path, seconds: float = DEFAULT_SECONDS) -> list[Finding]:
    """A finding for each Bayes factor in the manuscript, in order."""
    with time_limit(10 * seconds):
        found = list(mentions(manuscript_text(Path(path))))
    findings = []
    for mention in found:
        try:
            with time_limit(seconds):
                findings.append(_check(mention))
        except SymbayesError as error:
            findings.append(Finding(mention, "undecided", f"it cannot be checked: {error}"))
    return findings


def _scale_name(test: str) -> str:
    return TESTS[test].defaults.split(" = ")[0]


@cache
def _factor(test: str, alternative: str, scale: str) -> BayesFactor:
    return _base(test, alternative).subs({_scale_name(test): scale})


@cache
def _base(test: str, alternative: str) -> BayesFactor:
    return standard.test(test, alternative=alternative)


def _designs(mention: Mention) -> list[dict[str, int]]:
    stated = dict(mention.sizes)
    df = mention.df or str(stated.get("df", ""))
    if "." in df and float(df) % 1:
        raise InputError("the degrees of freedom are fractional, as in Welch's test, so the group sizes are unknown")
    if not df:
        if mention.kind == "t" and {"n1", "n2"} <= stated.keys():
            return [{"n1": stated["n1"], "n2": stated["n2"]}]
        if "n" not in stated:
            raise InputError("no degrees of freedom or sample size are given with it")
        return [{"n": stated["n"]}] + [_split(stated["n"], stated["n"] // 2), _split(2 * stated["n"], stated["n"])] * (
            mention.kind == "t"
        )
    count = int(float(df))
    if mention.kind == "r":
        return [{"n": count + 2}, {"n": count}][: 1 + (count > 2)]  # some put n itself in the brackets
    splits = [
        _split(count + 2, n)
        for n in sorted(mention.nearby)
        if 1 < n < count + 1 - n and count + 2 - n in mention.nearby
    ]
    return [{"n": count + 1}, _split(count + 2, count // 2 + 1), *splits]


def _split(total: int, first: int) -> dict[str, int]:
    return {"n1": first, "n2": total - first}


def _readings(mention: Mention, designs: list[dict[str, int]], scales: int = 99) -> Iterator[Reading]:
    """The most usual first."""
    assert mention.statistic is not None
    test = "t" if mention.kind == "t" else "correlation"
    along, against = ("greater", "less") if mention.statistic.value >= 0 else ("less", "greater")
    sides = ["two-sided", along]
    if set(mention.order) & set("+-"):  # the sign of a statistic depends on which group came first
        sides = [along, against] if ("+" in mention.order) == (along == "greater") else [against, along]
    for scale in list(
        dict.fromkeys([TESTS[test].defaults.split(" = ")[1], *mention.scales, *TESTS[test].other_scales])
    )[:scales]:
        for alternative in sides:
            for design in designs:
                yield from (
                    Reading(test, tuple(design.items()), alternative, scale, direction)
                    for direction in _ORDERS[mention.order]
                )


def _span(mention: Mention, reading: Reading) -> tuple[float, float]:
    """The log Bayes factor's range over the statistics that round to the printed one. It is monotone on each side of zero."""
    assert mention.statistic is not None
    points = [float(mention.statistic.low), float(mention.statistic.high), float(mention.statistic.value)]
    points = [max(min(x, 1 - 1e-12), 1e-12 - 1) for x in points] if mention.kind == "r" else points
    logs = [reading.direction * reading.factor.log_bf(**{mention.kind: x}, **dict(reading.sizes)) for x in points]
    return min(logs), max(logs)


def _log(value: Expr) -> float:
    return float(sympy.log(value).evalf(20)) if value > 0 else -math.inf


def _targets(number: Printed, relation: str, logarithm: str) -> list[tuple[float, float]]:
    """The ranges of the log Bayes factor that would be reported so."""
    low, high = (number.low, number.high) if relation == "≈" else (number.value, number.value)
    ranges = [
        (_log(low), _log(high)) if unit is None else (float(low) * unit, float(high) * unit)
        for unit in _LOGARITHMS.get(logarithm, [])
    ]
    return [(-math.inf if relation[0] == "<" else a, math.inf if relation[0] == ">" else b) for a, b in ranges]


def _check(mention: Mention) -> Finding:
    number = mention.number
    if number is None or mention.order not in _ORDERS or mention.logarithm not in _LOGARITHMS:
        raise InputError("its notation is not one that can be recomputed")
    if mention.statistic is None:
        raise InputError("no t statistic or Pearson correlation stands with it")
    if mention.kind == "r" and abs(mention.statistic.value) > 1:
        raise InputError("the correlation is outside -1 to 1")
    designs = _designs(mention)
    readings = list(_readings(mention, designs))
    span = cache(lambda reading: _span(mention, reading))

    def fitting(
        candidates: list[Reading], targets: list[tuple[float, float]], change: Callable[[float], float] = float
    ) -> Reading | None:
        for reading in candidates:
            low, high = sorted(map(change, span(reading)))
            slack = _MARGIN * max(1, abs(low))
            if any(low - slack <= b and a <= high + slack for a, b in targets):
                return reading
        return None

    targets = _targets(number, mention.relation, mention.logarithm)
    if reading := fitting(readings, targets):
        return Finding(mention, "proved", f"fits {reading}", _value(mention, reading), reading)
    usual = list(_readings(mention, designs, scales=1))
    slips: dict[str, tuple[list[tuple[float, float]], Callable[[float], float]]] = {
        "it is the inverse (BF01 for BF10, or the other way round)": (targets, lambda x: -x)
    }
    if mention.relation == "≈" and not mention.logarithm:
        slips |= {
            f"it is the {words} logarithm": (_targets(number, "≈", base), float)
            for words, base in (("natural", "ln"), ("base-10", "log10"))
        }
        slips["cut short instead of rounded"] = [(_log(number.value), _log(number.value + number.unit))], float
    for candidates in ([r for r in usual if r.alternative == usual[0].alternative], usual):
        for slip, (wanted, change) in slips.items():
            if reading := fitting(candidates, wanted, change):
                return Finding(
                    mention, "refuted", f"{slip}, under the reading {reading}", _value(mention, reading), reading
                )
    total = sum(designs[1].values()) if mention.kind == "t" and len(designs) > 1 else 0
    uneven = [_split(total, n) for n in range(total // 2 - 1, max(total // 4, 2) - 1, -max(total // 200, 1))]
    if reading := fitting(
        [r for r in _readings(mention, uneven, scales=1) if r.alternative == usual[0].alternative], targets
    ):
        return Finding(
            mention,
            "undecided",
            f"it would fit unequal groups, whose sizes the text does not give: {reading}",
            _value(mention, reading),
            reading,
        )
    value = _value(mention, readings[0])
    size = (
        unexplained(number, exact(Decimal(value)), not mention.logarithm)
        if mention.relation == "≈"
        else "the bound does not hold"
    )
    return Finding(mention, "refuted", f"no usual reading gives it. Under {readings[0]}, {size}", value, readings[0])


def _value(mention: Mention, reading: Reading) -> str:
    """The certified value at the statistic as printed, in the form in which it was reported."""
    assert mention.statistic is not None
    result = reading.factor.evaluate({mention.kind: mention.statistic.value, **dict(reading.sizes)}, digits=12)
    log = reading.direction * Decimal(result.log_value)
    unit = _LOGARITHMS[mention.logarithm][0]
    with localcontext(prec=6, Emax=MAX_EMAX, Emin=MIN_EMIN):
        return f"{log.exp() if unit is None else log / Decimal(unit):g}"


def as_study(findings: list[Finding], title: str) -> str:
    """The findings as a study file. What could not be checked stays in it as a comment."""
    parts = [f"title = {json.dumps(title, ensure_ascii=False)}"]
    for finding in findings:
        mention, reading = finding.mention, finding.reading
        if reading is None or mention.statistic is None or mention.number is None:
            parts.append(
                "# "
                + "".join(
                    c if c.isprintable() else " " for c in f"Line {finding.line}: {finding.text}: {finding.diagnosis}"
                )
            )
            continue
        factor = "BF(H1, H0)" if reading.direction > 0 else "BF(H0, H1)"
        says = {"": "{}", "log10": "log10({})", "2ln": "2*log({})", "2log": "2*log({})", "2loge": "2*log({})"}.get(
            mention.logarithm, "log({})"
        ).format(factor)
        given = f"{mention.kind} {'≈' if mention.relation == '≈' else '='} {mention.statistic.text}"
        keys = {
            "name": f"Line {finding.line}: {finding.text}",
            "note": finding.diagnosis,
            "test": reading.test,
            "alternative": reading.alternative,
            "at": ", ".join(
                [
                    given,
                    *(f"{name} = {size}" for name, size in reading.sizes),
                    f"{_scale_name(reading.test)} = {reading.scale}",
                ]
            ),
            "says": f"{says} {mention.relation} {mention.number.text}",
            **({"expect": "refuted"} if finding.verdict == "refuted" else {}),
        }
        parts.append(
            "\n".join(
                ["[[claim]]", *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())]
            )
        )
    return "\n\n".join(parts) + "\n"
