"""The state of a derivation: what is known, the steps so far, and the conditions that they need."""

from dataclasses import dataclass, field, replace
from typing import Any

from sympy import Add, Expr, expand_mul

from symbayes.algebra.facts import Facts
from symbayes.errors import Undefined
from symbayes.model.laws import Condition
from symbayes.symbolic.layout import balanced
from symbayes.symbolic.logic import FALSE, POSITIVE, TRUE, Proposition, Relation, symbols_of
from symbayes.symbolic.text import text
from symbayes.syntax import Node
from symbayes.syntax.writer import written

LONGEST_SUM = 3000


@dataclass(frozen=True)
class Step:
    """`left` equals `right`, for the reason given. Either may be missing. `under` starts the work on a hypothesis."""

    reason: str
    left: Any = None
    right: Any = None
    under: Node | None = None

    def __repr__(self) -> str:
        sides = [written(self.under)] if self.under else [text(x) for x in (self.left, self.right) if x is not None]
        return f"{self.reason}: {' = '.join(sides)}" if sides else self.reason


@dataclass(frozen=True)
class Provisional:
    """A mark that the formula rests on something checked only in part, so values go through a fresh derivation."""


@dataclass
class Work:
    """A `generic` derivation may suppose the usual case, such as a bound inside the prior's range, and says so.

    `outer` are the variables that are still to be integrated: no condition can be put on them.
    """

    facts: Facts
    generic: bool = False
    outer: frozenset[Expr] = frozenset()
    cuts: frozenset[Expr] = frozenset()  # where the range has been split already
    names: frozenset[str] = frozenset()  # the user's, which a new variable must avoid
    log: list[Step | Condition | Provisional] = field(default_factory=list)

    def given(self, *propositions: Proposition) -> "Work":
        return replace(self, facts=self.facts.given(*propositions))

    def require(self, proposition: Proposition, reason: str, is_range: bool = True) -> bool:
        """Without this, the quantity has no value. False if it cannot be made a condition."""
        if self.facts.fails(proposition):
            raise Undefined(reason)
        return self._add(proposition, reason, is_range)

    def require_positive(self, expr: Expr, reason: str) -> bool:
        if not self.outer.isdisjoint(expr.free_symbols) and not self.facts.positive(expr):
            # A sum of non-negative constants times positive functions is positive unless all the constants vanish.
            terms = [term.as_independent(*self.outer, as_Add=False) for term in Add.make_args(expand_mul(expr))]
            if all(self.facts.nonnegative(constant) and self.facts.positive(rest) for constant, rest in terms):
                if not self.require_positive(Add(*(constant for constant, _ in terms)), reason):
                    return False
                self.facts = self.facts.given(Relation(expr, POSITIVE))
        return self.require(Relation(expr, POSITIVE), reason, is_range=False)

    def suppose(self, expr: Expr, signs: int = POSITIVE) -> bool:
        """Whether `expr` has these signs, or can be taken to have them."""
        relation = Relation(expr, signs)
        if self.facts.holds(relation):
            return True
        return self.generic and self._add(relation, "the formula was derived for this case", is_range=False)

    def _add(self, proposition: Proposition, reason: str, is_range: bool) -> bool:
        rest = self.facts.settle(proposition)
        if rest == FALSE or (rest != TRUE and not self.outer.isdisjoint(symbols_of(rest))):
            return False
        if rest != TRUE:
            stated = balanced(rest.difference, rest.signs) if isinstance(rest, Relation) else rest
            self.log.append(Condition(stated, reason, is_range))
            self.facts = self.facts.given(rest)
        return True

    @property
    def conditions(self) -> list[Condition]:
        return [entry for entry in self.log if isinstance(entry, Condition)]

    def recall(self) -> None:
        """Take up the conditions that parts of the work have logged."""
        self.facts = self.facts.given(*(condition.holds for condition in self.conditions))

    def affords(self, terms: Expr) -> bool:
        """Whether a sum of this many terms is a better answer than an integral."""
        count = self.facts.at_values(terms)
        return bool(not self.outer and count <= LONGEST_SUM) if count.is_number and not self.generic else self.generic
