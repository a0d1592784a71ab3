"""Formulas as users get them back: in their own symbols, and in SymPy's own classes where it has them."""

from collections.abc import Mapping
from typing import Any

import sympy
from sympy import Expr, S

from symbayes.symbolic import functions as fn
from symbayes.symbolic.building import rebuilt
from symbayes.symbolic.logic import OPERATORS, Junction, Relation


class Displayed:
    """Shows as mathematics in Jupyter."""

    def latex(self) -> str:
        raise NotImplementedError

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"


def for_sympy(item: Any, own: Mapping[str, Expr]) -> Any:
    if isinstance(item, Relation):
        left, right, operator = for_sympy(item.left, own), for_sympy(item.right, own), OPERATORS[item.signs]
        return sympy.Rel(left, right, "==" if operator == "=" else operator, evaluate=False)
    if isinstance(item, Junction):
        return (sympy.And if item.every else sympy.Or)(*(for_sympy(part, own) for part in item.parts))
    expr = S(item)
    if expr.is_Symbol:
        return expr if expr.is_Dummy or isinstance(expr, fn.Sample) else own.get(expr.name, sympy.Symbol(expr.name))
    args = [for_sympy(arg, own) for arg in expr.args]
    if isinstance(expr, fn.Integral | fn.Sum):
        return getattr(sympy, type(expr).__name__)(args[0], tuple(args[1:]))
    if isinstance(expr, fn.indicator):
        return sympy.Piecewise((1, for_sympy(Relation(expr.args[0], int(expr.args[1])), own)), (0, True))
    if isinstance(expr, sympy.core.function.AppliedUndef):
        return sympy.Function(expr.func.__name__)(*args)
    return rebuilt(expr, args) if args else expr
