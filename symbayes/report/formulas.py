"""Formulas that fit the page: long ones name their parts, and break between terms or factors."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import sympy
from sympy import Add, Expr

from symbayes.report.document import Block, Display, Math, equation, say
from symbayes.symbolic.functions import SPECIAL, Binder, symbol
from symbayes.symbolic.latex import latex
from symbayes.symbolic.layout import Negative, fraction, is_negated, ordered_terms
from symbayes.symbolic.text import text
from symbayes.symbolic.values import free_samples

_LINE = 68  # about as many characters of mathematics as a line holds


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
    taken = {s.name for s in expr.atoms(sympy.Symbol)}
    names = (symbol(f"A{i}") for i in count(1) if f"A{i}" not in taken)
    parts: list[tuple[Expr, Expr]] = []
    lines = [Math(text(expr, negative), _chunks(_shortened(expr, names, parts, negative), negative))]
    left = Math(text(left), _chunks(left, None)) if isinstance(left, Expr) else left
    blocks: list[Block] = [Display(lines[0] if left is None else equation(left, lines[0]))]
    for name, part in parts:  # the list grows as parts name their own parts
        definition = equation(name, Math("", _chunks(_shortened(part, names, parts, negative), negative)))
        blocks.append(
            Display(
                Math("", (r"\text{where}\;\;" * (name is parts[0][0]) + definition.chunks[0], *definition.chunks[1:]))
            )
        )
    return blocks


def _shortened(expr: Expr, names: Iterator[Expr], parts: list[tuple[Expr, Expr]], negative: Negative | None) -> Expr:
    pieces = Add.make_args(expr)
    while (
        len(parts) < 30
        and (widest := max(pieces, key=lambda piece: width(piece, negative)))
        and width(widest, negative) > _LINE
    ):
        candidates = [node for node in _nameable(widest) if node is not widest and width(node, negative) > 12]
        if not candidates:
            break
        part = max(candidates, key=lambda node: (width(node, negative) <= _LINE or node.is_Add, width(node, negative)))
        parts.append((next(names), part))
        expr = expr.xreplace({part: parts[-1][0]})
        pieces = Add.make_args(expr)
    return expr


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
    found = []
    for function in (f for f in SPECIAL if expr.has(f)):
        arguments = _ARGUMENTS.get(function.__name__, "").split() or [r"\cdot"] * function.arity()
        shown = Math(
            f"{function.__name__}({', '.join(arguments)})" if function.__name__ in _ARGUMENTS else function.__name__,
            (function.template.format(*arguments),),
        )
        found.append(say(shown, f" is {function.meaning}."))
    return list(found)


_ARGUMENTS = {
    "betainc": "a b x",
    "gammap": "a x",
    "gammaq": "a x",
    "tcdf": "d x",
    "voigt": "x s r",
    "nctratio": "t d c",
}
