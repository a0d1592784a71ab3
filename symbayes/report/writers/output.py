"""A document to a file, in the format that its name says."""

import re
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from symbayes.errors import InputError
from symbayes.files import replacing
from symbayes.report.document import Document, Figure
from symbayes.report.writers import tex
from symbayes.report.writers.html import web_page
from symbayes.report.writers.markdown import markdown

PARTS = ("document", "fragment", "numbers")


def check_target(path: Path, part: str) -> str:
    suffix = path.suffix.lower()
    if suffix not in (".tex", ".pdf", ".html", ".md"):
        raise InputError(f"the report's name must end in .tex, .pdf, .html or .md, not {path.name!r}")
    if part not in PARTS or (part != "document" and suffix != ".tex"):
        raise InputError(f"a part is one of {', '.join(PARTS)}, and only a .tex file can be less than a document")
    return suffix


def write(document: Document, path: Path, part: str = "document", source: Path | None = None) -> None:
    """Figures for .tex and .md go beside the file. Nothing is replaced unless all was written."""
    suffix, numbers = check_target(path, part), count(1)
    with ExitStack() as stack:
        draft = stack.enter_context(replacing(path, source))

        def save(block: Figure) -> str:
            name = f"{re.sub(r'[^A-Za-z0-9-]', '-', path.stem)}-figure-{next(numbers)}.{'svg' if suffix == '.md' else 'pdf'}"
            block.figure.savefig(
                draft.with_name(name) if suffix == ".pdf" else stack.enter_context(replacing(path.with_name(name)))
            )
            return name

        if suffix == ".pdf":
            script = draft.with_name("symbayes-report.tex")
            script.write_text(tex.tex(document, save), encoding="utf-8")
            tex.compile_pdf(script).replace(draft)
        elif suffix == ".tex":
            draft.write_text(
                tex.numbers(document) if part == "numbers" else tex.tex(document, save, part == "fragment"),
                encoding="utf-8",
            )
        else:
            draft.write_text(web_page(document) if suffix == ".html" else markdown(document, save), encoding="utf-8")
