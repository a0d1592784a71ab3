"""Suggestions from z3. Nothing here is trusted: a point is evaluated again, and an identity goes to the checker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb, prod
from typing import Any

import sympy
import z3
from flint import fmpq, fmpq_mpoly_ctx

from symbayes.algebra.checker import Identity, Known, Polynomial
from symbayes.limits import checkpoint, seconds_left
from symbayes.symbolic.logic import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, OPERATORS, POSITIVE, ZERO
from symbayes.symbolic.rationals import as_rational

_MOST_PRODUCTS = 2500


@dataclass(frozen=True)
class Advice:
    """A point that satisfies the facts, or else those facts that seem to be enough for a contradiction."""

    point: list[sympy.Expr] | None
    facts: Known


def advice(polynomials: Sequence[Polynomial], known: Known, integers: Sequence[int], seconds: float) -> Advice:
    count = polynomials[0].context().nvars()
    if sum(len(polynomials[i]) for i in known) > 5000:
        return Advice(None, known)
    declarations = "".join(f"(declare-const x{i} Real)" for i in range(count))
    conditions = {i: _condition(polynomials[i], signs) for i, signs in known.items() if signs != ANY}
    outcome, solver = _solve(declarations, conditions.values(), seconds)
    if outcome == z3.sat and integers:
        whole, with_integers = _solve(
            declarations, [*conditions.values(), *(f"(is_int x{i})" for i in integers)], seconds
        )
        solver = with_integers if whole == z3.sat else solver
    if outcome == z3.sat:
        model = solver.model()
        return Advice(
            [_exact(model.eval(z3.Real(f"x{i}", solver.ctx), model_completion=True)) for i in range(count)], known
        )
    if outcome == z3.unsat:
        for i in sorted((i for i in conditions if i >= count), key=lambda i: -len(polynomials[i]))[:40]:
            fewer = {j: condition for j, condition in conditions.items() if j != i}
            if _solve(declarations, fewer.values(), 0.1)[0] == z3.unsat:
                conditions = fewer
    return Advice(None, {i: known[i] for i in conditions})


def combination(polynomials: Sequence[Polynomial], known: Known, degree: int) -> Identity | None:
    """Products of the facts that add up to zero with non-negative weights (Handelman), by linear programming."""
    count = polynomials[0].context().nvars()
    used = sorted({v for i in known if i >= count for v, d in enumerate(polynomials[i].degrees()) if d > 0})
    indices = [*used, *(i for i in known if i >= count)]
    if not indices or comb(len(indices) + degree, degree) > _MOST_PRODUCTS:
        return None
    slots = [(i, known.get(i, ANY) in (NEGATIVE, NONPOSITIVE)) for i in indices]
    signs = [{NEGATIVE: POSITIVE, NONPOSITIVE: NONNEGATIVE}.get(s, s) for s in (known.get(i, ANY) for i in indices)]
    values = [-polynomials[i] if negated else polynomials[i] for i, negated in slots]
    rows: dict[Any, list[str]] = {}
    products, conditions, strict = list[tuple[int, ...]](), [], []
    for chosen in (c for size in range(degree + 1) for c in combinations_with_replacement(range(len(slots)), size)):
        vanishes = any(signs[j] == ZERO for j in chosen)
        if not vanishes and any(signs[j] in (ANY, NONZERO) and chosen.count(j) % 2 for j in chosen):
            continue
        if prod(len(values[j]) for j in chosen) > 2000:
            continue
        weight = f"w{len(products)}"
        products.append(chosen)
        conditions += [] if vanishes else [f"(>= {weight} 0)"]
        strict += [] if any(signs[j] & ZERO for j in chosen) else [weight]
        for exponents, coefficient in prod((values[j] for j in chosen), start=values[0] ** 0).terms():
            rows.setdefault(exponents, []).append(f"(* {_number(coefficient)} {weight})")
    conditions += [f"(= (+ 0 {' '.join(terms)}) 0)" for terms in rows.values()] + [f"(= (+ 0 {' '.join(strict)}) 1)"]
    outcome, solver = _solve("".join(f"(declare-const w{j} Real)" for j in range(len(products))), conditions, 3)
    if outcome != z3.sat:
        return None
    weights = {d.name(): solver.model()[d] for d in solver.model().decls()}
    terms = {
        tuple(chosen.count(j) for j in range(len(slots))): fmpq(weights[f"w{number}"].as_string())
        for number, chosen in enumerate(products)
        if f"w{number}" in weights
    }
    return Identity(tuple(slots), fmpq_mpoly_ctx.get(("s", len(slots)), "lex").from_dict(terms))


def _solve(declarations: str, conditions: Iterable[str], seconds: float) -> tuple[Any, Any]:
    checkpoint()
    solver = z3.Solver(ctx=z3.Context())
    solver.set(timeout=max(int(1000 * min(seconds, seconds_left())), 1), max_memory=1500, ctrl_c=False)
    solver.from_string(declarations + "".join(f"(assert {condition})" for condition in conditions))
    try:
        return solver.check(), solver
    except z3.Z3Exception:
        return z3.unknown, solver


def _condition(polynomial: Polynomial, signs: int) -> str:
    terms = (
        f"(* {_number(c)} 1{''.join(f' x{i}' * int(e) for i, e in enumerate(exponents))})"
        for exponents, c in polynomial.terms()
    )
    return f"({'distinct' if signs == NONZERO else OPERATORS[signs]} (+ 0 {' '.join(terms)}) 0)"


def _number(value: fmpq) -> str:
    return f"(/ {value.p} {value.q})" if value >= 0 else f"(- (/ {-value.p} {value.q}))"


def _exact(value: Any) -> sympy.Expr:
    """A rational, a root of a quadratic or of x^n - c, or else a rational close by."""
    near = fmpq((value.approx(40) if z3.is_algebraic_value(value) else value).as_string())
    close = as_rational(near)
    if not z3.is_algebraic_value(value):
        return close
    c, *middle, a = (sympy.Rational(coefficient.as_string()) for coefficient in value.poly())
    if len(middle) == 1:
        return (-middle[0] + sympy.sign(2 * a * close + middle[0]) * sympy.sqrt(middle[0] ** 2 - 4 * a * c)) / (2 * a)
    return close if any(middle) else sympy.sign(close) * sympy.root(abs(c / a), len(middle) + 1)
