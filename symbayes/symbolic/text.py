"""Expressions as text in the language, so that whatever is printed can be read back."""

from typing import Any

import sympy
from flint import fmpz
from sympy import Expr
from sympy.printing.precedence import PRECEDENCE, precedence
from sympy.printing.str import StrPrinter

from symbayes.symbolic.functions import Binder
from symbayes.symbolic.logic import FALSE, OPERATORS, TRUE, Junction, Proposition, Relation, flipped


def text(item: Any) -> str:
    """An expression, a list of them or a proposition, as users would type it."""
    if isinstance(item, Relation):
        return f"{text(item.left)} {OPERATORS[item.signs]} {text(item.right)}"
    if isinstance(item, Junction):
        return _junction(item)
    if isinstance(item, tuple | list):
        return f"[{', '.join(map(text, item))}]"
    return str(_Printer().doprint(sympy.S(item)))


def _junction(junction: Junction) -> str:
    if junction in (TRUE, FALSE):
        return "0 = 0" if junction.every else "0 = 1"
    parts = (f"({text(part)})" if isinstance(part, Junction) else text(part) for part in junction.parts)
    return (" and " if junction.every else " or ").join(parts)


def balanced(difference: Expr, signs: int) -> Proposition:
    """The relation with negative terms moved across, as `a < b` for `a - b < 0`."""
    left, right = positive_parts(difference)
    return Relation(right, flipped(signs), left) if left.is_number and not right.is_number else Relation(left, signs, right)


def positive_parts(expr: Expr) -> tuple[Expr, Expr]:
    terms = sympy.Add.make_args(expr)
    return sympy.Add(*(t for t in terms if not is_negated(t))), sympy.Add(*(-t for t in terms if is_negated(t)))


def is_negated(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_extended_negative)


def ordered_terms(expr: Expr) -> list[Expr]:
    """Terms as they are written by hand: `1 - x` and `b + n - k`, with what is added before what is taken away."""
    terms = expr.as_ordered_terms() if len(expr.args) < 30 else list(expr.args)
    one_first = len(terms) == 2 and terms[1] == 1 and not terms[0].is_Symbol
    return sorted(terms[::-1] if one_first else terms, key=is_negated)


class _Printer(StrPrinter):
    printmethod = "_symbayes_text"

    def parenthesize(self, item: Expr, level: int, strict: bool = False) -> str:
        return str(super().parenthesize(item.args[0] if item.func.__name__ == "Held" else item, level, strict))

    def _as_ordered_terms(self, expr: Expr, order: str | None = None) -> list[Expr]:
        return ordered_terms(expr)

    def _print_Integer(self, number: Expr) -> str:
        return str(fmpz(number.p))

    def _print_Rational(self, number: Expr) -> str:
        return f"{fmpz(number.p)}/{fmpz(number.q)}"

    def _print_Float(self, number: Expr) -> str:
        return repr(float(number)) if number._prec <= 53 else str(number)

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        base, exponent = expr.args
        if exponent == sympy.S.Half:
            return f"sqrt({self._print(base)})"
        if exponent.is_Rational and exponent < 0:
            inverse = base if exponent == -1 else sympy.Pow(base, -exponent, evaluate=False)
            return f"1/{self.parenthesize(inverse, PRECEDENCE['Mul'])}"
        return "^".join(self.parenthesize(part, precedence(expr)) for part in expr.args)

    def _print_Exp1(self, _: Expr) -> str:
        return "exp(1)"

    def _print_Dummy(self, dummy: Expr) -> str:
        return f"{dummy.name}_"

    def _call(self, name: str, args: Any) -> str:
        return f"{name}({self.stringify(args, ', ')})"

    def _print_Function(self, expr: Expr) -> str:
        return self._call(getattr(expr, "word", expr.func.__name__), expr.args)

    def _print_Abs(self, expr: Expr) -> str:
        return self._call("abs", expr.args)

    def _print_LatticeOp(self, expr: Expr) -> str:
        return self._call(expr.func.__name__.lower(), sorted(expr.args, key=sympy.default_sort_key))

    def _print_Held(self, expr: Expr) -> str:
        return str(self._print(expr.args[0]))

    def _print_indicator(self, expr: Expr) -> str:
        return f"indicator({text(balanced(expr.args[0], int(expr.args[1])))})"

    def _print_Binder(self, expr: Binder) -> str:
        return self._call(expr.word, expr.args)

    def _print_Integral(self, expr: Expr) -> str:
        return self._print_Binder(expr) if isinstance(expr, Binder) else self._limited("integral", expr)

    def _print_Sum(self, expr: Expr) -> str:
        return self._print_Binder(expr) if isinstance(expr, Binder) else self._limited("sum", expr)

    # The rest lets users' own SymPy objects be read as text is.

    def _limited(self, word: str, expr: Expr) -> str:
        result = self._print(expr.function)
        for limits in expr.limits:
            result = f"{word}({result}, {self.stringify(limits, ', ')})"
        return str(result)

    def _print_Relational(self, expr: Expr) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)}"

    def _connect(self, word: str, expr: Expr) -> str:
        return f" {word} ".join(f"({self._print(arg)})" for arg in expr.args)

    def _print_And(self, expr: Expr) -> str:
        return self._connect("and", expr)

    def _print_Or(self, expr: Expr) -> str:
        return self._connect("or", expr)

    def _print_Implies(self, expr: Expr) -> str:
        return self._connect("implies", expr)

    def _print_Equivalent(self, expr: Expr) -> str:
        return self._print(sympy.And(*(sympy.Implies(a, b) for a in expr.args for b in expr.args if a != b)))

    def _print_Not(self, expr: Expr) -> str:
        return f"not ({self._print(expr.args[0])})"

    def _print_BooleanTrue(self, _: Expr) -> str:
        return text(TRUE)

    def _print_BooleanFalse(self, _: Expr) -> str:
        return text(FALSE)

    def _print_Contains(self, expr: Expr) -> str:
        return str(self._print(expr.args[1].as_relational(expr.args[0])))

    def _print_ImaginaryUnit(self, _: Expr) -> str:
        return "sqrt(-1)"

    def _print_NaN(self, _: Expr) -> str:
        return "(0/0)"

    _print_ComplexInfinity = _print_NaN
