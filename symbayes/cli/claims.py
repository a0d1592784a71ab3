"""What the commands that give verdicts print. Each returns its exit status."""

from collections.abc import Iterable
from pathlib import Path

import typer

from symbayes.api import Study
from symbayes.cli.printing import echo, echo_json
from symbayes.errors import InputError
from symbayes.files import replacing
from symbayes.manuscript.audit import audit
from symbayes.manuscript.export import as_study
from symbayes.report import verdicts
from symbayes.report.audit import audit_blocks
from symbayes.report.document import Heading, Strong, bullets, math, say
from symbayes.report.writers.output import check_target
from symbayes.results import Coherence, Verdict


def status(outcomes: Iterable[tuple[str, str]]) -> int:
    """From each verdict and the one that was expected."""
    unexpected = {verdict for verdict, expected in outcomes if verdict != expected}
    return 1 if unexpected - {"undecided"} else 3 if unexpected else 0


def show_verdict(verdict: Verdict, latex: bool, json: bool) -> int:
    if json:
        echo_json(verdict.json())
    elif latex:
        typer.echo(verdict.latex())
    else:
        echo(verdict.blocks())
    return status([(verdict.verdict, "proved")])


def check_studies(paths: list[Path], steps: bool, json: bool, seconds: float) -> int:
    files = [file for path in paths for file in (sorted(path.glob("*.toml")) if path.is_dir() else [path])]
    if not files:
        raise InputError(f"there is no .toml file in {paths[0]}")
    results = []
    for study in [Study.load(file) for file in files]:
        if not json:
            echo([Heading(f"{study.path}: {study.contents.title}".rstrip(": "))])
        for verdict in study.verdicts(seconds):
            results.append((study, verdict))
            if not json:
                details = (
                    verdicts.verdict_blocks(verdict)
                    if steps
                    else verdicts.outcome_blocks(verdict) * (verdict.verdict != "proved" or "latex" in verdict.says)
                )
                head = say(
                    Strong(f"{verdict.verdict:9}", verdict.verdict),
                    f" {verdict.name}",
                    *[" (as expected)"] * (verdict.verdict == verdict.expect == "refuted"),
                    *[" (but refuted was expected)"] * (verdict.verdict == "proved" != verdict.expect),
                )
                echo([bullets([[head, *[say(math(verdict.claim))] * bool(details), *details]])])
        if not json:
            typer.echo()
    code = status((verdict.verdict, verdict.expect) for _, verdict in results)
    if json:
        echo_json(
            {
                "claims": [
                    {"name": v.name, "says": v.says, "file": str(study.path), "expect": v.expect, **v.json()}
                    for study, v in results
                ]
            }
        )
    else:
        typer.echo(
            f"{verdicts.tally([v.verdict for _, v in results])}: "
            f"{'all as expected' if code == 0 else 'not all as expected'}."
        )
    return code


def show_coherence(coherence: Coherence, steps: bool, json: bool) -> int:
    if json:
        echo_json(coherence.json())
    else:
        echo(coherence.blocks(steps))
    return 3 if any(pair.priors == "undecided" for pair in coherence.pairs) else 0


def audit_manuscript(manuscript: Path, output: Path | None, json: bool, seconds: float) -> int:
    findings = audit(manuscript, seconds)
    if output:
        with replacing(output, manuscript) as draft:
            draft.write_text(as_study(findings, f"The Bayes factors in {manuscript.name}"), encoding="utf-8")
    if json:
        keys = ("line", "text", "verdict", "value", "diagnosis")
        echo_json(
            {
                "results": [
                    {key: getattr(finding, key) for key in keys} | {"reading": finding.reading and str(finding.reading)}
                    for finding in findings
                ]
            }
        )
    else:
        echo(audit_blocks(findings))
    return status((finding.verdict, "proved") for finding in findings)


def write_report(file: Path, output: Path, part: str, seconds: float) -> int:
    check_target(output, part)
    checked = Study.load(file).check(seconds=seconds)
    checked.report(output, part)
    typer.echo(f"Wrote {output}: {verdicts.tally([verdict.verdict for verdict in checked])}.")
    return status((verdict.verdict, verdict.expect) for verdict in checked)
