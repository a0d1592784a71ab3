"""A claim as a proposition about expressions, with the premises and the domain that go with it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import sympy
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symbayes.algebra.calculus import interval
from symbayes.algebra.continuity import is_smooth
from symbayes.algebra.derivatives import DERIVATIVES, slope
from symbayes.algebra.facts import Facts, in_between
from symbayes.algebra.prover import constants_settled, example, follows
from symbayes.claims import extended
from symbayes.claims.bounds import finite_case, freed
from symbayes.claims.extended import Cases
from symbayes.claims.quantities import other_values, quantity
from symbayes.claims.rounding import rounds_to
from symbayes.claims.scope import Record, Scope
from symbayes.errors import Unsupported, suggestion
from symbayes.evidence.nesting import atoms, inside, nested_pairs, possible_values
from symbayes.model.laws import Condition
from symbayes.model.reader import LOGICAL, arguments
from symbayes.model.specification import Setting, at_values
from symbayes.model.values import Printed, printed
from symbayes.symbolic import logic
from symbayes.symbolic.functions import Special, indicator, symbol
from symbayes.symbolic.logic import (
    FALSE,
    NONNEGATIVE,
    POSITIVE,
    RELATIONS,
    TRUE,
    Proposition,
    all_of,
    any_of,
    compare,
    conjuncts,
    implies,
    mapped,
    relations,
    symbols_of,
    unknowns_of,
)
from symbayes.symbolic.values import Values, replace, replaced
from symbayes.syntax import Node, parse_one

_MEASURES = ("BF", "posterior", "posterior_odds", "prior", "prior_odds", "predictive", "LR", "p_value", "AIC")


@dataclass(frozen=True)
class Rounding:
    """One `expr ≈ number` in a claim."""

    node: Node
    cases: Cases
    number: Printed
    holds: Proposition

    @property
    def is_true(self) -> bool:
        return constants_settled(self.holds) == TRUE


class Statement:
    """With `by_slope`, monotonicity is replaced by a sufficient condition, which can prove but never refute."""

    def __init__(self, setting: Setting, claim: Node, values: Values, by_slope: bool = False) -> None:
        self.by_slope, self.has_monotonicity = by_slope, False
        self.roundings: list[Rounding] = []
        self.sides: list[tuple[Node, Cases]] = []
        self.rounded = {symbol(name): digits for name, digits in setting.assignment.rounded.items() if name in values}
        conditions, integers = setting.conditions([], setting.parameters())
        self.rounded = {x: digits for x, digits in self.rounded.items() if not (x in integers and digits.unit <= 1)}
        self.scope = scope = Scope(
            setting, {n: v for n, v in values.items() if symbol(n) not in self.rounded}, quantity, Record()
        )
        scope.is_outermost = True
        scope.add(
            p
            for x, digits in self.rounded.items()
            for p in (compare(x, ">=", digits.low), compare(x, "<=", digits.high))
        )
        scope.assume(conditions, integers)
        self._assume_at_atoms()
        scope.record.names = {setting.reader.expanded(h.node): h.node for h in setting.named.values()}
        scope.record.names |= {
            setting.reader.expanded(Node("name", text=name)): Node("name", text=name)
            for name in setting.specification.definitions
        }
        self.claim = self.proposition(setting.reader.expanded(claim), scope, True)
        self._assume_for_free_parameters()

    def _pointwise(self) -> list[Condition]:
        setting = self.scope.setting
        about = [
            *(Condition(p, "an assumption fails at a point of the prior") for p in conjuncts(setting.assumptions)),
            *setting.likelihood.ranges,
        ]
        return [c for c in about if symbols_of(c.holds) & setting.parameters()]

    def _assume_at_atoms(self) -> None:
        if self.scope.setting.prior.draws and (listed := atoms(self.scope.analysis([]))):
            x, points = listed
            self.scope.assume(
                Condition(replaced(c.holds, {x: value}), c.reason) for c in self._pointwise() for value, _ in points
            )

    def _assume_for_free_parameters(self) -> None:
        """A parameter that stands free in the claim takes the values that the model allows."""
        scope, setting = self.scope, self.scope.setting
        used = symbols_of(self.claim, *scope.domain) | {symbol(name) for name in scope.values}
        if used & setting.parameters():
            own = all_of([possible_values(scope.analysis([])), *(c.holds for c in self._pointwise())])
            wanted = [p for p in conjuncts(own) if symbols_of(p) & used & setting.parameters()]
            scope.assume(
                Condition(p, "the parameter's value is outside its range, or breaks an assumption") for p in wanted
            )
        if isinstance(likelihood := setting.likelihood.density, AppliedUndef):
            free = symbols_of(self.claim)
            calls = {
                call
                for r in relations(self.claim)
                for side in (r.left, r.right)
                for call in S(side).atoms(likelihood.func)
            }
            scope.add(compare(call, ">=") for call in sorted(calls, key=str) if call.free_symbols <= free)

    def proposition(self, node: Node, scope: Scope, positive: bool | None) -> Proposition:
        """`positive` is None where the part is both asserted and denied, as under `iff`."""
        if node.kind == "relation":
            pairs = zip(pairwise(node.children), node.operators, strict=True)
            return all_of([self._relation(left, operator, right, scope) for (left, right), operator in pairs])
        if node.kind == "member" and node.children[1].kind == "set":
            return any_of([self._relation(node.children[0], "=", entry, scope) for entry in node.children[1].children])
        if node.kind == "call" and node.text in ("increasing", "decreasing"):
            return self._monotone(node, scope, positive)
        if node.kind == "call" and node.text == "coherent":
            return self._coherent(node, scope)
        if node.kind == "call" and node.text == "at":
            inner = other_values(scope, node)
            result = self.proposition(node.children[0], inner, positive)
            scope.absorb(inner, node)
            return result
        if node.kind == "member" or node.kind not in LOGICAL:
            return at_values(scope.reader.proposition(node), scope.values)
        denied = None if positive is None else not positive
        polarities: dict[str, list[bool | None]] = {
            "negation": [denied],
            "implies": [denied, positive],
            "iff": [None] * len(node.children),
        }
        parts = [
            self.proposition(child, scope, p)
            for child, p in zip(node.children, polarities.get(node.kind, [positive] * len(node.children)), strict=True)
        ]
        if node.kind == "negation":
            return parts[0].negated()
        if node.kind in ("implies", "iff"):
            return implies(*parts) if node.kind == "implies" else reduce(logic.iff, parts)
        return logic.join(node.kind != "or", parts)

    def _relation(self, left: Node, operator: str, right: Node, scope: Scope) -> Proposition:
        if operator != "≈":
            one, other = scope.cases(left), scope.cases(right)
            self.sides += [(left, one), (right, other)]
            return extended.related(one, RELATIONS[operator], other)
        number = printed(right)
        if number is None and (number := printed(left)):
            left = right
        if number is None:
            raise right.error(
                "one side of ≈ must be a number as it was printed, such as 16.16. Use = for an exact claim."
            )
        cases = scope.cases(left)
        self.sides.append((left, cases))
        holds = rounds_to(cases, number, self.rounded, scope)
        self.roundings.append(Rounding(left, cases, number, holds))
        return holds

    def _coherent(self, node: Node, scope: Scope) -> Proposition:
        (measure,) = arguments(node, 1)
        if measure.kind != "name" or measure.text not in _MEASURES:
            raise measure.error(f"coherent takes one of {', '.join(_MEASURES)}.{suggestion(measure.text, _MEASURES)}")
        named = scope.setting.named
        if not named:
            raise node.error("coherent compares the named hypotheses, and there are none. Name them in a study file.")
        analysis = scope.analysis([h for h in named.values() if h.is_plain])
        pairs = nested_pairs(analysis, named)
        if measure.text == "BF":  # the whole space has no complement, and so no Bayes factor
            pairs = [pair for pair in pairs if not inside(analysis, TRUE, named[pair[1]].region, almost=True)]

        def score(name: str) -> Cases:
            call = Node(
                "call",
                (scope.reader.expanded(named[name].node),),
                measure.text,
                source=node.source,
                position=node.position,
            )
            self.sides.append((call, cases := scope.cases(call)))
            return cases

        return all_of([extended.related(score(outer), NONNEGATIVE, score(inner)) for inner, outer in pairs])

    def _monotone(self, node: Node, scope: Scope, positive: bool | None) -> Proposition:
        """For all low < high in the range, which are fresh symbols, the values are in order."""
        body, name = arguments(node, 2)
        inner, (x,) = freed(scope, (name,))
        cases, direction = inner.cases(body), 1 if node.text == "increasing" else -1
        cases = [(guard, direction * value) for guard, value in cases]
        allowed = [p for p in (*inner.premises, *inner.domain) if x in symbols_of(p)]
        scope.absorb(inner, node, [x])
        number = scope.record.fresh = scope.record.fresh + 1
        low, high = (symbol(f"{x.name}_{end}{number if number > 1 else ''}") for end in ("low", "high"))

        def at(point: Expr) -> tuple[Proposition, Cases]:
            def put(expr: Expr) -> Expr:
                return replace(expr, {x: point})

            return mapped(all_of(allowed), put), [(mapped(guard, put), put(value)) for guard, value in cases]

        whole = x in inner.facts.integers
        scope.add([], [low, high] * whole)
        (low_allowed, below), (high_allowed, above) = at(low), at(high)
        ordered = all_of([low_allowed, high_allowed, compare(low, "<", high)])
        claim = implies(ordered, extended.related(above, POSITIVE, below))
        if not positive:
            return _settled_alone(
                claim, self._sufficient(x, low, high, cases, allowed, whole, scope), scope, {low, high}
            )
        self.has_monotonicity = True
        return self._sufficient(x, low, high, cases, allowed, whole, scope)() if self.by_slope else claim

    def _sufficient(
        self, x: Expr, low: Expr, high: Expr, cases: Cases, allowed: list[Proposition], whole: bool, scope: Scope
    ) -> Callable[[], Proposition]:
        def condition() -> Proposition:
            facts = Facts([p for p in scope.facts.holding if x not in symbols_of(p)], scope.facts.integers - {x})
            start, stop = interval(x, allowed, facts)
            guard, expr = finite_case(cases)
            inside = facts.between(x, start, stop)
            if not follows(guard, facts.given(*allowed)):
                raise Unsupported("the expression may be infinite inside the range")
            if whole and expr.has(sympy.gamma, sympy.beta, sympy.binomial, sympy.factorial, Special):
                step = all_of(replaced(p, {x: low + k}) for p in allowed for k in (0, 1))
                return implies(step, compare(replace(expr, {x: low + 1}), ">", replace(expr, {x: low})))
            if not is_smooth(inside.resolve(expr), x, inside) or expr.has(indicator, sympy.floor):
                raise Unsupported("the expression may jump inside the range")
            change = slope(inside.resolve(expr), x, inside)
            scope.record.relied.append(DERIVATIVES)
            where = all_of(
                [
                    compare(low, "<", high),
                    *in_between(low, start, stop),
                    *in_between(high, start, stop),
                ]
            )
            first, second = (replace(change, {x: point}) for point in (low, high))
            return implies(where, all_of([compare(first, ">="), any_of([compare(first, "!="), compare(second, "!=")])]))

        return condition


def _settled_alone(
    claim: Proposition, sufficient: Callable[[], Proposition], scope: Scope, bound: set[Expr]
) -> Proposition:
    """A statement about all values of `bound` that is denied needs its own verdict first."""
    with suppress(Unsupported):
        if follows(sufficient(), scope.facts):
            return TRUE
    if unknowns_of(claim) <= bound and isinstance(example(Facts((), scope.facts.integers), claim.negated()), dict):
        return FALSE
    raise Unsupported("under 'not', 'iff' or on the left of 'implies', monotonicity must be decidable on its own")


def model_scope(setting: Setting) -> Scope:
    """The scope of a claim that says nothing: the model's values and premises."""
    return Statement(setting, parse_one("0 = 0"), setting.assignment.exact).scope
