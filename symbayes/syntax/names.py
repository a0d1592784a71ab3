"""One spelling for each name, however it was typed or pasted."""

import re
import unicodedata


def _letter_name(letter: str) -> str:
    *_, case, _, name = unicodedata.name(letter).replace("LAMDA", "LAMBDA").split()
    return name.title() if case == "CAPITAL" else name.lower()


GREEK = {letter: _letter_name(letter) for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}
_SPELLED = str.maketrans({**GREEK, "∞": "oo"})


def spell(name: str) -> str:
    """`θ₁` is `theta1`, and an italic `𝑛` is `n`."""
    return name if name.isascii() else unicodedata.normalize("NFKC", name).translate(_SPELLED)


def is_name(text: str) -> bool:
    return re.fullmatch(r"[^\W\d]\w*", text) is not None
