"""A user's text for pdflatex, which must neither run it nor stop at a character that it cannot set."""

import unicodedata

from symbayes.syntax.names import GREEK

_MATHS = {
    **{sign: sign for sign in "<>|"},
    **{letter: rf"\{name}" for letter, name in GREEK.items()},
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "×": r"\times",
    "·": r"\cdot",
    "−": "-",
    "±": r"\pm",
    "∞": r"\infty",
    "→": r"\to",
    "∈": r"\in",
    "√": r"\surd",
}
_ESCAPES = {
    **{sign: rf"\{sign}" for sign in "#$%&_{}"},
    **{sign: rf"\ensuremath{{{command}}}" for sign, command in _MATHS.items()},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "-": "-{}",
}
_SET_BY_INPUTENC = set("–—‘’“”„…€§°£©«»¿¡ßæÆøØåÅœŒłŁđĐþÞðÐı")
_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328")
_LONGEST_WORD = 30  # a longer one may break anywhere


def escaped(text: str) -> str:
    return " ".join(map(_word, unicodedata.normalize("NFC", text).split(" ")))


def _word(word: str) -> str:
    return (r"\allowbreak{}" if len(word) > _LONGEST_WORD else "").join(map(_character, word))


def _character(c: str) -> str:
    if c in _ESCAPES or c.isspace():
        return _ESCAPES.get(c, " ")
    if (c.isascii() and c.isprintable()) or c in _SET_BY_INPUTENC or _is_accented_latin(c):
        return c
    plain, form = unicodedata.normalize("NFKC", c), unicodedata.decomposition(c).partition(" ")[0]
    if plain.isdigit() and form in ("<sub>", "<super>"):
        return rf"\text{form[1:-1]}script{{{plain}}}"
    return escaped(plain) if plain != c else f"{{[}}U+{ord(c):04X}{{]}}"


def _is_accented_latin(c: str) -> bool:
    base, *marks = list(unicodedata.normalize("NFD", c))
    return base.isascii() and ord(c) < 0x180 and bool(marks) and set(marks) <= _ACCENTS
