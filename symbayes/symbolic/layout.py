"""How a formula is laid out, in text and in LaTeX alike."""

from collections.abc import Callable

import sympy
from sympy import Expr, Integer, Mul, Pow, S

from symbayes.symbolic.functions import Binder, Reduction
from symbayes.symbolic.logic import Relation, flipped

Negative = Callable[[Expr], bool]  # whether an exponent is known never to be positive


def is_negated(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_extended_negative)


def balanced(difference: Expr, signs: int) -> Relation:
    """The relation with negative terms moved across, as `a < b` for `a - b < 0`."""
    terms = sympy.Add.make_args(difference.as_content_primitive()[1] if difference.is_Mul else difference)
    left, right = sympy.Add(*(t for t in terms if not is_negated(t))), sympy.Add(*(-t for t in terms if is_negated(t)))
    return (
        Relation(right, flipped(signs), left)
        if left.is_number and not right.is_number
        else Relation(left, signs, right)
    )


def ordered_terms(expr: Expr) -> list[Expr]:
    """Terms as they are written by hand: `1 - x` and `b + n - k`, with what is added before what is taken away."""
    terms = expr.as_ordered_terms() if len(expr.args) < 300 else list(expr.args)
    if len(terms) == 2 and terms[1] == 1 and not terms[0].is_Symbol:
        terms.reverse()
    return sorted(
        terms,
        key=lambda term: (
            (term.is_number and len(terms) > 2, is_negated(term))
            if any(not t.is_number and not is_negated(t) for t in terms[:3])
            else (False, is_negated(term))
        ),
    )


def fraction(expr: Expr, negative: Negative | None) -> tuple[list[Expr], list[Expr]]:
    """The factors above and below the line. Roots of numbers share one sign, as in sqrt(2*pi)."""
    above: list[Expr] = []
    below: list[Expr] = []
    for factor in sorted(expr.as_ordered_factors(), key=lambda f: (not f.is_number, isinstance(f, Binder | Reduction))):
        if factor.is_Rational:
            above += [Integer(factor.p)] * (factor.p != 1)
            below += [Integer(factor.q)] * (factor.q != 1)
        elif factor.is_Pow and (
            all(map(is_negated, sympy.Add.make_args(factor.exp))) or (negative and negative(factor.exp))
        ):
            below.append(factor.base if factor.exp == -1 else Pow(factor.base, -factor.exp, evaluate=False))
        else:
            above.append(factor)
    for side, other in ((above, below), (below, above)):
        root = next((f for f in side if _is_root(f) and f.base.is_Integer), None)
        if root is not None and other and other[0].is_Integer and other[0] % root.base == 0:
            if not any(map(_is_root, other)):
                continue
            side.remove(root)  # sqrt(2)/2 is 1/sqrt(2)
            other[:1] = [other[0] / root.base, root][other[0] == root.base :]
    return _one_root(above), _one_root(below)


def _is_root(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp == S.Half and factor.base.is_number)


def _one_root(factors: list[Expr]) -> list[Expr]:
    roots = [factor for factor in factors if _is_root(factor)]
    if len(roots) < 2:
        return factors
    joined = Pow(Mul(*(root.base for root in roots)), S.Half, evaluate=False)
    return [joined if factor is roots[0] else factor for factor in factors if factor not in roots[1:]]
