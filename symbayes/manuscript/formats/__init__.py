"""A manuscript as plain lines, with exponents marked by ^ and the markup gone."""

import re
import unicodedata
from pathlib import Path

from symbayes.errors import InputError
from symbayes.files import read_text
from symbayes.manuscript.formats.markup import latex_text, markdown_text
from symbayes.manuscript.formats.tables import with_rows_spelled_out

_MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")
_PLAIN_SIGNS = str.maketrans("−–‐‑⋅·’∼", "----××'~", "\u00ad\u200b")


def manuscript_text(path: Path) -> str:
    """One line for each of the file's lines; for Word, one for each paragraph."""
    try:
        text = _extracted(path)
    except ImportError:
        raise InputError(
            f'reading {path.suffix} files needs the audit extra: pip install ".[audit]" in the symbayes folder'
        ) from None
    text = re.sub("[⁻⁺⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = re.sub("[\u2009\u202f\u00a0](?<=\\d.)(?=\\d{3}(?!\\d))", "", text)  # between thousands
    text = re.sub(r"·(?<=\d·)(?=\d)(?!10\s*\^)", ".", text)  # the decimal point of some medical journals
    return with_rows_spelled_out(unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS))


def _extracted(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix == ".txt":
        return read_text(path)
    if suffix in _MARKDOWN:
        return markdown_text(read_text(path))
    if suffix == ".tex":
        return latex_text(read_text(path))
    if suffix == ".docx":
        from symbayes.manuscript.formats.word import word_text

        return word_text(path)
    if suffix == ".pdf":
        from symbayes.manuscript.formats.pdf import pdf_text

        return pdf_text(path)
    raise InputError(f"{path} is not a .txt, .md, .tex, .docx or .pdf file")
