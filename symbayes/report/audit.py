"""What is said of a manuscript's Bayes factors."""

from collections.abc import Sequence

from symbayes.manuscript.audit import Finding
from symbayes.report.document import (
    Block,
    Inline,
    Strong,
    bullets,
    capitalised,
    number,
    say,
)
from symbayes.report.verdicts import tally


def audit_blocks(findings: Sequence[Finding]) -> list[Block]:
    if not findings:
        return [say("No reported Bayes factor was found.")]
    return [bullets(map(_finding_blocks, findings)), say(f"{tally(finding.verdict for finding in findings)}.")]


def _finding_blocks(finding: Finding) -> list[Block]:
    computed: list[Inline] = ["Computed: ", number(finding.value), ". "] if finding.value else []
    return [
        say(Strong(finding.verdict, finding.verdict), f"  line {finding.line}: {finding.text}"),
        say(*computed, f"{capitalised(finding.diagnosis)}."),
    ]
