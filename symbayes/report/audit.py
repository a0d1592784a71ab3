"""What is said of a manuscript's Bayes factors."""

from collections.abc import Sequence

from symbayes.manuscript.audit import Finding
from symbayes.report.document import (
    Block,
    Strong,
    bullets,
    number,
    say,
)
from symbayes.report.verdicts import tally


def audit_blocks(findings: Sequence[Finding]) -> list[Block]:
    if not findings:
        return [say("No reported Bayes factor was found.")]
    rows = [
        [
            say(Strong(finding.verdict, finding.verdict), f"  line {finding.line}: {finding.text}"),
            say(
                *(("Computed: ", number(finding.value), ". ") if finding.value else ()),
                f"{finding.diagnosis[0].upper()}{finding.diagnosis[1:]}.",
            ),
        ]
        for finding in findings
    ]
    return [bullets(rows), say(tally([finding.verdict for finding in findings]) + ".")]
