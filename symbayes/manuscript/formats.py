"""A manuscript as plain lines, with exponents marked by ^ and the markup gone."""

import html
import logging
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from symbayes.errors import InputError
from symbayes.files import read_text, reading

PARAGRAPH = "\u2029"  # ends a paragraph without adding a line
_MOST_BYTES = 200_000_000  # of a Word or PDF file, unpacked
_COMMANDS = {
    "times": "×",
    "cdot": "×",
    "approx": "≈",
    "sim": "≈",
    "simeq": "≈",
    "geq": "≥",
    "ge": "≥",
    "leq": "≤",
    "le": "≤",
    "gg": ">",
    "ll": "<",
    "log": " log",
    "ln": " ln",
    "textless": "<",
    "textgreater": ">",
    "textminus": "-",
    "textsuperscript": "^",
    "textasciicircum": "^",
    "chi": "χ",
    "rho": "ρ",
    "tau": "τ",
    "kappa": "κ",
}


def manuscript_text(path: Path) -> str:
    """One line for each of the file's lines; for Word, one for each paragraph."""
    readers = {
        ".txt": read_text,
        ".md": _markdown,
        ".markdown": _markdown,
        ".rmd": _markdown,
        ".qmd": _markdown,
        ".tex": _latex,
        ".docx": _word,
        ".pdf": _pdf,
    }
    if (reader := readers.get(path.suffix.lower())) is None:
        raise InputError(f"{path} is not a .txt, .md, .tex, .docx or .pdf file")
    try:
        text = reader(path)
    except ImportError:
        raise InputError(
            f'reading {path.suffix} files needs the audit extra: pip install ".[audit]" in the symbayes folder'
        ) from None
    text = re.sub("[⁻⁺]?[⁰¹²³⁴-⁹]+", lambda m: "^" + m[0], text)
    text = re.sub("(?<=\\d)[\u2009\u202f\u00a0](?=\\d{3}(?!\\d))", "", text)
    return unicodedata.normalize("NFKC", text).translate(str.maketrans("−–‐‑⋅·", "----××", "\u00ad\u200b"))


def _blanked(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda m: "\n" * m[0].count("\n"), text, flags=re.DOTALL)


def _markdown(path: Path) -> str:
    text = _blanked(r"<!--.*?(?:-->|\Z)", read_text(path)).replace("<sup>", "^")
    text = html.unescape(re.sub(r"</?(?:sub|sup|i|b|em|strong)>", "", text))
    text = re.sub(r"(?<=\d)\s*\\?\*\s*(?=10\s*\^)", " × ", text)
    return _plain_tex(re.sub(r"\^([-−+]?\d+)\^", r"^\1", text).replace("~", "").replace("*", "").replace("`", ""))


def _latex(path: Path) -> str:
    text = _blanked(r"\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)", re.sub(r"(?<!\\)%.*", "", read_text(path)))
    return _plain_tex(text.replace("~", " ").replace("--", "-"))


def _plain_tex(text: str) -> str:
    text = re.sub(r"(?<=\d)\\,(?=\d{3}(?!\d))|\\[()\[\]!]", "", text)
    text = re.sub(
        r"\\([a-zA-Z]+)|\\([<>=^])|\\[,;: \\]",
        lambda m: m[2] or (_COMMANDS.get(m[1], "BF" if m[1] == "BF" else "") if m[1] else " "),
        text,
    )
    return text.translate(str.maketrans("", "", "${}_"))


def _word(path: Path) -> str:
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import qn

    with reading(path):
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                    raise InputError(f"{path} unpacks to more than the limit of {_MOST_BYTES:,} bytes")
            document = docx.Document(str(path))
        except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
            raise InputError(f"{path} cannot be read as a Word document: {error}") from None
    notes = [
        parse_xml(r.target_part.blob)
        for r in document.part.rels.values()
        if r.reltype.endswith(("/footnotes", "/endnotes"))
    ]

    def piece(element: Any) -> str:
        if element.tag not in (qn("w:t"), qn("m:t")):
            return (
                "-" if element.tag == qn("w:noBreakHyphen") else " " if element.tag in (qn("w:br"), qn("w:tab")) else ""
            )
        align = element.getparent().find(f"{qn('w:rPr')}/{qn('w:vertAlign')}")
        raised = align is not None and align.get(qn("w:val")) == "superscript"
        return "^" * (raised or any(parent.tag == qn("m:sup") for parent in element.iterancestors())) + (
            element.text or ""
        )

    paragraphs = (p for root in (document.element, *notes) for p in root.iter(qn("w:p")))
    return "\n".join(
        re.sub(
            r"\^([-−+\d]+)((?:\^[-−+\d]+)+)", lambda m: f"^{m[1]}{m[2].replace('^', '')}", "".join(map(piece, p.iter()))
        )
        + PARAGRAPH
        for p in paragraphs
    )


def _pdf(path: Path) -> str:
    from pdfminer.high_level import extract_pages
    from pdfminer.layout import LAParams
    from pdfminer.psexceptions import PSException

    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    with reading(path):
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path} is larger than the limit of {_MOST_BYTES:,} bytes")
        try:
            lines = [
                line
                for page in extract_pages(path, laparams=LAParams(line_overlap=0.3, char_margin=3, boxes_flow=None))
                for line in _lines(page)
            ]
        except PSException as error:
            raise InputError(f"{path} cannot be read as a PDF: {error}") from None
    if not any(line.strip() for line in lines):
        raise InputError(f"{path} has no text. If it is a scan, run it through OCR first.")
    return "\n".join(lines)


def _lines(container: Any) -> Iterator[str]:
    """In a PDF, an exponent is only a smaller character that stands higher."""
    from pdfminer.layout import LTChar, LTTextContainer, LTTextLine

    for item in container:
        if isinstance(item, LTTextLine):
            text, base, was_raised = "", None, False
            for char in item:
                if isinstance(char, LTChar):
                    raised = (
                        base is not None
                        and char.size < 0.9 * base.size
                        and char.matrix[5] > base.matrix[5] + 0.15 * base.size
                    )
                    text += "^" * (raised and not was_raised)
                    base, was_raised = base if base is not None and char.size < 0.9 * base.size else char, raised
                text += char.get_text()
            yield text.rstrip("\n")
        elif isinstance(item, LTTextContainer):
            yield from _lines(item)
