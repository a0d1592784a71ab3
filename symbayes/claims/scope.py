"""The scope in which a claim's expressions get their values: what is given, what is assumed, and where they are defined."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import sympy
from sympy import Expr, S

from symbayes.algebra.facts import Facts
from symbayes.claims import extended
from symbayes.claims.extended import Cases, Outcomes
from symbayes.errors import Undefined, Unsupported
from symbayes.evidence.analysis import Analysis
from symbayes.integrate.integral import integral
from symbayes.integrate.work import Step, Work
from symbayes.model import vocabulary
from symbayes.model.hypothesis import Hypothesis
from symbayes.model.laws import Condition, cdf
from symbayes.model.reader import CONSTANTS, arguments
from symbayes.model.specification import Setting, enforce
from symbayes.numeric.exact import with_rationals
from symbayes.symbolic.functions import Integral
from symbayes.symbolic.logic import FALSE, TRUE, Proposition, conjuncts, mapped, symbols_of
from symbayes.symbolic.values import Value, Values, substitute
from symbayes.syntax import Node


@dataclass
class Record:
    """What a verdict has to tell its reader, gathered over all the scopes of one claim."""

    relied: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    quantities: dict[Node, Cases] = field(default_factory=dict)
    attained: list[tuple[Expr, Expr | None, Expr]] = field(default_factory=list)  # symbol, place, bound
    names: dict[Node, Node] = field(default_factory=dict)  # what definitions expand to, and their names
    fresh: int = 0  # how many pairs of bound symbols have been named

    def as_typed(self, node: Node) -> Node:
        """A part of the claim with the names of hypotheses and definitions back in it."""
        if node.children and node in self.names:
            return self.names[node]
        return replace(node, children=tuple(map(self.as_typed, node.children)))


class Scope:
    """`premises` come from the model and `assume`; `domain` from the claim's own operations.

    `quantity` evaluates a call such as BF(H), so that this class needs to know none of them.
    """

    def __init__(
        self,
        setting: Setting,
        values: Values,
        quantity: "Callable[[Scope, Node], Cases]",
        record: Record,
        known: Facts | None = None,
    ) -> None:
        self.setting, self.reader, self.quantity, self.record = setting, setting.reader, quantity, record
        self.values = setting.completed(values)
        self.facts = known or Facts()
        self.premises: list[Proposition] = []
        self.domain: list[Proposition] = []
        self.lemmas: list[Proposition] = []
        self.memory: dict[Any, Any] = {}
        self.is_outermost = False

    def within(self, values: Values, known: Facts | None = None) -> "Scope":
        return Scope(self.setting, values, self.quantity, self.record, known or self.facts)

    def assume(self, conditions: Iterable[Condition], integers: Sequence[Expr] = ()) -> None:
        holding = [self._exact(c.holds) for c in enforce(conditions, integers, self.values)]
        counts = {
            x
            for count in integers
            if not isinstance(self.values.get(getattr(count, "name", "")), tuple)
            and not (x := substitute(count, self.values)).is_number
        }
        self.add(holding, counts)

    def add(self, premises: Iterable[Proposition], integers: Iterable[Expr] = ()) -> None:
        known = set(self.facts.holding)
        new = [part for p in premises for part in conjuncts(p) if part not in known]
        self.premises += new
        self.facts = self.facts.given(*new)
        for x in set(integers) - self.facts.integers:
            self.facts = self.facts.with_integer(x)

    def restrict(self, defined: Proposition, node: Node) -> None:
        defined = self.facts.settle(defined)
        if defined == FALSE:
            raise Undefined(str(node.error("this is defined nowhere: it is 0/0, oo - oo or not real")))
        if defined != TRUE:
            self.domain.append(defined)
            self.facts = self.facts.given(defined)

    def absorb(self, inner: "Scope", node: Node, bound: Iterable[Expr] = ()) -> None:
        """Take over what an inner scope found, except what is about its `bound` symbols."""
        bound = set(bound)
        self.add((p for p in inner.premises if symbols_of(p).isdisjoint(bound)), inner.facts.integers - bound)
        self.lemmas += [p for p in inner.lemmas if symbols_of(p).isdisjoint(bound)]
        for defined in (p for p in inner.domain if symbols_of(p).isdisjoint(bound)):
            self.restrict(defined, node)

    def analysis(self, hypotheses: Sequence[Hypothesis]) -> Analysis:
        parameters = self.setting.parameters(hypotheses)
        known = [
            p for p in self.facts.holding if not any(s.name in self.values or s in parameters for s in symbols_of(p))
        ]
        return Analysis(self.setting, hypotheses, self.values, known=known)

    def results(self, analysis: Analysis, node: Node, *exprs: Expr) -> list[Cases]:
        """The analysis's results at this scope's values, whose conditions now hold here too."""
        outer, self.values = self.values, analysis.values
        try:
            self.assume(analysis.conditions, analysis.integers)
            for condition in enforce(analysis.work.conditions, (), self.values):
                holds = self._exact(condition.holds)
                if condition.is_range:
                    self.add([holds])
                else:
                    self.restrict(holds, node)
            self.record.steps += [entry for entry in analysis.work.log if isinstance(entry, Step)]
            return [[(TRUE, self.put(expr))] for expr in exprs]
        finally:
            self.values = outer

    def put(self, expr: Expr) -> Expr:
        value = self.facts.resolve(with_rationals(substitute(expr, self.values)))
        if value.has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit):
            raise Unsupported("a formula has no value at these values")
        return value

    def _exact(self, proposition: Proposition) -> Proposition:
        return mapped(proposition, lambda side: with_rationals(S(side)))

    def apply(self, operation: Callable[..., Outcomes], node: Node, *operands: Cases) -> Cases:
        cases, undefined = extended.combined(operation, operands, self.facts)
        self.restrict(undefined.negated() if cases else FALSE, node)
        return cases

    def cases(self, node: Node) -> Cases:
        if node.kind == "name" and node.text not in CONSTANTS:
            return [(TRUE, substitute(self.reader.symbol(node), self.values))]
        if node.kind == "call":
            return self._call(node)
        if node.kind not in ("sum", "product", "sign", "power"):
            return [(TRUE, self.reader.expression(node))]
        first, *rest = operands = [self.cases(child) for child in node.children]
        if node.kind == "sign":
            return self.apply(extended.negate, node, first) if node.operators == ("-",) else first
        if node.kind == "power":
            self.reader.check_power(node, first[0][1], rest[0][0][1])
            return self.apply(extended.exponentiation(self.facts), node, *operands)
        if node.kind == "sum":
            terms = [
                self.apply(extended.negate, node, term) if op == "-" else term
                for op, term in zip(node.operators, rest, strict=True)
            ]
            return self.apply(extended.add, node, first, *terms)
        for operator, factor in zip(node.operators, rest, strict=True):
            first = self.apply(extended.divide if operator == "/" else extended.multiply, node, first, factor)
        return first

    def expression(self, node: Node) -> Expr:
        """The value of something that must have a single form."""
        (_, value), *others = self.cases(node)
        if others:
            raise Unsupported("an argument may be infinite, or falls into several cases")
        return value

    def value(self, node: Node) -> Value:
        if node.kind == "name" and isinstance(self.values.get(node.text), tuple):
            return self.values[node.text]
        return tuple(map(self.value, node.children)) if node.kind == "list" else self.expression(node)

    def _call(self, node: Node) -> Cases:
        name, children = node.text, node.children
        if name in vocabulary.QUANTITIES:
            return self.quantity(self, node)
        if name in vocabulary.FUNCTIONS:
            return self.apply(
                extended.function(name), node, *map(self.cases, arguments(node, vocabulary.FUNCTIONS[name][1]))
            )
        if name == "cdf":
            distribution, x = arguments(node, 2)
            return self.apply(lambda point: iter([(TRUE, self._cdf(distribution, point))]), node, self.cases(x))
        entries = (
            children[0].children
            if len(children) == 1 and children[0].kind == "list"
            else children
            if len(children) > 1
            else ()
        )
        if name in ("min", "max") and entries:
            return self.apply(extended.extreme(name == "max"), node, *map(self.cases, entries))
        if name in ("sum", "prod") and entries and len(children) != 4:
            return reduce(
                lambda a, b: self.apply(extended.add if name == "sum" else extended.multiply, node, a, b),
                map(self.cases, entries),
            )
        if name in vocabulary.FORMS:
            value = self.put(self.reader.expression(node))
            return [(TRUE, self._integrated(value, node) if isinstance(value, Integral) else value)]
        return [(TRUE, self.reader.applied(node, [self.expression(child) for child in children]))]

    def _cdf(self, distribution: Node, x: Expr) -> Expr:
        if extended.is_infinite(x):
            return S(int(x is S.Infinity))
        value, found = cdf(distribution, x, self)
        self.add(
            [c.holds for c in enforce(found.conditions, found.integers, {})],
            [n for n in found.integers if not n.is_number],
        )
        return with_rationals(self.facts.resolve(value))

    def _integrated(self, node: Integral, place: Node) -> Expr:
        body, x, low, high = node.args
        fresh = sympy.Dummy(x.name, real=True)
        if self.facts.positive(low - high):
            return -self._integrated(Integral(body, x, high, low), place)
        if not self.facts.nonnegative(high - low):
            raise Unsupported("the limits of an integral are not known to be in order: say so under assume")
        work = Work(self.facts)
        value = integral(body.xreplace({x: fresh}), fresh, low, high, work)
        for condition in work.conditions:
            self.restrict(condition.holds, place)
        self.record.steps += [entry for entry in work.log if isinstance(entry, Step)]
        return with_rationals(value)
