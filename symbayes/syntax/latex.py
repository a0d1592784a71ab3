"""A paper's formula, typed as LaTeX, as a syntax tree. What could be read in two ways is refused."""

import re

from symbayes.errors import InputError
from symbayes.limits import MAX_BRACKETS
from symbayes.syntax.names import GREEK, spell
from symbayes.syntax.parser import parse_one
from symbayes.syntax.tree import Node, error_at

_IGNORED = (
    r"\s+|[~$&]|\\[,;:! ]|\\\\|\\(?:left|right|[bB]igg?[lr]?|displaystyle|textstyle|q?quad|limits)(?![a-zA-Z])|\{\}"
)
_TOKEN = re.compile(
    rf"({_IGNORED})|(\\(?:mathrm|operatorname|text|mathit|textrm)\s*\{{\s*(\w+)\s*\}}|\\[a-zA-Z]+|\\.|BF|<=|>=|.)",
    re.DOTALL,
)
_RELATIONS = {
    "=": "=",
    "<": "<",
    ">": ">",
    "<=": "<=",
    ">=": ">=",
    r"\le": "<=",
    r"\leq": "<=",
    r"\ge": ">=",
    r"\geq": ">=",
    r"\ne": "!=",
    r"\neq": "!=",
    r"\approx": "≈",
}
_BRACKETS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "|": "|", r"\lvert": r"\rvert"}
_FUNCTIONS = {
    "Gamma": "gamma",
    "B": "beta",
    "Beta": "beta",
    "Phi": "Phi",
    "erf": "erf",
    "erfc": "erfc",
    "min": "min",
    "max": "max",
}
_OPERATORS = {
    "exp": "exp",
    "log": "log",
    "ln": "log",
    "sin": "sin",
    "cos": "cos",
    "arctan": "atan",
    "tanh": "tanh",
    "cosh": "cosh",
    "sinh": "sinh",
}
_LETTERS = {name: name for name in GREEK.values()} | {
    "varepsilon": "epsilon",
    "vartheta": "theta",
    "varphi": "phi",
    "infty": "oo",
    "ell": "l",
}
_INDEXED = {
    "I": "betainc({args}, {index})",
    "K": "besselk({index}, {args})",
    "D": "pcfd({index}, {args})",
    "T": "tcdf({index}, {args})",
}
_STOPS = {"", "+", "-", "−", ",", ";", ")", "]", "}", r"\}", r"\rvert", r"\over", r"\choose", *_RELATIONS}


def parse_latex(source: str) -> Node:
    return parse_one(_Reader(source.strip().rstrip(".,")).whole())


class _Reader:
    """Recursive descent, since TeX's tokens are single characters and their meaning depends on what follows."""

    def __init__(self, source: str) -> None:
        self.source, self.at, self.depth = source, 0, 0
        self.tokens = [((m[3] and f"\\{m[3]}") or m[2], m.start()) for m in _TOKEN.finditer(source) if not m[1]]
        self.open_bars, self.indices = 0, set[str]()
        if word := re.search(r"(?<![\\{a-zA-Z])(?:[a-z]{4,}|exp|log|ln)(?![a-zA-Z])", source):
            raise error_at(
                source,
                word.start(),
                f"in LaTeX, {word[0]} is a product of letters. Write \\{word[0]}, or put \\, between factors.",
            )

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead][0] if self.at + ahead < len(self.tokens) else ""

    def take(self, *wanted: str) -> str:
        token = self.peek()
        if not token or (wanted and token not in wanted):
            raise self.error(f"{wanted[0] if wanted else 'more'} should follow here")
        self.at += 1
        return token

    def error(self, message: str) -> InputError:
        return error_at(
            self.source, self.tokens[self.at][1] if self.peek() else len(self.source), f"in the LaTeX, {message}"
        )

    def whole(self) -> str:
        result = self.sum()
        while self.peek() in _RELATIONS:
            result += f" {_RELATIONS[self.take()]} {self.sum()}"
        if self.peek():
            raise self.error(f"{self.peek()} is not expected here")
        return result

    def sum(self) -> str:
        result = "" if self.peek() in ("+", "-", "−") else self.product()
        while self.peek() in ("+", "-", "−"):
            result += f" {self.take()} {self.product()}"
        if self.peek() in (r"\over", r"\choose"):
            return f"({result})/({self.sum()})" if self.take() == r"\over" else f"binomial({result}, {self.sum()})"
        return result

    def ends(self) -> bool:
        return self.peek() in _STOPS or (self.peek() == "|" and self.open_bars > 0)

    def product(self) -> str:
        result, divided = self.factor(), False
        while not self.ends():
            if self.peek() in ("/", r"\div", r"\cdot", r"\times", "*"):
                divided = self.take() in ("/", r"\div")
            elif divided:
                raise self.error("a/bc could mean a/(bc) or (a/b)c. Use \\frac or brackets.")
            elif self.peek().isdigit() or (
                self.peek().endswith("frac") and result.isdigit() and self.peek(2).isdigit() and self.peek(3) == "}"
            ):
                raise self.error(
                    "a number right after a factor is ambiguous. Put braces around an exponent, or \\cdot before "
                    "a factor."
                )
            result += ("/" if divided else "*") + self.factor()
        return result

    def factor(self) -> str:
        result = self.atom()
        while self.peek() in ("^", "!"):
            if self.take() == "!":
                if self.peek() == "!":
                    raise self.error("!! is not supported")
                result = f"factorial({result})"
            else:
                result = f"exp({self.argument()})" if result == "e" else f"{result}^({self.argument()})"
                if self.peek() == "^":
                    raise self.error("a double superscript needs braces")
        return result

    def argument(self) -> str:
        """A braced group, or one token."""
        return self.atom() if self.peek() == "{" else self.take() if self.peek().isdigit() else self.letter()

    def letter(self) -> str:
        token = self.take()
        if token.isalpha() or (token.startswith("\\") and token[1:] in _LETTERS):
            return _LETTERS.get(token[1:], spell(token))
        self.at -= 1
        raise self.error(f"{token} is not understood")

    def subscript(self) -> str:
        self.take("_")
        if self.peek() != "{":
            return self.take().lstrip("\\")
        self.take()
        parts = []
        while self.peek() != "}":
            parts.append(self.take().lstrip("\\"))
        self.take()
        return "".join(parts)

    def arguments(self) -> list[str]:
        self.depth += 1
        if self.depth > MAX_BRACKETS // 2:
            raise self.error("there are too many nested brackets")
        opening = self.take(*_BRACKETS)
        outer_bars, self.open_bars = self.open_bars, int(opening == "|")
        parts = [self.sum()]
        while self.peek() in (",", ";"):
            self.take()
            parts.append(self.sum())
        self.take(_BRACKETS[opening])
        self.open_bars, self.depth = outer_bars, self.depth - 1
        return parts

    def atom(self) -> str:
        token, word = self.peek(), self.peek().lstrip("\\")
        if token.isdigit() or token == ".":
            digits = ""
            while self.peek().isdigit() or self.peek() == ".":
                digits += self.take()
            return digits
        if token in _BRACKETS:
            inner, *others = self.arguments()
            if others:
                raise self.error("a list in brackets needs a known function before it")
            return f"abs({inner})" if token in ("|", r"\lvert") else f"({inner})"
        if token == "_":
            return self.hypergeometric()
        if token.startswith("\\") and (result := self.command(word)):
            return result
        if word == "BF":
            self.take()
            order = self.subscript() if self.peek() == "_" else ""
            if order not in ("10", "01"):
                raise self.error("write BF_{10} or BF_{01}, which compare the hypotheses named H1 and H0")
            return f"BF(H{order[0]}, H{order[1]})"
        if word in _FUNCTIONS and self.peek(1) in _BRACKETS:
            self.take()
            return f"{_FUNCTIONS[word]}({', '.join(self.arguments())})"
        return self.name()

    def hypergeometric(self) -> str:
        above = self.subscript()
        self.take("F", r"\F")
        return f"hyp{above}f{self.subscript()}({', '.join(self.arguments())})"

    def command(self, word: str) -> str | None:
        if word in ("frac", "dfrac", "tfrac", "binom", "dbinom", "tbinom"):
            self.take()
            top, bottom = self.argument(), self.argument()
            return f"(({top})/({bottom}))" if word.endswith("frac") else f"binomial({top}, {bottom})"
        if word == "sqrt":
            self.take()
            degree = self.arguments()[0] if self.peek() == "[" else None
            return f"sqrt({self.argument()})" if degree is None else f"(({self.argument()})^(1/({degree})))"
        if word in ("bar", "overline", "hat", "tilde"):
            self.take()
            return (
                self.argument().strip("()")
                + word.replace("overline", "bar")
                + (self.subscript() if self.peek() == "_" else "")
            )
        if word in ("sum", "prod") or (word in ("min", "max") and self.peek(1) == "_"):
            return self.reduction(word)
        if word not in _OPERATORS:
            return None
        self.take()
        base = self.subscript() if word == "log" and self.peek() == "_" else ""
        bracketed = self.peek() in _BRACKETS
        inner = self.atom() if bracketed else self.factor()
        if (not bracketed and not self.ends() and self.peek()[1:] not in _OPERATORS) or (
            bracketed and self.peek() == "^"
        ):
            raise self.error(f"it is not clear how far \\{word} reaches. Use brackets.")
        return f"(log({inner})/log({base}))" if base else f"{_OPERATORS[word]}({inner})"

    def reduction(self, word: str) -> str:
        self.take()
        index, _, first = (self.subscript() if self.peek() == "_" else "i").partition("=")
        last = self.take() and self.argument() if self.peek() == "^" else None
        self.indices.add(index)
        start = self.at
        body = self.product()
        self.indices.discard(index)
        tokens = [token for token, _ in self.tokens[start : self.at]]
        if any(a == "_" and index in (b, c) for a, b, c in zip(tokens, tokens[1:], [*tokens[2:], ""], strict=False)):
            if first not in ("", "1") or (last or "n").strip("()").isdigit() or not (last or "n").strip("()").isalnum():
                raise self.error("a sum over a sample must take in all of it")
            return f"{word}({body})"
        if word != "sum" or not first or last is None:
            raise self.error("this needs a sample such as x_i, or both its limits")
        return f"sum({body}, {index}, {first}, {last})"

    def name(self) -> str:
        token = self.peek()
        name = (
            self.take()[1:]
            if token[:1] == "\\"
            and token[1:].isalnum()
            and self.source[self.tokens[self.at][1] :].startswith((r"\math", r"\text", r"\oper"))
            else self.letter()
        )
        if self.peek() == "_":
            start = self.at
            if name in _INDEXED:
                self.take()
                index = self.argument()
                if self.peek() == "(":
                    return _INDEXED[name].format(index=index, args=", ".join(self.arguments()))
                self.at = start
            index = self.subscript()
            if not index.isalnum():
                raise self.error("a subscript must be a plain label")
            name += "" if index in self.indices else index if index.isdigit() or index.isupper() else f"_{index}"
        if self.peek() == "(" and self.peek(2) == ")":
            raise self.error(f"{name}(...) could be a product or a function. Write {name} \\cdot for a product.")
        return name
