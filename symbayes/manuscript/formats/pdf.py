"""The text of a PDF."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTTextContainer, LTTextLine
from pdfminer.psexceptions import PSException

from symbayes.errors import InputError
from symbayes.files import MAX_BYTES, reading

_LAYOUT = LAParams(line_overlap=0.3, char_margin=3, boxes_flow=None)


def pdf_text(path: Path) -> str:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    with reading(path, MAX_BYTES):
        try:
            text = "\n".join(line for page in extract_pages(path, laparams=_LAYOUT) for line in _lines(page))
        except PSException as error:
            raise InputError(f"{path} cannot be read as a PDF: {error}") from None
    if not text.strip():
        raise InputError(f"{path} has no text. If it is a scan, run it through OCR first.")
    return text


def _lines(container: Any) -> Iterator[str]:
    for item in container:
        if isinstance(item, LTTextLine):
            yield "".join(_characters(item)).rstrip("\n")
        elif isinstance(item, LTTextContainer):
            yield from _lines(item)


def _characters(line: LTTextLine) -> Iterator[str]:
    """In a PDF, an exponent is only a smaller character that stands higher."""
    base, was_raised = None, False
    for char in line:
        if isinstance(char, LTChar):
            if base is None or char.size >= 0.9 * base.size:
                base = char
            is_raised = char.matrix[5] > base.matrix[5] + 0.15 * base.size
            if is_raised and not was_raised:
                yield "^"
            was_raised = is_raised
        yield char.get_text()
