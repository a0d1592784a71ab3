"""Propositions about expressions as a problem for the checker: clauses about signs of irreducible polynomials."""

from collections.abc import Iterator, Sequence
from functools import reduce

import sympy
from flint import fmpq
from sympy import Expr, S

from symbayes.algebra import lemmas
from symbayes.algebra.checker import Polynomial, Problem
from symbayes.algebra.facts import Facts
from symbayes.algebra.lemmas import Lemma
from symbayes.algebra.normal import NormalForms
from symbayes.algebra.rational import Field, coefficients, to_expr
from symbayes.symbolic.logic import (
    FALSE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    TRUE,
    ZERO,
    Proposition,
    Relation,
    all_of,
    any_of,
    conjuncts,
    flipped,
    relations,
    rewritten,
    symbols_of,
)


class Encoding:
    """The first polynomials are the variables themselves. `reasons` has, for each clause, the lemma behind it."""

    def __init__(self, propositions: Sequence[Proposition], facts: Facts, thorough: bool) -> None:
        self.forms = NormalForms(facts)
        differences = list(dict.fromkeys(S(r.difference) for p in propositions for r in relations(p)))
        normal = dict(zip(differences, self.forms.of_all(differences), strict=True))
        statements = [
            Lemma("", rewritten(p, lambda r: Relation(normal[S(r.difference)], r.signs))) for p in propositions
        ]
        self._drop_unused_values(statements)
        statements += lemmas.definitions(self.forms, 200 if thorough else 40)
        if thorough:
            statements += lemmas.inequalities(self.forms)
        self.variables = sorted(symbols_of(*(s.statement for s in statements)), key=sympy.default_sort_key)
        self.meanings = [self.forms.meaning(v) for v in self.variables]
        self.field = Field(self.variables)
        self.ring = self.field.ring
        self.polynomials: list[Polynomial] = []
        self._indices: dict[str, int] = {}
        for generator in self.ring.gens():
            self.index(generator)
        self.integers = [i for i, meaning in enumerate(self.meanings) if facts.is_integer(meaning)]
        self.roots = list(self._roots(facts))
        self.clauses: list[Proposition] = []
        self.reasons: list[str] = []
        for lemma in statements:
            self._add(rewritten(lemma.statement, self._relation), lemma.reason)
        for position, degree, radicand in self.roots:
            self._add(self.atom(self.ring.gen(position) ** degree - radicand, ZERO, reduce_roots=False), "")
        for polynomial in list(self.polynomials):
            self._add(self._no_value_between_integers(polynomial), "counts are integers")
            self._add(self._conjugate(polynomial), "")

    @property
    def problem(self) -> Problem:
        return Problem(self.polynomials, self.clauses)

    @property
    def has_lemmas(self) -> bool:
        return any(self.reasons)

    def index(self, polynomial: Polynomial) -> int:
        key = str(polynomial)
        if key not in self._indices:
            self._indices[key] = len(self.polynomials)
            self.polynomials.append(polynomial)
        return self._indices[key]

    def expression(self, index: int) -> Expr:
        return to_expr(self.polynomials[index], self.meanings)

    def factors(self, polynomial: Polynomial) -> tuple[bool, tuple[tuple[int, int], ...]]:
        """Whether the constant factor is negative, and each irreducible factor's index and multiplicity."""
        constant, factors = polynomial.factor()
        return constant < 0, tuple((self.index(factor), int(count)) for factor, count in factors)

    def atom(
        self, top: Polynomial, signs: int, bottom: Polynomial | None = None, reduce_roots: bool = True
    ) -> Proposition:
        """The sign of top/bottom is among `signs`, wherever bottom is not zero."""
        top = self._reduced(top) if reduce_roots else top
        if top.is_zero():
            return TRUE if signs & ZERO else FALSE
        negative, above = self.factors(top)
        negative_below, below = (
            self.factors(bottom) if bottom is not None and signs not in (ZERO, NONZERO) else (False, ())
        )
        signs = flipped(signs) if negative != negative_below else signs
        odd = tuple(sorted({i for i, count in above if count % 2} | {i for i, count in below if count % 2}))
        if signs in (ZERO, NONZERO):
            vanishes = any_of(Relation((i,), ZERO) for i, _ in above)
            return vanishes if signs == ZERO else vanishes.negated()
        main = Relation(odd, signs) if odd else TRUE if signs & POSITIVE else FALSE
        vanishes = any_of(Relation((i,), ZERO) for i, count in above if count % 2 == 0)
        return any_of([main, vanishes]) if signs & ZERO else all_of([main, vanishes.negated()])

    def _add(self, proposition: Proposition, reason: str) -> None:
        for clause in conjuncts(proposition):
            self.clauses.append(clause)
            self.reasons.append(reason)

    def _drop_unused_values(self, statements: list[Lemma]) -> None:
        used, arguments = symbols_of(*(s.statement for s in statements)), self.forms.arguments
        while more := {s for v in used & arguments.keys() for arg in arguments[v][1] for s in arg.free_symbols} - used:
            used |= more
        self.forms.arguments = {value: call for value, call in arguments.items() if value in used}

    def _relation(self, relation: Relation) -> Proposition:
        top, bottom = self.field.fraction(S(relation.difference))
        return self.atom(top, relation.signs, bottom)

    def _roots(self, facts: Facts) -> Iterator[tuple[int, int, Polynomial]]:
        """The variables that are a root of a non-negative polynomial: position, degree and radicand."""
        for value, (function, args) in self.forms.arguments.items():
            if function is sympy.Pow and args[1].is_Rational and args[1].p == 1:
                top, bottom = self.field.fraction(args[0])
                if bottom.is_constant() and facts.nonnegative(self.forms.meaning(args[0])):
                    yield self.variables.index(value), int(args[1].q), top / bottom

    def _reduced(self, polynomial: Polynomial) -> Polynomial:
        for position, degree, radicand in reversed(self.roots):
            if polynomial.degrees()[position] >= degree:
                root = self.ring.gen(position)
                parts = enumerate(coefficients(polynomial, position))
                polynomial = sum(part * radicand ** (k // degree) * root ** (k % degree) for k, part in parts)
        return polynomial

    def _no_value_between_integers(self, polynomial: Polynomial) -> Proposition:
        used = [i for i, degree in enumerate(polynomial.degrees()) if degree > 0]
        if not used or not set(used) <= set(self.integers):
            return TRUE
        constant = polynomial(*[fmpq(0)] * self.ring.nvars())
        scale = reduce(fmpq.gcd, (polynomial - constant).coeffs())
        whole, level = (polynomial - constant) / scale, -constant / scale
        gaps = {level.floor(), level.ceil() - 1}
        return all_of(any_of([self.atom(g - whole, NONNEGATIVE), self.atom(whole - g - 1, NONNEGATIVE)]) for g in gaps)

    def _conjugate(self, polynomial: Polynomial) -> Proposition:
        """Where a and b have opposite signs, a + b*sqrt(r) has the sign of a*(a^2 - b^2*r)."""
        for position, degree, radicand in reversed(self.roots):
            if degree == 2 and polynomial.degrees()[position] == 1:
                a, b = coefficients(polynomial, position)
                norm = a * (a * a - b * b * radicand)
                cases = (all_of([self.atom(polynomial, s), self.atom(norm, s)]) for s in (1, 2, 4))
                return any_of([self.atom(a * b, NONNEGATIVE), *cases])
        return TRUE
