"""Values that satisfy a proposition: found by a seeded local search, and confirmed in certified arithmetic."""

import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy
from flint import arb, ctx, fmpq
from sympy import Expr, Rational, S
from sympy.core.function import AppliedUndef

from symbayes.algebra.facts import Facts
from symbayes.errors import Unsupported
from symbayes.limits import checkpoint
from symbayes.numeric.balls import Balls, signs_of
from symbayes.numeric.digits import constant_signs
from symbayes.numeric.program import compiled
from symbayes.symbolic.functions import Binder, Expectation, Phi, Reduction, Special
from symbayes.symbolic.logic import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    TRUE,
    ZERO,
    Proposition,
    Relation,
    conjuncts,
    relations,
    settled,
    symbols_of,
    within,
)
from symbayes.symbolic.rationals import as_fmpq, as_rational
from symbayes.symbolic.values import replace, replaced

Point = dict[Expr, Expr]  # exact values of symbols, and of arbitrary functions at exact arguments
_PLAIN = [
    fmpq(p, q)
    for p, q in [(1, 1), (1, 2), (2, 1), (0, 1), (1, 3), (3, 1), (1, 4), (3, 4), (1, 10), (9, 10), (5, 1), (10, 1)]
]
_EXTREME = [fmpq(10) ** (sign * power) for power in (2, 3, 6, 12, 30, 100) for sign in (1, -1)]


class Witnesses:
    def __init__(self, proposition: Proposition, facts: Facts) -> None:
        self.original = proposition
        sides = [S(r.difference) for r in relations(proposition)]
        whole_functions = any(node.args[0].has(AppliedUndef) for side in sides for node in side.atoms(Binder))
        self.possible = not whole_functions and not any(side.has(Reduction, Expectation) for side in sides)
        applications = sorted({a for side in sides for a in side.atoms(AppliedUndef)}, key=sympy.default_sort_key)
        self.applications = {a: sympy.Dummy("f", real=True) for a in applications}
        flat = replaced(proposition, self.applications)
        self.clauses = conjuncts(flat)
        inside = {s for a in applications for s in a.free_symbols}
        self.unknowns = sorted(symbols_of(flat) | inside | set(self.applications.values()), key=sympy.default_sort_key)
        self.integers = {u for u in self.unknowns if facts.is_integer(u)}
        meanings = {dummy: application for application, dummy in self.applications.items()}
        self.signs = {u: facts.sign(meanings.get(u, u)) for u in self.unknowns}
        self.runners: dict[int, Any] = {}
        self.affected: dict[Expr, list[int]] = {u: [] for u in self.unknowns}
        for number, clause in enumerate(self.clauses):
            for unknown in symbols_of(clause):
                self.affected[unknown].append(number)
        numbers = {
            abs(n)
            for side in sides
            for n in side.atoms(Rational)
            if 0 < abs(n.p).bit_length() + n.q.bit_length() < 3000
        }
        self.landmarks = [as_fmpq(n) for n in sorted(numbers)[:60] if n]
        self.totals = [total for clause in self.clauses if (total := self._total(clause))]
        costly = any(not isinstance(node, Phi) for side in sides for node in side.atoms(Binder, Special))
        self.largest = 2000 if costly else 10**300
        self.random = random.Random(1999)

    def confirmed(self, values: Mapping[Expr, Expr]) -> Point | None:
        """The point, if the proposition certainly holds there. Unknowns that it leaves out are given the value 1."""
        if not self.possible:
            return None
        point = {u: values.get(u, S.One) for u in self.unknowns if u not in self.applications.values()}
        if not all(point[u].is_Integer for u in self.integers):
            return None
        both = point | {
            application: values.get(application, values.get(dummy, S.One))
            for application, dummy in self.applications.items()
        }
        table: Point = {}
        for application in self.applications:
            call = application.func(*(sympy.expand(replace(arg, both)) for arg in application.args))
            both[application] = table.setdefault(call, both[application])
        doubtful = [
            call for call in table if not all(x.is_Rational for x in call.args)
        ]  # these may be equal in disguise
        for a, b in ((a, b) for a in doubtful for b in table if a != b and a.func == b.func):
            if table[a] != table[b] and all(constant_signs(x - y) & ZERO for x, y in zip(a.args, b.args, strict=False)):
                return None
        holds = settled(replaced(self.original, both), _signs) == TRUE
        return point | table if holds else None

    def search(self, rounds: int, start: Mapping[Expr, Expr] | None = None, simplest: bool = True) -> Point | None:
        if not self.possible or not self.unknowns:
            return self.confirmed({})
        with ctx.workprec(400):
            for attempt in range(rounds):
                values = {u: self._candidate(u, attempt // 3) for u in self.unknowns}
                if start and attempt < 3:
                    given = {self.applications.get(u, u): v for u, v in start.items()}
                    values |= {u: as_fmpq(v) for u, v in given.items() if u in values and v.is_Rational}
                if self._repaired(self._rescaled(values), attempt) and (found := self._simplest(values, simplest)):
                    return found
        return None

    def tidied(self, point: Point) -> Point:
        """A point like this one, with simpler numbers if there is one."""
        values = {
            self.applications.get(u, u): point.get(u) or point.get(replace(u, point), S.Zero)
            for u in [*self.unknowns, *self.applications]
        }
        if not all(value.is_Rational for value in values.values()):
            return point
        with ctx.workprec(400):
            return self._simplest({u: as_fmpq(v) for u, v in values.items()}) or point

    def _repaired(self, values: dict[Expr, fmpq], attempt: int) -> bool:
        """Change one value at a time, so as to break ever fewer clauses by ever less."""
        costs = [self._cost(clause, values) for clause in self.clauses]
        for _ in range(min(4 + 4 * attempt, 40) + 2 * len(self.unknowns)):
            checkpoint()
            broken = [number for number, cost in enumerate(costs) if cost]
            if not broken:
                return True
            relation = self.random.choice(list(relations(self.clauses[self.random.choice(broken)])) or [None])
            choices = sorted(symbols_of(relation), key=self.unknowns.index) if relation else []
            if not relation or not choices:
                continue
            unknown = self.random.choice(choices)
            for value in self._moves(unknown, relation, values, attempt):
                trial = self._rescaled({**values, unknown: value}, unknown)
                numbers = {number for u in values if trial[u] != values[u] for number in self.affected[u]}
                changed = {number: self._cost(self.clauses[number], trial) for number in numbers}
                if sum(changed.values()) < sum(costs[number] for number in numbers):
                    values.update(trial)
                    for number, cost in changed.items():
                        costs[number] = cost
        return not any(costs)

    def _moves(self, unknown: Expr, relation: Relation, values: dict[Expr, fmpq], attempt: int) -> Iterator[fmpq]:
        now = values[unknown]
        moves = [self._candidate(unknown, attempt) for _ in range(3)]
        step = (abs(now) or fmpq(1)) / 2 ** self.random.randrange(1, 4 + 2 * min(attempt, 10))
        here, there = (self._value(relation, {**values, unknown: x}) for x in (now, now + step))
        if here != there and arb(here / (there - here)).is_finite() and abs(arb(here / (there - here))) < 1e300:
            root = now - step * here / (there - here)
            root = (
                root
                if isinstance(root, fmpq)
                else fmpq(*Fraction(float(root)).as_integer_ratio())
                if abs(root) < 10**300
                else now
            )
            moves += [root, root + (root - now) / 8, 2 * root - now, root + step, root - step]
        for move in [*moves, now + step, now - step, values[self.random.choice(self.unknowns)]]:
            if move.height_bits() < 4000 and abs(move) < self.largest:
                yield fmpq(move.round()) if unknown in self.integers else move

    def _candidate(self, unknown: Expr, daring: int) -> fmpq:
        pick = self.random
        value = pick.choice(_PLAIN)
        if daring and pick.random() < 0.6:
            near = pick.choice([*self.landmarks, fmpq(1)]) * (
                1 + pick.choice([-1, 0, 1]) * pick.choice(_EXTREME[1::2] + _PLAIN[:2])
            )
            value = pick.choice([near, pick.choice(_EXTREME), fmpq(pick.randrange(1, 60), pick.choice([1, 10, 20]))])
            value = value if value < self.largest else pick.choice(_PLAIN)
        signs = self.signs[unknown]
        if within(signs, NONPOSITIVE) or (not within(signs, NONNEGATIVE) and pick.random() < 0.35):
            value = -value
        value = fmpq(value.ceil()) if unknown in self.integers else value
        return value if value or signs & ZERO else fmpq(1)

    def _total(self, clause: Proposition) -> dict[Expr, fmpq] | None:
        """The weights in a clause that says that a weighted sum of unknowns is one."""
        if not isinstance(clause, Relation) or clause.signs != ZERO:
            return None
        row = dict(S(clause.difference).as_coefficients_dict())
        constant = row.pop(S.One, 0)
        if len(row) < 2 or not all(u.is_Symbol and u not in self.integers and c * constant < 0 for u, c in row.items()):
            return None
        return {u: fmpq((-c / constant).p, (-c / constant).q) for u, c in row.items()}

    def _rescaled(self, values: dict[Expr, fmpq], fixed: Expr | None = None) -> dict[Expr, fmpq]:
        for total in self.totals:
            if fixed is None or fixed in total:
                keep = fixed if fixed is not None and 0 < total[fixed] * values[fixed] < 1 else None
                rest = sum(weight * values[u] for u, weight in total.items() if u != keep)
                if rest > 0:
                    room = 1 if keep is None else 1 - total[keep] * values[keep]
                    values.update({u: values[u] * room / rest for u in total if u != keep})
        return values

    def _value(self, relation: Relation, values: Mapping[Expr, fmpq]) -> Any:
        if id(relation) not in self.runners:
            self.runners[id(relation)] = Balls().runner(compiled(S(relation.difference)))
        with suppress(Unsupported, ZeroDivisionError):
            return self.runners[id(relation)](values)
        return arb.nan()

    def _cost(self, proposition: Proposition, values: Mapping[Expr, fmpq]) -> float:
        """Zero if it holds; otherwise at least one, and more the further off it is."""
        if not isinstance(proposition, Relation):
            costs = (self._cost(part, values) for part in proposition.parts)
            return sum(costs) if proposition.every else min(costs, default=3.0)
        value = self._value(proposition, values)
        signs = signs_of(value)
        if within(signs, proposition.signs) or (signs == ANY and proposition.signs & ZERO and abs(value) < 1e-90):
            return 0.0
        if not arb(value).is_finite():
            return 3.0
        size = max(-1e3, min(1e3, float(abs(arb(value)).mid().log()))) if signs in (1, 4) else -1e3
        return 1.25 + size / 4000

    def _simplest(self, values: dict[Expr, fmpq], simplify: bool = True) -> Point | None:
        found = dict(values)
        for unknown in self.unknowns[: 40 * simplify]:
            now = Fraction(int(found[unknown].p), int(found[unknown].q))
            rounded = [fmpq(*now.limit_denominator(10**power).as_integer_ratio()) for power in (0, 1, 2, 3, 6, 12)]
            for value in sorted([*_PLAIN[:4], *rounded], key=fmpq.height_bits):
                if value.height_bits() >= found[unknown].height_bits():
                    break
                trial = self._rescaled({**found, unknown: value}, unknown)
                simpler = sum(v.height_bits() for v in trial.values()) < sum(v.height_bits() for v in found.values())
                if simpler and not any(self._cost(clause, trial) for clause in self.clauses):
                    found = trial
        for total in self.totals * simplify:
            for most in (1, 2, 2, 2, 3, 3, 3, 3, 5, 5, 5, 5, 9, 9, 9, 9):
                trial = self._rescaled(found | {u: fmpq(self.random.randint(1, most)) for u in total})
                if not any(self._cost(clause, trial) for clause in self.clauses):
                    found = trial
                    break
        for candidate in (found, values):
            if point := self.confirmed({u: as_rational(v) for u, v in candidate.items()}):
                return point
        return None


def _signs(expr: Expr) -> int:
    signs = constant_signs(expr)
    return (
        constant_signs(sympy.expand(expr)) if signs & ZERO and signs != ZERO and sympy.count_ops(expr) < 200 else signs
    )
