"""Markdown and LaTeX as plain text. Every line stays where it is."""

import html
import re

from symbayes.syntax.names import GREEK

_COMMANDS = {
    **{name: letter for letter, name in GREEK.items()},
    **dict.fromkeys(["times", "cdot"], "×"),
    **dict.fromkeys(["approx", "sim", "simeq"], "≈"),
    **dict.fromkeys(["ge", "geq"], "≥"),
    **dict.fromkeys(["le", "leq"], "≤"),
    **dict.fromkeys(["gg", "textgreater"], ">"),
    **dict.fromkeys(["ll", "textless"], "<"),
    **dict.fromkeys(["textsuperscript", "textasciicircum"], "^"),
    "log": " log",
    "ln": " ln",
    "sqrt": "√",
    "textminus": "-",
    "BF": "BF",
}
_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"


def markdown_text(source: str) -> str:
    text = _blanked(r"<!--.*?(?:-->|\Z)", source).replace("<sup>", "^")
    text = html.unescape(re.sub(r"</?(?:sub|sup|i|b|em|strong)>", "", text))
    text = re.sub(r"(?<=\d)\s*\\?\*\s*(?=10\s*\^)", " × ", text)
    text = re.sub(r"\^([-−+]?\d+)\^", r"^\1", text)
    return _without_commands(re.sub(r"\\?[~*`]", "", text))


def latex_text(source: str) -> str:
    text = _blanked(r"\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)", re.sub(r"(?<!\\)%.*", "", source))
    text = re.sub(r"\\(?:label|[a-z]*ref|cmidrule(?:\(\w+\))?|cline)\{[^{}\n]*\}", "", text)
    text = re.sub(r"(?<!\\)&", "|", text)
    return _without_commands(text.replace("~", " ").replace("--", "-"))


def _blanked(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda found: "\n" * found[0].count("\n"), text, flags=re.DOTALL)


def _without_commands(text: str) -> str:
    text = re.sub(r"(?<=\d)\\,(?=\d{3}(?!\d))|\\[()\[\]!]", "", text)
    text = re.sub(rf"\\[dt]?frac{_GROUP}{_GROUP}", r"\1/\2", text)
    text = re.sub(r"\\(?:(?P<command>[a-zA-Z]+)|(?P<sign>[<>=^%&])|[,;: \\])", _plain, text)
    return text.translate(str.maketrans("", "", "${}_"))


def _plain(escape: re.Match[str]) -> str:
    if escape["command"]:
        return _COMMANDS.get(escape["command"], "")
    return escape["sign"] or " "
