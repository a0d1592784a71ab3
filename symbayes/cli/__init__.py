"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import gc
import io
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import symbayes
from symbayes.errors import InputError, Unsupported
from symbayes.limits import DEFAULT_SECONDS

app = typer.Typer(
    help="Derive Bayes factors in closed form, prove claims for all priors, and write the LaTeX.",
    epilog="Exit status: 0 done; 1 a verdict is the opposite of the one expected; 2 bad input; 3 undecided or out of time.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

For = Annotated[
    str | None,
    typer.Option("--for", metavar="H", help="The hypothesis, such as 'theta > 1/2' or 'theta ~ Beta(a, b)'."),
]
Against = Annotated[str | None, typer.Option(metavar="K", help="What it is compared with.")]
Prior = Annotated[list[str] | None, typer.Option(metavar="P", help="The model's prior, such as 'theta ~ Beta(1, 1)'.")]
Assume = Annotated[list[str] | None, typer.Option(metavar="A", help="Assumptions, such as 'a > b'.")]
At = Annotated[list[str] | None, typer.Option(metavar="VALUES", help="Values, such as 'n = 40, k = 27'.")]
Digits = Annotated[int | None, typer.Option(metavar="N", help="Significant digits.  [default: 10; for a table, 7]")]
Steps = Annotated[bool, typer.Option("--steps", help="Show the derivation or the proof.")]
Latex = Annotated[bool, typer.Option("--latex", help="Print LaTeX.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Data = Annotated[Path | None, typer.Option(metavar="TABLE.csv", help="One Bayes factor for each row.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where to write.")]
Seconds = Annotated[
    float, typer.Option("--time-limit", "--timeout", metavar="SECONDS", help="For each derivation or claim.")
]
_DASHES = {"ignore_unknown_options": True}  # so that a claim may start with a minus sign


class Part(StrEnum):
    document = "document"
    fragment = "fragment"
    numbers = "numbers"


def _version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"symbayes {symbayes.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def derive(
    likelihood: Annotated[str, typer.Argument(help="Such as 'k ~ Binomial(n, theta)'.")],
    hypothesis: For = None,
    against: Against = None,
    prior: Prior = None,
    assume: Assume = None,
    at: At = None,
    digits: Digits = None,
    steps: Steps = False,
    latex: Latex = False,
    data: Data = None,
    output: Output = None,
    json: Json = False,
    seconds: Seconds = DEFAULT_SECONDS,
) -> None:
    """Derive a Bayes factor as a formula, and as a number. Without --against, H is compared with its complement."""
    from symbayes.cli.factors import Request, show

    request = Request(digits, steps, latex, json, data, output)
    if hypothesis is None:
        raise InputError("say which hypothesis with --for, as in --for 'theta > 1/2'")
    show(
        symbayes.Model(likelihood, prior, assume=assume, at=at).bayes_factor(hypothesis, against, seconds=seconds),
        request,
    )


@app.command()
def test(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the tests.")] = None,
    at: At = None,
    alternative: Annotated[str, typer.Option(metavar="two-sided|greater|less")] = "two-sided",
    hypothesis: For = None,
    against: Against = None,
    prior: Prior = None,
    digits: Digits = None,
    steps: Steps = False,
    latex: Latex = False,
    data: Data = None,
    output: Output = None,
    json: Json = False,
    seconds: Seconds = DEFAULT_SECONDS,
) -> None:
    """Run a standard test: t, correlation, binomial, regression, ANOVA and more."""
    from symbayes.cli.factors import Request, list_tests, show

    request = Request(digits, steps, latex, json, data, output)
    if name is None:
        list_tests(json)
    else:
        show(
            symbayes.standard.test(
                name, at, alternative=alternative, prior=prior, hypothesis=hypothesis, against=against, seconds=seconds
            ),
            request,
        )


@app.command(context_settings=_DASHES)
def prove(
    claim: Annotated[str, typer.Argument(help="Such as 'posterior(theta > 0.6) <= posterior(theta > 0.5)'.")],
    likelihood: Annotated[str | None, typer.Option(metavar="L", help="Such as 'k ~ Binomial(n, theta)'.")] = None,
    prior: Prior = None,
    assume: Assume = None,
    at: At = None,
    latex: Latex = False,
    json: Json = False,
    seconds: Seconds = DEFAULT_SECONDS,
) -> None:
    """Prove or refute a claim, for all values of whatever it leaves free."""
    from symbayes.cli.claims import show_verdict

    raise typer.Exit(
        show_verdict(symbayes.Model(likelihood, prior, assume=assume, at=at).prove(claim, seconds=seconds), latex, json)
    )


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE_OR_FOLDER...")],
    steps: Steps = False,
    json: Json = False,
    seconds: Seconds = DEFAULT_SECONDS,
) -> None:
    """Check every claim in some study files."""
    from symbayes.cli.claims import check_studies

    raise typer.Exit(check_studies(paths, steps, json, seconds))


@app.command()
def coherence(file: Path, steps: Steps = False, json: Json = False, seconds: Seconds = DEFAULT_SECONDS) -> None:
    """Find which priors make a study's nested hypotheses incoherent."""
    from symbayes.cli.claims import show_coherence

    raise typer.Exit(show_coherence(symbayes.Study.load(file).coherence(seconds=seconds), steps, json))


@app.command()
def audit(
    manuscript: Annotated[Path, typer.Argument(help="A .txt, .md, .tex, .docx or .pdf file.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="STUDY.toml", help="Write the findings as a study file.")
    ] = None,
    json: Json = False,
    seconds: Seconds = DEFAULT_SECONDS,
) -> None:
    """Recompute the Bayes factors that a manuscript reports."""
    from symbayes.cli.claims import audit_manuscript

    raise typer.Exit(audit_manuscript(manuscript, output, json, seconds))


@app.command()
def report(
    file: Path,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.tex|.pdf|.html|.md")],
    part: Annotated[
        Part, typer.Option(help="For .tex: a whole document, a fragment to \\input, or the macros for its numbers.")
    ] = Part.document,
    seconds: Seconds = DEFAULT_SECONDS,
) -> None:
    """Write a study's model, claims, verdicts and proofs as a document."""
    from symbayes.cli.claims import write_report

    raise typer.Exit(write_report(file, output, part.value, seconds))


@app.command()
def example(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list them.")] = None,
    output: Output = None,
    json: Json = False,
) -> None:
    """List the worked studies, or write one out to start from."""
    from symbayes.cli.examples import show_example

    show_example(name, output, json)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, since tables and claims hold any text
    gc.set_threshold(50_000)  # importing SymPy makes many objects, and none of them is garbage
    try:
        app()
    except (InputError, Unsupported) as error:
        message = "".join(c if c.isprintable() or c == "\n" else " " for c in str(error))
        typer.echo(f"{'Error' if isinstance(error, InputError) else 'No answer'}: {message}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 3)
    finally:
        gc.freeze()  # nor is it worth collecting them at exit
