"""Formulas that fit the page: long ones name their parts, and break between terms or factors."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import sympy
from sympy import Add, Expr

from symbayes.report.document import Block, Display, Math, equation, say
from symbayes.symbolic.functions import Binder, symbol
from symbayes.symbolic.latex import latex
from symbayes.symbolic.layout import Negative, fraction, is_negated, ordered_terms
from symbayes.symbolic.special import SPECIAL
from symbayes.symbolic.text import text
from symbayes.symbolic.values import free_samples

_LINE = 68  # about as many characters of mathematics as a line holds
_NARROWEST_PART, _MOST_PARTS = 12, 30
_ARGUMENTS = {
    "betainc": "a b x",
    "gammap": "a x",
    "gammaq": "a x",
    "tcdf": "d x",
    "voigt": "x s r",
    "nctratio": "t d c",
}


def width(expr: Expr, negative: Negative | None = None) -> float:
    """Roughly, in characters."""
    if expr.is_Atom:
        return len(text(expr)) if expr.is_Integer else 2
    if expr.is_Mul:
        return max(
            sum(width(factor, negative) + 0.4 + 2 * factor.is_Add for factor in side)
            for side in fraction(expr, negative)
        )
    if expr.is_Pow:
        return width(expr.base) + 2 * (not expr.base.is_Atom) + 0.6 * width(expr.exp)
    inner = sum(width(arg, negative) + 1.2 for arg in expr.args)
    return float(inner - 2 if expr.is_Add else inner + 2)


def displayed(left: Any, expr: Expr, negative: Negative | None = None) -> list[Block]:
    """`left = expr`. In plain text the formula stays whole, so that it can be pasted back in."""
    parts = _Parts(expr, negative)
    right = Math(text(expr, negative), parts.chunks(expr))
    if isinstance(left, Expr):
        left = Math(text(left), _chunks(left, None))
    blocks: list[Block] = [Display(right if left is None else equation(left, right))]
    for index, (name, part) in enumerate(parts.named):  # the list grows as parts name their own parts
        first, *rest = equation(name, Math("", parts.chunks(part))).chunks
        blocks.append(Display(Math("", (first if index else rf"\text{{where}}\;\;{first}", *rest))))
    return blocks


class _Parts:
    """The parts of a formula that have been given names."""

    def __init__(self, whole: Expr, negative: Negative | None) -> None:
        self.negative = negative
        self.names = fresh_symbols("A", whole.atoms(sympy.Symbol))
        self.named: list[tuple[Expr, Expr]] = []

    def chunks(self, expr: Expr) -> tuple[str, ...]:
        """Its LaTeX, once enough parts are named for each term to fit a line."""
        while len(self.named) < _MOST_PARTS and (part := self._worth_naming(expr)) is not None:
            name = next(self.names)
            self.named.append((name, part))
            expr = expr.xreplace({part: name})
        return _chunks(expr, self.negative)

    def _worth_naming(self, expr: Expr) -> Expr | None:
        """The widest part of the widest term, with preference for one that fits a line or can be broken."""
        term = max(Add.make_args(expr), key=self._width)
        if self._width(term) <= _LINE:
            return None
        parts = [part for part in _nameable(term) if part is not term and self._width(part) > _NARROWEST_PART]
        return max(parts, key=lambda part: (part.is_Add or self._width(part) <= _LINE, self._width(part)), default=None)

    def _width(self, expr: Expr) -> float:
        return width(expr, self.negative)


def fresh_symbols(letter: str, taken: Iterable[Expr]) -> Iterator[Expr]:
    """A1, A2 and so on, but for those that are taken."""
    names = {x.name for x in taken}
    return (symbol(name) for number in count(1) if (name := f"{letter}{number}") not in names)


def _nameable(expr: Expr) -> Iterator[Expr]:
    """The parts that mean something on their own: not those with a bound variable or a sample's entry."""
    if not free_samples(expr) and not expr.is_Pow:
        yield expr
    if not isinstance(expr, Binder):
        for arg in expr.args:
            yield from _nameable(arg)


def _chunks(expr: Expr, negative: Negative | None) -> tuple[str, ...]:
    if not expr.is_Add or width(expr, negative) <= _LINE / 2:
        return (latex(expr, negative),)
    first, *rest = ordered_terms(expr)
    return (
        latex(first, negative),
        *(f"{{}}- {latex(-t, negative)}" if is_negated(t) else f"{{}}+ {latex(t, negative)}" for t in rest),
    )


def legend(expr: Expr) -> list[Block]:
    """What the special functions in a formula are."""
    return [say(_signature(function), f" is {function.meaning}.") for function in SPECIAL if expr.has(function)]


def _signature(function: Any) -> Math:
    name = function.__name__
    if name not in _ARGUMENTS:
        return Math(name, (function.template.format(*[r"\cdot"] * function.arity()),))
    arguments = _ARGUMENTS[name].split()
    return Math(f"{name}({', '.join(arguments)})", (function.template.format(*arguments),))
