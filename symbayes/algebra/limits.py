"""Limits that hold for all values of the other symbols: a leading term is divided by only if it cannot be zero."""

import sympy
from sympy import Add, Dummy, Expr, Mul, S, exp, gamma, log, oo, pi, sqrt

from symbayes.algebra.facts import Facts
from symbayes.algebra.products import multiplied, powers
from symbayes.algebra.rational import factored, factors, polynomial_in
from symbayes.errors import Unsupported
from symbayes.symbolic import functions as fn
from symbayes.symbolic.logic import NEGATIVE, POSITIVE, ZERO, Relation
from symbayes.symbolic.values import power, rebuilt, replace

Term = tuple[Expr, Expr]  # (c, p): c*w^p plus something smaller. An infinite p is beyond every power.
_W = Dummy("w", positive=True)
_RISING_TO = {
    fn.Phi: (0, 1),
    fn.tcdf: (0, 1),
    fn.gammap: (None, 1),
    fn.gammaq: (None, 0),
    sympy.erf: (-1, 1),
    sympy.atan: (-pi / 2, pi / 2),
}
_CONTINUOUS = (
    fn.Phi,
    fn.tcdf,
    fn.betainc,
    fn.gammap,
    fn.gammaq,
    fn.hyp1f1,
    fn.pcfd,
    fn.nctratio,
    fn.voigt,
    sympy.erf,
    sympy.erfc,
    sympy.atan,
    sympy.sin,
    sympy.cos,
)


def limit(expr: Expr, x: Expr, to: Expr, side: int, facts: Facts, relied: list[str]) -> Expr:
    """The limit as x goes to `to` from above (side 1) or below (side -1). `facts` may hold x's range."""
    near = -side / _W if to.is_infinite else to + side * _W
    moved = [Relation(replace(r.difference, {x: near}), r.signs) for r in facts.holding if isinstance(r, Relation)]
    small, body = Facts([*moved, Relation(_W, POSITIVE)], facts.integers - {x}), replace(expr, {x: near})
    try:
        return _Asymptotics(small).limit(small.resolve(body))
    except Unsupported:
        body = body.replace(fn.Phi, lambda z: sympy.erfc(-z / sqrt(2)) / 2).replace(fn.Held, lambda number: number)
        if body.free_symbols != {_W} or body.has(
            fn.Special, fn.Binder, fn.indicator, sympy.Min, sympy.Max, sympy.core.function.AppliedUndef
        ):
            raise
    try:
        value = sympy.limit(body, _W, 0)
    except (NotImplementedError, sympy.PoleError, ValueError):
        value = S.NaN
    if not value.is_extended_real or value.has(sympy.Limit, sympy.AccumBounds):
        raise Unsupported("the limit could not be found")
    relied.append("a limit that SymPy computed")
    return value


class _Asymptotics:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    def limit(self, expr: Expr) -> Expr:
        if isinstance(expr, log):
            inner = self.limit(expr.args[0])
            return oo if inner is oo else -oo if inner == 0 else log(self._signed(inner))
        if expr.is_Add and expr.has(log) and not {oo, -oo} <= set(parts := [self.limit(term) for term in expr.args]):
            return next((part for part in parts if part.is_infinite), Add(*parts))
        coefficient, order = self.term(expr)
        signs = self.facts.sign(order)
        if signs in (POSITIVE, ZERO):
            return coefficient if signs == ZERO else S.Zero
        if signs != NEGATIVE:
            raise Unsupported("the limit depends on the values of other symbols")
        return oo if self.facts.positive(self._signed(coefficient)) else -oo

    def _signed(self, coefficient: Expr) -> Expr:
        if self.facts.sign(coefficient) not in (POSITIVE, NEGATIVE):
            raise Unsupported("the limit could not be found: a leading term may vanish")
        return coefficient

    def term(self, expr: Expr) -> Term:
        if not expr.has(_W) or expr == _W:
            return (S.One, S.One) if expr == _W else (expr, S.Zero)
        if expr.is_Add and expr.is_rational_function(_W):
            constant, found = factors(expr)
            return self._product(
                [(constant, S.Zero), *(self._raised(self._lowest(base), S(count)) for base, count in found)]
            )
        if expr.is_Add:
            return self._sum([self.term(arg) for arg in expr.args])
        parts = powers(self._with_stirling(expr), self.facts, _W)
        growth = parts.pop(S.Exp1, S.Zero) + Add(*(count * log(base) for base, count in parts.items() if count.has(_W)))
        terms = [self._raised(self._factor(base), count) for base, count in parts.items() if not count.has(_W)]
        if not all(self.facts.positive(base) for base, count in parts.items() if count.has(_W)):
            raise Unsupported("the limit could not be found: a base may not be positive")
        if (height := self.limit(growth)).is_infinite:
            if not self.facts.positive(-self.term(growth)[1]):
                raise Unsupported("the limit could not be found")
            return self._product([*terms, (S.One, -height)])
        return self._product([*terms, (exp(height), S.Zero)])

    def _with_stirling(self, expr: Expr) -> Expr:
        """In a product, gamma(a/w + b) may be replaced by Stirling's formula."""
        found: dict[Expr, Expr] = {}
        expr = Mul(
            *(
                f.as_base_exp()[0].rewrite(gamma) ** f.as_base_exp()[1]
                if f.has(_W) and isinstance(f.as_base_exp()[0], sympy.beta | sympy.factorial)
                else f
                for f in Mul.make_args(expr)
            )
        )
        for base, count in (factor.as_base_exp() for factor in Mul.make_args(expr)):
            line = (
                polynomial_in(factored(base.args[0] * _W), _W)
                if isinstance(base, gamma) and not count.has(_W)
                else None
            )
            if line and len(line) <= 2 and self.facts.positive(line[0]):
                found[base] = (
                    sqrt(2 * pi)
                    * multiplied({line[0]: base.args[0] - fn.HALF, _W: fn.HALF - base.args[0]})
                    * exp(-line[0] / _W)
                )
        return Mul(
            *(
                found.get(base, base) ** count
                for base, count in (factor.as_base_exp() for factor in Mul.make_args(expr))
            )
        )

    def _lowest(self, polynomial: Expr) -> Term:
        terms = polynomial_in(polynomial, _W)
        if terms is None:
            raise Unsupported("the limit could not be found")
        return next((c, S(order)) for order, c in enumerate(terms) if c != 0)

    def _factor(self, expr: Expr) -> Term:
        if expr.is_Add or expr == _W or not expr.has(_W):
            return self.term(expr)
        if isinstance(expr, sympy.Abs):
            coefficient, order = self.term(expr.args[0])
            return self.facts.resolve(abs(coefficient)), order
        args = [self.limit(arg) for arg in expr.args] if expr.is_Function else []
        if isinstance(expr, log) and args[0] == 1:
            return self.term(expr.args[0] - 1)
        if isinstance(expr, fn.voigt) and args[2] is oo and not any(arg.is_infinite for arg in args[:2]):
            return self.term(1 / (pi * expr.args[2]))
        if isinstance(expr, gamma) and args[0] == 0:
            return self._raised(self.term(expr.args[0]), S.NegativeOne)
        if args and args[-1].is_infinite and not any(a.is_infinite for a in args[:-1]) and expr.func in _RISING_TO:
            return S(_RISING_TO[expr.func][args[-1] is oo]), S.Zero
        if args and not any(arg.is_infinite for arg in args):
            inside = isinstance(expr, log | gamma) and self.facts.positive(*args)
            shapes = not isinstance(expr, fn.betainc | fn.gammap | fn.gammaq | fn.tcdf | fn.voigt) or args[:-1] == list(
                expr.args[:-1]
            )
            if inside or (isinstance(expr, _CONTINUOUS) and shapes):
                return rebuilt(expr, args), S.Zero
        raise Unsupported("the limit could not be found")

    def _raised(self, term: Term, count: Expr) -> Term:
        coefficient, order = term
        if (
            not (count.is_Integer and count > 0)
            and not self.facts.positive(self._signed(coefficient))
            and not count.is_Integer
        ):
            raise Unsupported("the limit could not be found")
        if order.is_infinite and not count.is_Rational:
            raise Unsupported("the limit could not be found")
        return power(coefficient, count), order * count

    def _product(self, terms: list[Term]) -> Term:
        order = Add(*(order for _, order in terms))
        if order is S.NaN:
            raise Unsupported("the limit could not be found")
        return Mul(*(c for c, _ in terms)), next((o for _, o in terms if o.is_infinite), sympy.expand(order))

    def _sum(self, terms: list[Term]) -> Term:
        orders = [order for _, order in terms]
        if orders.count(-oo) > 1 or set(orders) == {oo}:
            return (
                (S.Zero, oo)
                if -oo not in orders
                else (S.One, -oo)
                if self.facts.positive(*(c for c, o in terms if o == -oo))
                else (S.Zero, -oo)
            )
        for least in orders:
            if all(order == least or self.facts.positive(order - least) for order in orders):
                return Add(*(c for c, order in terms if order == least)), least
        raise Unsupported("the limit depends on the values of other symbols")
