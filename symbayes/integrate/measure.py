"""Integration against a prior: over its mixture components, the cells of a region, and the parameters in turn."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import lru_cache, partial
from itertools import product

import sympy
from sympy import Add, Expr, S

from symbayes.algebra.facts import Facts
from symbayes.algebra.products import tidy
from symbayes.integrate.integral import integral
from symbayes.integrate.ranges import gate, gates
from symbayes.integrate.series import summation
from symbayes.integrate.work import Work
from symbayes.limits import checkpoint
from symbayes.model.hypothesis import cells
from symbayes.model.laws import Law
from symbayes.model.reader import indicator_of
from symbayes.symbolic.building import multiply
from symbayes.symbolic.functions import Expectation, Integral, Sum
from symbayes.symbolic.logic import (
    FALSE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    TRUE,
    ZERO,
    Proposition,
    Relation,
    rewritten,
    sign_of,
    symbols_of,
)
from symbayes.symbolic.values import replace

Laws = Mapping[Expr, list[Law]]  # parents come first


@dataclass(frozen=True)
class Piece:
    """Part of a measure: some parameters at `points`, the rest with one law each, within a `cell`."""

    points: dict[Expr, Expr]
    laws: dict[Expr, Law]
    weight: Expr
    cell: list[Relation]
    facts: Facts


def pieces(laws: Laws, region: Proposition, facts: Facts) -> Iterator[Piece]:
    for choice in product(*laws.values()):
        checkpoint()
        points: dict[Expr, Expr] = {}
        spread: dict[Expr, Law] = {}
        weight = S.One
        for x, law in zip(laws, choice, strict=True):
            law = law.changed(partial(replace, replacements=points)) if points else law
            weight *= law.weight
            if law.kind == "point":
                points[x] = law.low
            else:
                spread[x] = law
        here = at_points(region, points)
        if here == FALSE:
            continue
        inside = facts
        for x, law in spread.items():
            inside = inside.between(x, law.low, law.high, POSITIVE if law.kind == "continuous" else NONNEGATIVE)
            inside = inside.with_integer(x) if law.kind == "discrete" else inside
        continuous = {x for x, law in spread.items() if law.kind == "continuous"}
        if not continuous and any(law.kind == "class" for law in spread.values()):
            yield Piece(
                points, spread, weight * indicator_of(here), [], inside
            )  # an unknown prior has no ranges to cut
            continue
        for cell in cells(here, inside):
            if not any(r.signs == ZERO and symbols_of(r) & continuous for r in cell):
                cell = [r for r in cell if r.signs != NONZERO or not symbols_of(r) & continuous]
                yield Piece(
                    points,
                    spread,
                    weight,
                    cell,
                    inside.given(
                        *(
                            Relation(r.left, r.signs & NONZERO, r.right) if symbols_of(r) & continuous else r
                            for r in cell
                        )
                    ),
                )


def at_points(region: Proposition, points: Mapping[Expr, Expr]) -> Proposition:
    if len(points) == 1:
        ((x, value),) = points.items()
        if value.is_Rational and (listed := _listed(_Same(region), x)):
            return TRUE if (value in listed[0]) == listed[1] else FALSE

    def put(relation: Relation) -> Proposition:
        left, right = (points.get(side) or replace(side, points) for side in (relation.left, relation.right))
        if left.is_Rational and right.is_Rational:
            return TRUE if sign_of(left.p * right.q - right.p * left.q) & relation.signs else FALSE
        return Relation(left, relation.signs, right)

    return rewritten(region, put) if points else region


class _Same:
    """A cache key by identity, since hashing a long list of points at each of them would take quadratic time."""

    def __init__(self, item: Proposition) -> None:
        self.item = item

    def __hash__(self) -> int:
        return id(self.item)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.item is self.item


@lru_cache(maxsize=64)
def _listed(region: _Same, x: Expr) -> tuple[frozenset[Expr], bool] | None:
    """The region as a finite set of numbers (True) or as all but those (False), if it is one of the two."""

    def visit(part: Proposition) -> tuple[frozenset[Expr], bool] | None:
        if isinstance(part, Relation):
            plain = part.left == x and S(part.right).is_Rational and part.signs in (ZERO, NONZERO)
            return (frozenset([S(part.right)]), part.signs == ZERO) if plain else None
        found = [item for item in map(visit, part.parts) if item is not None]
        if len(found) < len(part.parts):
            return None
        united = frozenset().union(*(points for points, inside in found if inside != part.every))
        shared = [points for points, inside in found if inside == part.every]
        return (frozenset.intersection(*shared) - united, part.every) if shared else (united, not part.every)

    return visit(region.item)


def integrate(laws: Laws, region: Proposition, integrand: Callable[[Piece], tuple[Expr, Facts]], work: Work) -> Expr:
    """The integral over the region. `integrand` gives the function on a piece, and what is known there."""
    terms = []
    for piece in pieces(laws, region, work.facts):
        body, facts = integrand(piece)
        body = multiply(body, piece.weight, *(law.density for law in piece.laws.values()), *map(gate, piece.cell))
        own = set(piece.laws)
        if own:  # the ranges are left out: each integration brings its own
            ranges = set(piece.facts.holding)
            body = _in_turn(
                body,
                piece.laws,
                changed(work.given(*(p for p in facts.holding if p not in ranges)), outer=work.outer | own),
            )
        terms.append(body)
    work.recall()
    return Add(*terms)


def _in_turn(body: Expr, laws: dict[Expr, Law], work: Work) -> Expr:
    """Integrate first over a parameter that gives a closed form."""
    if not laws or body == 0:
        return body
    if body.is_Add and any(gates(term)[0] for term in body.args):
        return Add(*(_in_turn(term, laws, work) for term in body.args))
    mark, fallback = len(work.log), None
    for x in _order(body, laws):
        rest = {y: law for y, law in laws.items() if y != x}
        facts = work.facts
        for y, law in rest.items():
            if not (law.low.has(x) or law.high.has(x)):
                facts = facts.between(y, law.low, law.high, POSITIVE if law.kind == "continuous" else NONNEGATIVE)
        value = _over(body, x, laws[x], changed(work, facts=facts))
        closed = len(value.atoms(Integral)) <= len(body.atoms(Integral))
        if closed or len(laws) <= 2:
            value = _in_turn(value, rest, changed(work, outer=work.outer - {x}))
            if not value.has(Integral) or (closed and len(laws) > 2):
                return value
        if fallback is None or (len(laws) <= 2 and _depth(value) < _depth(fallback[0])):
            fallback = value, rest, x, work.log[mark:]
        del work.log[mark:]
    assert fallback is not None
    value, rest, x, entries = fallback
    work.log += entries
    return value if len(laws) <= 2 else _in_turn(value, rest, changed(work, outer=work.outer - {x}))


def _depth(expr: Expr) -> int:
    return isinstance(expr, Integral | Sum) + max(map(_depth, expr.args), default=0)


def _order(body: Expr, laws: dict[Expr, Law]) -> list[Expr]:
    """Those on which no other's range depends: children first, and the ends of a chain before its middle."""
    free = [x for x in reversed(laws) if not any(law.low.has(x) or law.high.has(x) for law in laws.values())]
    known = [x for x in free if laws[x].kind != "class"]
    ties = gates(body)[0]
    nested = body.atoms(Integral, Sum)
    return sorted(
        known or free,
        key=lambda x: (
            sum(r.left.has(x) and len(r.left.free_symbols & laws.keys()) > 1 for r in ties),
            any(n.has(x) for n in nested),
        ),
    )


def _over(body: Expr, x: Expr, law: Law, work: Work) -> Expr:
    if law.kind == "continuous":
        return integral(body, x, law.low, law.high, work)
    if law.kind == "discrete":
        return summation(body, x, law.low, law.high, work)
    terms = (
        term.as_independent(x, as_Add=False)
        for term in Add.make_args(tidy(body, work.facts) if not body.is_Add else body)
    )
    tag = sympy.Symbol(f"{law.family}({x.name})")
    return Add(
        *(c * (Expectation(varying, x, law.low, law.high, tag) if varying.has(x) else varying) for c, varying in terms)
    )
