"""An audit's findings as a study file."""

import json

from symbayes.manuscript.audit import Finding
from symbayes.manuscript.methods.priors import TEST_OF
from symbayes.manuscript.notation import Reported
from symbayes.manuscript.readings import Reading, Target


def as_study(findings: list[Finding], title: str) -> str:
    """What is undecided stays in it as a comment."""
    return "\n\n".join([f"title = {_quoted(title)}", *map(_entry, findings)]) + "\n"


def _entry(finding: Finding) -> str:
    name, reading, reported = f"Line {finding.line}: {finding.text}", finding.reading, finding.mention.reported
    if finding.verdict == "undecided" or reading is None or reported is None:
        return f"# {_printable(name)}: {_printable(finding.diagnosis)}"
    factor = "BF(H0, H1)" if reading.form.inverse else "BF(H1, H0)"
    quantity = f"{reading.form.logarithm}({factor})" if reading.form.logarithm else factor
    others = (f"{symbol} = {value}" for symbol, value in (*reading.sizes.items(), *reading.prior.values))
    keys = {
        "name": name,
        "note": finding.diagnosis,
        "test": TEST_OF[reading.statistic.kind],
        "alternative": reading.alternative,
        "prior": reading.prior.law,
        "at": ", ".join([_statistic(reading, reported), *others]),
        "says": f"{quantity} {reported.relation} {reported.number:g}",
        "expect": "refuted" if finding.verdict == "refuted" else "",
    }
    return "\n".join(["[[claim]]", *(f"{key} = {_quoted(value)}" for key, value in keys.items() if value)])


def _statistic(reading: Reading, reported: Reported) -> str:
    """A bound takes an exact value: one at which it holds, if there is one."""
    kind, printed = reading.statistic.kind, reading.statistic.value
    if reported.relation == "≈":
        return f"{kind} ≈ {printed}"
    point = reading.reaches(Target.of(reported.relation, reported.number))
    return f"{kind} = {printed if point is None else point}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def _quoted(text: str) -> str:
    return json.dumps(_printable(text), ensure_ascii=False)
