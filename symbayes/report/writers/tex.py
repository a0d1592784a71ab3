"""A document as LaTeX. A user's text never reaches TeX as a command."""

import shutil
import subprocess
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

from symbayes.errors import InputError
from symbayes.report.document import (
    Block,
    Display,
    Document,
    Figure,
    Heading,
    Inline,
    Items,
    Math,
    Paragraph,
    Table,
    number,
)
from symbayes.syntax.names import GREEK

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[T1]{fontenc}
\usepackage[utf8]{inputenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[a4paper,margin=25mm]{geometry}
\usepackage{amsmath,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5\baselineskip}
"""
_MACROS = r"""% Needs amsmath, graphicx and longtable. A piece of a formula shrinks only if it is wider than the line.
\providecommand{\symbayesfit}[1]{\leavevmode\begingroup\sbox0{$#1$}%
  \ifdim\wd0>0.97\linewidth\resizebox{0.97\linewidth}{!}{\usebox0}\else\usebox0\fi\endgroup\allowbreak}
\providecommand{\symbayesdisplay}[1]{\par\nopagebreak{\centering\lineskip=5pt\lineskiplimit=5pt #1\par}}
"""
_CITE = r"""% \symbayes{key} is a checked number. An unknown key is an error.
\providecommand{\symbayes}[1]{\ifcsname symbayes:#1\endcsname\ensuremath{\csname symbayes:#1\endcsname}%
  \else\PackageError{symbayes}{No checked number is called #1}{}\fi}
"""
_ESCAPES = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "[": "{[}",
    "]": "{]}",
    "-": "-{}",
    "`": "\\textasciigrave{}",
    **{
        c: rf"\ensuremath{{{tex}}}"
        for c, tex in zip(
            "<>|≤≥≠≈×·−±∞→∈√",
            [
                r"<",
                r">",
                r"|",
                r"\le",
                r"\ge",
                r"\ne",
                r"\approx",
                r"\times",
                r"\cdot",
                r"-",
                r"\pm",
                r"\infty",
                r"\to",
                r"\in",
                r"\surd",
            ],
            strict=True,
        )
    },
    **{letter: rf"\ensuremath{{\{name}}}" for letter, name in GREEK.items()},
}
_SET_BY_INPUTENC = set("–—‘’“”„…€§°£©«»¿¡ßæÆøØåÅœŒłŁđĐþÞðÐı")
_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328")
_SECONDS = 120


def escaped(text: str) -> str:
    def one(c: str) -> str:
        if c in _ESCAPES or c.isspace():
            return _ESCAPES.get(c, " ")
        base, *marks = list(unicodedata.normalize("NFD", c))
        if (
            (c.isascii() and c.isprintable())
            or c in _SET_BY_INPUTENC
            or (base.isascii() and ord(c) < 0x180 and marks and set(marks) <= _ACCENTS)
        ):
            return c
        plain = unicodedata.normalize("NFKC", c)
        if plain.isdigit() and (form := unicodedata.decomposition(c).split()[0]) in ("<sub>", "<super>"):
            return rf"\text{form[1:-1]}script{{{plain}}}"
        return escaped(plain) if plain != c else f"{{[}}U+{ord(c):04X}{{]}}"

    words = unicodedata.normalize("NFC", text).split(" ")
    return " ".join((r"\allowbreak{}" if len(word) > 30 else "").join(map(one, word)) for word in words)


def numbers(document: Document) -> str:
    lines = (
        rf"\expandafter\gdef\csname symbayes:{key}\endcsname{{{number(value).chunks[0]}}}"
        for key, value in document.numbers.items()
    )
    return _CITE + "".join(f"{line}\n" for line in lines)


def tex(document: Document, save: Callable[[Figure], str], fragment: bool = False) -> str:
    """`save` stores a figure, and gives the name to include it by."""
    body = _blocks(document.blocks, save, 0)
    if fragment:
        return f"{_MACROS}{numbers(document)}\n\\begingroup\\raggedright\n{body}\n\\par\\endgroup\n"
    title = rf"\begin{{center}}\Large {escaped(document.title)}\end{{center}}"
    return f"{_PREAMBLE}{_MACROS}{numbers(document)}\n\\begin{{document}}\n{title}\n\\raggedright\n\n{body}\n\\end{{document}}\n"


def _inline(part: Inline) -> str:
    if isinstance(part, Math):
        return "".join(
            rf"\symbayesfit{{{chunk}}}" if len(chunk) > 60 else f"${chunk}$\\allowbreak{{}}" for chunk in part.chunks
        ).removesuffix(r"\allowbreak{}")
    return escaped(part) if isinstance(part, str) else rf"\textbf{{{escaped(part.text)}}}"


def _blocks(blocks: Iterable[Block], save: Callable[[Figure], str], depth: int) -> str:
    return "\n\n".join(_block(block, save, depth) for block in blocks)


def _block(block: Block, save: Callable[[Figure], str], depth: int) -> str:
    if isinstance(block, Heading):
        return rf"\{'sub' * (block.level - 1)}section*{{\raggedright {escaped(block.text)}}}"
    if isinstance(block, Paragraph):
        return "".join(map(_inline, block.parts))
    if isinstance(block, Display):
        return (
            "\\symbayesdisplay{%\n"
            + "".join(f"  \\symbayesfit{{\\displaystyle {chunk}}}%\n" for chunk in block.math.chunks)
            + "}"
        )
    if isinstance(block, Items):
        items = [_blocks(item, save, depth + 1) for item in block.items]
        if depth >= 4:  # LaTeX nests no deeper
            return "\n\n".join(items)
        return (
            "\\begin{itemize}\\setlength{\\itemsep}{1pt}\\setlength{\\parskip}{1pt}\n"
            + "".join(f"\\item {item}\n" for item in items)
            + "\\end{itemize}"
        )
    if isinstance(block, Table):
        share = 0.84 - 0.14 * (len(block.header) - 1)
        columns = "".join(rf"p{{{share:.2f}\linewidth}}" if i == block.wide else "l" for i in range(len(block.header)))
        head, *rows = (
            " & ".join((r"\raggedright " if i == block.wide else "") + _inline(cell) for i, cell in enumerate(row))
            + r" \tabularnewline"
            for row in (block.header, *block.rows)
        )
        return "\n".join(
            [
                rf"\begin{{longtable}}{{{columns}}}",
                r"\hline",
                head,
                r"\hline\endhead",
                *rows,
                r"\hline",
                r"\end{longtable}",
            ]
        )
    return rf"\begin{{center}}\includegraphics[width=0.8\linewidth]{{{save(block)}}}\\*\small {escaped(block.caption)}\end{{center}}"


def compile_pdf(source: Path) -> Path:
    """Run pdflatex beside the source, without shell escape."""
    if (program := shutil.which("pdflatex")) is None:
        raise InputError(
            "a PDF needs pdflatex, which is not installed. Install TeX Live or MiKTeX, or write .tex, .html or "
            ".md instead."
        )
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", source.name]
    try:
        for _ in range(2):  # a long table settles its columns in the second run
            done = subprocess.run(
                command,
                cwd=source.parent,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
                stdin=subprocess.DEVNULL,
            )
    except subprocess.TimeoutExpired:
        raise InputError(f"pdflatex did not finish in {_SECONDS} s") from None
    if done.returncode:
        raise InputError(
            "pdflatex failed: "
            + next((line for line in done.stdout.splitlines() if line.startswith("!")), done.stdout[-300:])
        )
    return source.with_suffix(".pdf")
