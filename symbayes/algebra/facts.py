"""What is known about the symbols, and the signs that follow at a glance.

Derivations ask here thousands of times, so the reasoning is shallow: structure, and a few linear steps.
Every answer holds wherever the expression is defined.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from typing import Any

import sympy
from sympy import Expr, S

from symbayes.numeric.digits import constant_signs
from symbayes.symbolic import functions as fn
from symbayes.symbolic.logic import (
    ANY,
    FALSE,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    TRUE,
    ZERO,
    Proposition,
    Relation,
    conjuncts,
    flipped,
    plus,
    settled,
    sign_of,
    squared,
    symbols_of,
    times,
    within,
)
from symbayes.symbolic.values import Values, free_samples, rebuilt, replace, substitute

Row = dict[Expr, Any]  # a linear combination of terms
_LINEAR_STEPS = 3
_RISING = (fn.Phi, fn.tcdf, fn.betainc, fn.gammap, sympy.exp, sympy.log, sympy.erf, sympy.atan)


class Facts:
    """Relations that hold, symbols that are integers, and values that decide every question about their symbols."""

    def __init__(
        self, holding: Iterable[Proposition] = (), integers: Iterable[Expr] = (), values: Values | None = None
    ):
        self.values = values or {}
        self.integers = frozenset(integers)
        self.holding = tuple(dict.fromkeys(part for p in holding for part in conjuncts(p)))
        self._held = frozenset(self.holding)
        self._known: dict[Expr, int] = {}
        self._rows: dict[Expr, list[tuple[Row, bool]]] = defaultdict(list)
        self._signs: dict[Expr, int] = {}
        self._asking: set[Expr] = set()
        for relation in self.holding:
            self._learn(relation)

    def given(self, *propositions: Proposition) -> "Facts":
        new = [part for p in propositions for part in conjuncts(p) if part not in self._held]
        if not new:
            return self
        more = Facts((), self.integers, self.values)
        more.holding = self.holding + tuple(new)
        more._held = self._held.union(new)
        more._known = dict(self._known)
        more._rows.update({term: list(rows) for term, rows in self._rows.items()})
        for relation in new:
            more._learn(relation)
        return more

    def between(self, variable: Expr, low: Expr, high: Expr, signs: int = POSITIVE) -> "Facts":
        return self.given(*in_between(variable, low, high, signs))

    def with_integer(self, expr: Expr) -> "Facts":
        return Facts(self.holding, self.integers | {expr}, self.values)

    def without(self, *symbols: Expr) -> "Facts":
        """These facts without any that speak of the symbols, which are then free to be any real numbers."""
        holding = (p for p in self.holding if symbols_of(p).isdisjoint(symbols))
        return Facts(holding, (n for n in self.integers if n.free_symbols.isdisjoint(symbols)), self.values)

    def sign(self, expr: Any) -> int:
        return self._sign(self.at_values(expr))

    def at_values(self, expr: Any) -> Expr:
        """`expr` with the values put in. A sample outside a reduction stays, and stands for any of its entries."""
        if not self.values:
            return S(expr)
        listed = {s.name for s in free_samples(S(expr))}
        return substitute(expr, {name: value for name, value in self.values.items() if name not in listed})

    def positive(self, *exprs: Any) -> bool:
        return all(self.sign(expr) == POSITIVE for expr in exprs)

    def nonnegative(self, *exprs: Any) -> bool:
        return all(within(self.sign(expr), NONNEGATIVE) for expr in exprs)

    def zero(self, expr: Any) -> bool:
        return self.sign(expr) == ZERO

    def settle(self, proposition: Proposition) -> Proposition:
        return settled(proposition, self.sign)

    def holds(self, proposition: Proposition) -> bool:
        return self.settle(proposition) == TRUE

    def fails(self, proposition: Proposition) -> bool:
        return self.settle(proposition) == FALSE

    def is_integer(self, expr: Expr) -> bool:
        if expr in self.integers or (
            isinstance(expr, fn.total | fn.least | fn.greatest) and self.is_integer(expr.args[0])
        ):
            return True
        if expr.is_Add or expr.is_Mul or isinstance(expr, sympy.Min | sympy.Max):
            return all(map(self.is_integer, expr.args))
        return isinstance(expr, sympy.floor) or bool(self.at_values(expr).is_Integer)

    def resolve(self, expr: Expr) -> Expr:
        """`expr` without the absolute values, extremes and indicators that these facts decide."""
        if not expr.has(sympy.Abs, sympy.Min, sympy.Max, fn.indicator, sympy.floor):
            return expr
        args = [self.resolve(arg) for arg in expr.args]
        if isinstance(expr, fn.indicator):
            verdict = self.settle(Relation(args[0], int(args[1])))
            if verdict in (TRUE, FALSE):
                return S(int(verdict == TRUE))
        elif isinstance(expr, sympy.floor) and self.is_integer(args[0]):
            return args[0]
        elif isinstance(expr, sympy.Abs) and not within(NONZERO, signs := self.sign(args[0])):
            return -args[0] if signs & NEGATIVE else args[0]
        elif isinstance(expr, sympy.Min | sympy.Max) and len(args) < 8:
            args = self.unbeaten(args, 1 if isinstance(expr, sympy.Max) else -1)
        return rebuilt(expr, args)

    def unbeaten(self, candidates: Iterable[Expr], direction: int) -> list[Expr]:
        """Those that may be the largest (direction 1) or the smallest (direction -1)."""
        kept: list[Expr] = []
        for new in dict.fromkeys(candidates):
            if not any(self.nonnegative(direction * (old - new)) for old in kept):
                kept = [old for old in kept if not self.nonnegative(direction * (new - old))] + [new]
        return kept

    def _learn(self, relation: Proposition) -> None:
        if not isinstance(relation, Relation):
            return
        expr, signs = self.at_values(relation.difference), relation.signs
        if expr.is_number or expr.has(S.Infinity, S.NegativeInfinity):
            return
        number, rest = expr.as_coeff_Mul()
        self._known[rest] = self._known.get(rest, ANY) & times(signs, sign_of(number))
        if rest.is_Pow and rest.exp.is_Rational and rest.exp.q > 1:  # a real root has a base of its own sign
            self._learn(Relation(rest.base, self._known[rest] & NONNEGATIVE))
        for side, side_signs in ((expr, signs), (-expr, flipped(signs))):
            if within(side_signs, NONNEGATIVE):
                whole = side_signs == POSITIVE and self.is_integer(side)
                row = dict((side - 1 if whole else side).as_coefficients_dict())
                for term in row:
                    self._rows[term].append((row, side_signs == POSITIVE and not whole))

    def _sign(self, expr: Expr) -> int:
        if expr.is_Number:
            return ANY if expr is S.NaN else sign_of(expr.p if expr.is_Rational else expr)
        if expr in self._signs:
            return self._signs[expr]
        signs = self._known.get(expr, ANY)
        if expr in self._asking:
            return signs
        self._asking.add(expr)
        try:
            if signs not in (NEGATIVE, ZERO, POSITIVE):
                signs &= self._structure(expr)
            if signs not in (NEGATIVE, ZERO, POSITIVE):
                signs &= constant_signs(expr) if is_constant(expr) else self._linear(expr)
            if expr.is_Add and within(NONZERO, signs):
                signs &= flipped(self._known.get(-expr, ANY)) & self._rearranged(expr)
        finally:
            self._asking.discard(expr)
        self._signs[expr] = signs or ANY  # facts that contradict each other decide nothing
        return signs or ANY

    def _structure(self, expr: Expr) -> int:
        sign, args = self._sign, expr.args
        if expr.is_Add:
            return reduce(plus, map(sign, args))
        if expr.is_Mul:
            return reduce(times, map(sign, args))
        if expr.is_Pow:
            return self._power(*args)
        if (
            isinstance(expr, sympy.exp | fn.Phi | fn.tcdf | sympy.erfc | fn.nctratio | fn.voigt | fn.besselk)
            or expr.is_NumberSymbol
        ):
            return POSITIVE
        if isinstance(expr, fn.Held | sympy.erf | sympy.atan):
            return sign(args[0])
        if isinstance(expr, sympy.log):
            return sign(args[0] - 1)
        if isinstance(expr, sympy.Abs):
            return squared(sign(args[0]))
        if isinstance(expr, sympy.Min | sympy.Max):
            return _extreme(map(sign, args), isinstance(expr, sympy.Max))
        if isinstance(expr, fn.indicator):
            return (POSITIVE if sign(args[0]) & int(args[1]) else 0) | (ZERO if sign(args[0]) & ~int(args[1]) else 0)
        if isinstance(expr, fn.betainc | fn.gammap):
            return sign(args[-1]) & NONNEGATIVE
        if isinstance(expr, fn.Reduction):
            return sign(args[0]) if within(sign(args[0]), NONNEGATIVE) else ANY
        if isinstance(expr, fn.Binder):
            return self._binder(expr)
        positive = _POSITIVE_WHERE.get(type(expr))
        return POSITIVE if positive and all(sign(condition) == POSITIVE for condition in positive(*args)) else ANY

    def _power(self, base: Expr, exponent: Expr) -> int:
        signs = self._sign(base)
        if exponent.is_Integer:
            signs = squared(signs) if exponent.p % 2 == 0 else signs
        elif exponent.is_Rational or within(signs, NONNEGATIVE):
            signs = signs & NONNEGATIVE | (POSITIVE if signs & ZERO and self._sign(exponent) & ZERO else 0)
        else:
            return ANY
        return signs if not signs & ZERO or self._sign(exponent) & POSITIVE else signs & NONZERO

    def _binder(self, expr: fn.Binder) -> int:
        body, variable, low, high = expr.args[:4]
        is_open = isinstance(expr, fn.Integral | fn.Supremum)
        width = self._sign(high - low + int(isinstance(expr, fn.Sum)))
        inside = Facts(self._holding_without(variable), self.integers).between(
            variable, low, high, POSITIVE if is_open else NONNEGATIVE
        )
        signs = inside._sign(body)
        if not within(signs, NONNEGATIVE) or (isinstance(expr, fn.Integral) and not within(width, NONNEGATIVE)):
            return ANY
        return signs if width == POSITIVE else NONNEGATIVE

    def _holding_without(self, variable: Expr) -> list[Relation]:
        relations = (r for r in self.holding if isinstance(r, Relation) and not S(r.difference).has(variable))
        return [Relation(self.at_values(r.difference), r.signs) for r in relations]

    def _linear(self, expr: Expr) -> int:
        row = dict(expr.as_coefficients_dict())
        if not any(term in self._rows for term in row if term is not S.One):
            return ANY
        above = self._lower_bound(row, _LINEAR_STEPS)
        return (
            above
            if above == POSITIVE
            else above & flipped(self._lower_bound({t: -c for t, c in row.items()}, _LINEAR_STEPS))
        )

    def _lower_bound(self, row: Row, steps: int) -> int:
        """POSITIVE or NONNEGATIVE if taking known non-negative rows away leaves only non-negative terms."""
        signs = {term: times(sign_of(c.p), self._term_sign(term)) for term, c in row.items()}
        bad = [term for term in row if signs[term] & NEGATIVE and term is not S.One]
        best = reduce(plus, signs.values(), ZERO)
        best = ANY if best & NEGATIVE else POSITIVE if best == POSITIVE else NONNEGATIVE
        if best == POSITIVE or len(bad) > steps + 20 or not steps:
            return best
        for term in bad[:1] or [t for t in row if t is not S.One][:4]:
            for fact, strict in self._rows.get(term, ())[:12]:
                if (share := row[term] / fact[term]) > 0 and (len(fact) > 1 or strict):
                    rest = {t: c for t in row.keys() | fact.keys() if (c := row.get(t, 0) - share * fact.get(t, 0))}
                    found = self._lower_bound(
                        dict(sorted(rest.items(), key=lambda item: item[0].sort_key())), steps - 1
                    )
                    if found == POSITIVE or (found == NONNEGATIVE and strict):
                        return POSITIVE
                    best &= found
        return best

    def _term_sign(self, term: Expr) -> int:
        return self._known.get(term, ANY) if term.is_Symbol else self._sign(term)

    def _rearranged(self, expr: Expr) -> int:
        """Signs of a sum that show in another form of it."""
        if len(self._asking) > 8 or len(expr.args) > 30:
            return ANY
        for term in expr.args:
            number, factor = term.as_coeff_Mul()
            if isinstance(factor, sympy.Min | sympy.Max) and len(factor.args) < 8:
                options = (self._sign(expr - term + number * arg) for arg in factor.args)
                return _extreme(options, isinstance(factor, sympy.Max) == (number > 0))
        if len(expr.args) == 2:
            for first, second in (expr.args, expr.args[::-1]):
                if (signs := self._difference(first, -second)) != ANY:
                    return signs
                if (signs := self._difference(-first, second)) != ANY:
                    return flipped(signs)
        if any(f.is_Pow and f.exp.is_negative for term in expr.args for f in sympy.Mul.make_args(term)):
            numerator, denominator = expr.as_numer_denom()
            return times(self._sign(_multiplied_out(numerator)), self._sign(denominator) & NONZERO)
        return self._at_extremes(expr)

    def _difference(self, first: Expr, second: Expr) -> int:
        if first.func in _RISING and second.func is first.func and first.args[:-1] == second.args[:-1]:
            return self._sign(first.args[-1] - second.args[-1])
        if first is not S.One:
            return ANY
        if isinstance(second, sympy.exp):
            return flipped(self._sign(second.args[0]))
        if second.is_Pow and within(self._sign(second.base), NONNEGATIVE):
            return (
                times(self._sign(1 - second.base), self._sign(second.exp))
                if self._sign(second.exp) == POSITIVE
                else ANY
            )
        if isinstance(second, fn.betainc):
            return self._sign(1 - second.args[2]) & NONNEGATIVE
        return POSITIVE if isinstance(second, fn.Phi | fn.tcdf | fn.gammap) else ANY

    def _at_extremes(self, expr: Expr) -> int:
        """A sum that is linear in a bounded symbol lies between its values at the bounds."""
        if all(term.as_coeff_Mul()[1].is_Atom for term in expr.args):
            return ANY
        for x in sorted(expr.free_symbols, key=str):
            bounds = {
                row[x] > 0: (-row.get(S.One, S.Zero) / row[x], strict)
                for row, strict in self._rows.get(x, ())
                if row.keys() <= {x, S.One}
            }
            if len(bounds) == 2 and expr.is_polynomial(x) and not expr.diff(x).has(x):
                ends = [
                    (self._sign(_multiplied_out(replace(expr, {x: end}))), strict) for end, strict in bounds.values()
                ]
                signs = reduce(plus, (signs for signs, _ in ends))
                signs |= reduce(int.__or__, (signs for signs, strict in ends if not strict), 0)
                if not within(NONZERO, signs):
                    return signs
        expanded = _multiplied_out(expr)
        return self._sign(expanded) if expanded != expr else ANY


_POSITIVE_WHERE: dict[Any, Any] = {
    sympy.gamma: lambda x: [x],
    sympy.factorial: lambda x: [x + 1],
    sympy.beta: lambda *args: args,
    sympy.binomial: lambda n, k: [k + 1, n - k + 1, n + 1],
    fn.gammaq: lambda a, x: [a],
    fn.hyp1f1: lambda a, b, z: [a, b - a],
    fn.hyp2f1: lambda a, b, c, z: [b, c - b, 1 - z],
    fn.hyperu: lambda a, b, z: [a, z],
    fn.pcfd: lambda order, z: [-order],
}


def in_between(x: Expr, low: Expr, high: Expr, signs: int = POSITIVE) -> list[Relation]:
    return [Relation(a, signs, b) for a, b in ((x, low), (high, x)) if not (a.is_infinite or b.is_infinite)]


def is_constant(expr: Expr) -> bool:
    return not expr.free_symbols and not expr.has(sympy.core.function.AppliedUndef, fn.Expectation)


def _multiplied_out(expr: Expr) -> Expr:
    return sympy.expand_mul(expr) if sympy.count_ops(expr) < 60 else expr


def _extreme(signs: Iterable[int], largest: bool) -> int:
    """The signs of the largest, or the smallest, of numbers with these signs."""
    options = [s if largest else flipped(s) for s in signs]
    floor = max(s & -s for s in options)
    result = reduce(int.__or__, options) & ~(floor - 1)
    return result if largest else flipped(result)
