"""The text of a Word file, with its footnotes and tables."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from symbayes.errors import InputError
from symbayes.files import MAX_BYTES, reading
from symbayes.manuscript.sentences import PARAGRAPH_END

_MARKS = {qn("w:noBreakHyphen"): "-", qn("w:br"): " ", qn("w:tab"): " "}


def word_text(path: Path) -> str:
    """One line for each paragraph. A table's row stands on the line of its first one."""
    with reading(path):
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise InputError(f"{path} unpacks to more than the limit of {MAX_BYTES:,} bytes")
            document = docx.Document(str(path))
        except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
            raise InputError(f"{path} cannot be read as a Word document: {error}") from None
    links = document.part.rels.values()
    notes = [parse_xml(link.target_part.blob) for link in links if link.reltype.endswith(("/footnotes", "/endnotes"))]
    return "\n".join(line for root in (document.element, *notes) for line in _lines(root))


def _lines(element: Any) -> Iterator[str]:
    if element.tag == qn("w:p"):
        yield _text(element) + PARAGRAPH_END
        yield from ("" for _ in element.iterdescendants(qn("w:p")))
    elif element.tag == qn("w:tr") and len(cells := element.findall(qn("w:tc"))) > 1:
        yield " | ".join(" ".join(map(_text, cell.iter(qn("w:p")))) for cell in cells) + PARAGRAPH_END
        yield from [""] * (len(list(element.iter(qn("w:p")))) - 1)
    else:
        for child in element:
            yield from _lines(child)


def _text(paragraph: Any) -> str:
    text = "".join(map(_piece, paragraph.iter()))
    # Word may split one exponent over several runs.
    return re.sub(r"(?:\^[-−+\d]+){2,}", lambda runs: "^" + runs[0].replace("^", ""), text)


def _piece(element: Any) -> str:
    if element.tag not in (qn("w:t"), qn("m:t")):
        return _MARKS.get(element.tag, "")
    return ("^" if _is_raised(element) else "") + (element.text or "")


def _is_raised(text: Any) -> bool:
    align = text.getparent().find(f"{qn('w:rPr')}/{qn('w:vertAlign')}")
    if align is not None and align.get(qn("w:val")) == "superscript":
        return True
    return any(parent.tag == qn("m:sup") for parent in text.iterancestors())
