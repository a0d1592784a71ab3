"""Reports whose Bayes factors come from the t test's reference values: t = 2.5 with n = 30 gives 2.7091."""

import docx
import pytest

import symbayes as sb
from symbayes.report.writers.tex import compile_pdf

# The words before the Bayes factor, its subscript, its value, a power of ten, and the verdict.
REPORTS = [
    ("Recall rose, t(29) = 2.50, p = .018,", "10", "= 2.71", "", "proved"),
    ("Errors fell, t(29) = -2.50,", "01", "= 0.37", "", "proved"),
    ("Speed rose, t(29) = 2.50,", "01", "= 2.71", "", "refuted"),
    ("Ratings agreed, r(48) = .35,", "10", "= 3.60", "", "proved"),
    ("The check worked, t(29) = 1000.00,", "10", "= 3.71", "62", "proved"),
    ("Groups differed, F(2, 57) = 5.4,", "10", "= 7.5", "", "undecided"),
    ("Mood held, t(29) = 2.50,", "10", "> 100", "", "refuted"),
]


def lines(subscript, power):
    return [
        f"{words} {subscript.format(order)} {value}{power.format(ten) if ten else ''}."
        for words, order, value, ten, _ in REPORTS
    ]


def write(path, needs):
    if path.suffix == ".docx":
        document = docx.Document()
        for words, order, value, ten, _ in REPORTS:
            paragraph = document.add_paragraph(f"{words} BF")
            paragraph.add_run(order).font.subscript = True
            paragraph.add_run(f" {value}{' × 10' * bool(ten)}")
            paragraph.add_run(ten).font.superscript = True
        document.save(path)
    elif path.suffix in (".tex", ".pdf"):
        body = "\n\n".join(lines(r"$\mathit{{BF}}_{{{}}}$", r"$\times 10^{{{}}}$")).replace(">", "$>$")
        path.with_suffix(".tex").write_text(
            f"\\documentclass{{article}}\\begin{{document}}\n% BF10 = 3\n{body}\n\\end{{document}}"
        )
        if path.suffix == ".pdf" and needs("pdflatex"):
            compile_pdf(path.with_suffix(".tex"))
    else:
        path.write_text(
            "\n".join(lines("*BF*~{}~", " × 10^{}^") if path.suffix == ".md" else lines("BF{}", "e{}")),
            encoding="utf-8",
        )


@pytest.mark.parametrize("suffix", [".txt", ".md", ".tex", ".docx", ".pdf"])
def test_formats(suffix, tmp_path, needs):
    write(path := tmp_path / f"paper{suffix}", needs)
    assert [finding.verdict for finding in sb.audit(path)] == [report[-1] for report in REPORTS]


@pytest.mark.parametrize(
    ("sentence", "verdicts"),
    [
        ("t(29) = 2,50, BF10 = 2,71.", ["proved"]),
        ("BF₁₀ = 2.71, t(29) = 2.5.", ["proved"]),
        ("t(29) = 2.50, log(BF10) = 1.00 and log10 BF = 0.43.", ["proved", "proved"]),
        ("t(39) = 2.20, BF+0 = 2.88.", ["proved"]),
        ("t(29) = 2.50, r = .42, with a Bayes factor of 2.7.", ["proved"]),
        ("t(27.4) = 2.50, BF10 = 2.71.", ["undecided"]),
        ("t(29) = 2.50. Elsewhere, BF10 = 9.", ["undecided"]),
        ("t(29) = 2.50, BFincl = 9.", ["undecided"]),
        ("t(29) = 2.50, BF10 = 2.71, but for the second measure BF10 = 40.", ["proved", "undecided"]),
        ("With 24 and 31 children, t(53) = -1.80, BF10 = 0.851 at a scale of 1.", ["proved"]),
    ],
)
def test_spellings(sentence, verdicts, tmp_path):
    (tmp_path / "paper.txt").write_text(sentence, encoding="utf-8")
    assert [finding.verdict for finding in sb.audit(tmp_path / "paper.txt")] == verdicts


def test_findings_as_a_study(tmp_path, run, needs):
    write(tmp_path / "paper.txt", needs)
    assert run("audit", tmp_path / "paper.txt", "-o", tmp_path / "study.toml")[0] == 1
    checked = sb.Study.load(tmp_path / "study.toml").check()
    assert checked.as_expected and len(checked) == 6


def test_a_caret_typed_as_text_in_latex(tmp_path):
    (tmp_path / "paper.tex").write_text(r"t(29) = 1000.00, BF10 = 3.71 × 10\^{}62.", encoding="utf-8")
    assert [finding.verdict for finding in sb.audit(tmp_path / "paper.tex")] == ["proved"]
