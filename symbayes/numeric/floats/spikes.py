"""Integrands that no grid can vouch for: a term of a sum may rise and fall between two nodes, behind the others."""

from collections.abc import Callable

from sympy import Add, Expr, Mul, Pow, Symbol, exp

from symbayes.numeric.program import either_tail
from symbayes.symbolic.functions import Binder
from symbayes.symbolic.special import nctratio, voigt


def may_spike(body: Expr, x: Symbol, is_moderate: Callable[[Expr], bool]) -> bool:
    """A steep term is safe if it goes one way only, since the nodes then show a step."""

    def is_safe(term: Expr) -> bool:
        if x not in term.free_symbols:
            return True
        if is_moderate(term):
            below = (node.base for node in term.atoms(Pow) if node.exp.is_negative)
            return not any(folds(node) and node.base.is_Add for base in below for node in base.atoms(Pow))
        varying = [part for part in term.args if x in part.free_symbols]
        if term.is_Add or (term.is_Mul and sum(not is_moderate(part) for part in varying) == 1):
            return all(map(is_safe, varying))
        if isinstance(term, Binder | voigt | nctratio) or len(varying) > 1:
            return False
        return varying[0].count(x) == 1 and not any(map(folds, term.atoms(Pow))) and is_safe(varying[0])

    def folds(power: Expr) -> bool:
        return bool(power.exp.is_even and power.base.has(x))

    exponents = {factor.args[0] for factor in Mul.make_args(body) if isinstance(factor, exp)}
    return not all(is_safe(node) for node in body.atoms(Add) - exponents if not either_tail(node))
