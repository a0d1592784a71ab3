"""Predictives and probabilities of hypotheses under a model."""

from collections.abc import Sequence
from dataclasses import replace as changed

from sympy import Expr, Mul, S

from symbayes.algebra.facts import Facts
from symbayes.algebra.products import reduced, tidy
from symbayes.algebra.solve import bounds
from symbayes.errors import InputError, Undefined, suggestion
from symbayes.evidence.restricted import Restricted, restricted
from symbayes.evidence.validity import require_throughout
from symbayes.integrate.integral import integral
from symbayes.integrate.measure import Piece, integrate
from symbayes.integrate.samples import sufficient
from symbayes.integrate.work import Step, Work
from symbayes.model.hypothesis import Hypothesis
from symbayes.model.laws import Condition
from symbayes.model.reader import indicator_of
from symbayes.model.specification import Setting, enforce
from symbayes.symbolic.building import divide, multiply
from symbayes.symbolic.functions import Integral, replicated
from symbayes.symbolic.logic import (
    NONZERO,
    TRUE,
    ZERO,
    Proposition,
    compare,
    conjuncts,
    relations,
    symbols_of,
)
from symbayes.symbolic.values import Values, free_samples, replace, replaced
from symbayes.syntax import Node

EVERYTHING = Hypothesis(Node("name", text="the prior"))


class Analysis:
    """Work on some hypotheses. Results keep their symbols; `values` only decide which case of a formula applies."""

    def __init__(
        self,
        setting: Setting,
        hypotheses: Sequence[Hypothesis],
        values: Values,
        generic: bool = False,
        known: Sequence[Proposition] = (),
    ) -> None:
        self.setting, self.hypotheses = setting, hypotheses
        self.parameters = setting.parameters(hypotheses)
        self.values = {
            name: value
            for name, value in setting.completed(values, hypotheses).items()
            if name not in {x.name for x in self.parameters}
        }
        self.conditions, self.integers = setting.conditions(hypotheses, self.parameters)
        enforce(self.conditions, self.integers, self.values)
        self.pointwise = [p for p in conjuncts(setting.assumptions) if symbols_of(p) & self.parameters]
        facts = Facts([*(c.holds for c in self.conditions), *known], self.integers, self.values)
        self.work = Work(facts, generic)
        self.priors: dict[Node, Restricted] = {}
        self._own_likelihoods = any(h.likelihood for h in hypotheses)
        for hypothesis in hypotheses:
            self._check(hypothesis)

    def _check(self, hypothesis: Hypothesis) -> None:
        likelihood = hypothesis.likelihood or self.setting.likelihood
        names = [x.name for x in likelihood.symbols | self.setting.prior.draws.keys()]
        for relation in relations(hypothesis.region):
            if (symbols := symbols_of(relation)).isdisjoint(self.parameters):
                hint = next(filter(None, (suggestion(s.name, names) for s in symbols)), "")
                raise hypothesis.node.error(f"this constrains no parameter of the model.{hint}")
        prior = self.setting.prior.overridden(hypothesis.prior)
        needed = {
            x for draw in prior.needed_by(likelihood.symbols | symbols_of(hypothesis.region)) for x in draw.variables
        }
        for x in hypothesis.prior.draws.keys() - needed:
            raise hypothesis.prior.draws[x].node.error(
                f"{x} does not occur in the likelihood.{suggestion(x.name, names)}"
            )

    def bayes_factor(self, first: Hypothesis, second: Hypothesis) -> tuple[Expr, Expr]:
        """The numerator and the denominator, with what is known to be positive cancelled."""
        one, other = (h.likelihood or self.setting.likelihood for h in (first, second))
        if one.is_discrete != other.is_discrete:
            raise second.node.error(
                "the two likelihoods must be for the same data, and both discrete or both continuous"
            )
        for hypothesis in (first, second):
            self.make_room(hypothesis)
        top, bottom = (self.predictive(h, shared=True) for h in (first, second))
        for x in self.priors[first.node].improper ^ self.priors[second.node].improper:
            raise self.setting.prior.draws[x].node.error(
                f"only one hypothesis uses the improper prior of {x}, so the Bayes factor would be arbitrary"
            )
        return reduced(top, bottom, self.work.facts)

    def predictive(self, hypothesis: Hypothesis, shared: bool = False) -> Expr:
        """With `shared`, an improper prior is allowed, since its arbitrary constant will cancel."""
        if not (hypothesis.likelihood or self.setting.likelihood).statements:
            raise hypothesis.node.error("there is no likelihood, so this predicts nothing")
        self.make_room(hypothesis)
        self.work.log.append(Step("under", under=hypothesis.node))
        prior = self.priors[hypothesis.node] = self._restricted(hypothesis, S.One, conditional=True)
        if not shared:
            self._insist_on_proper(prior)
        mass = self._mass(prior)
        if not self.work.facts.positive(mass):
            try:
                self.work.require_positive(mass, "the hypothesis must have prior mass")
            except Undefined:
                message = (
                    "this has no prior mass: it is empty, outside the prior's range, or several points of a "
                    "continuous prior"
                )
                raise Undefined(str(hypothesis.node.error(message))) from None
        value = tidy(divide(self._weighted(hypothesis, prior, S.One), mass), self.work.facts)
        self.work.log.append(
            Step(
                "the predictive, which is likelihood times prior over that mass" if mass != 1 else "the predictive",
                None,
                value,
            )
        )
        return value

    def mass(self, hypothesis: Hypothesis) -> Expr:
        """The prior probability, up to a factor that all hypotheses share."""
        return self._mass(self._insist_on_proper(self._unconditional(hypothesis, S.One, False)))

    def weighted(self, hypothesis: Hypothesis, weight: Expr = S.One) -> Expr:
        """The integral of `weight` times likelihood times prior over the hypothesis, up to that same factor."""
        return self._weighted(hypothesis, self._unconditional(hypothesis, weight, True), weight)

    def _unconditional(self, hypothesis: Hypothesis, weight: Expr, with_data: bool) -> Restricted:
        if not hypothesis.is_plain:
            raise hypothesis.node.error(
                "a hypothesis with a prior of its own has no probability under the model's prior"
            )
        return self._restricted(hypothesis, weight, conditional=False, with_data=with_data)

    def _insist_on_proper(self, prior: Restricted) -> Restricted:
        for x in prior.improper:
            raise self.setting.prior.draws[x].node.error(f"the prior of {x} is improper, so this quantity is arbitrary")
        return prior

    def _restricted(
        self, hypothesis: Hypothesis, weight: Expr, conditional: bool, with_data: bool = True
    ) -> Restricted:
        likelihood, prior = (
            hypothesis.likelihood or self.setting.likelihood,
            self.setting.prior.overridden(hypothesis.prior),
        )
        wanted = (likelihood.symbols if with_data else set()) | weight.free_symbols
        if not conditional:  # every probability is then a share of the same total
            wanted |= symbols_of(prior.restriction)
        return restricted(hypothesis, prior, likelihood, self.parameters, wanted, self.work, conditional)

    def make_room(self, hypothesis: Hypothesis) -> None:
        """A hypothesis needs its bounds in order. The usual case also has them inside the prior's range."""
        prior = self.setting.prior.overridden(hypothesis.prior)
        for x, draw in prior.draws.items():
            if len(draw.laws) != 1 or draw.laws[0].kind != "continuous":
                continue
            ends = [
                end for end in (draw.laws[0].low, draw.laws[0].high) if end.free_symbols.isdisjoint(self.parameters)
            ]
            own = [
                r
                for r in relations(hypothesis.region)
                if symbols_of(r) & self.parameters == {x} and r.signs not in (ZERO, NONZERO)
            ]
            if len(ends) < 2 or not own:
                continue
            lower, upper, _ = bounds([r for r in own if r in conjuncts(hypothesis.region)], x, self.work.facts)
            for low, high in (
                (a, b) for a in [ends[0], *lower] for b in [ends[1], *upper] if not (a.is_infinite or b.is_infinite)
            ):
                if not self.work.facts.fails(compare(low, "<", high)):
                    self.work.require_positive(high - low, "the hypothesis must have prior mass")
            for root in (root for side in bounds(own, x, self.work.facts)[:2] for root in side):
                for gap in (root - ends[0], ends[1] - root):
                    if not gap.has(S.Infinity):
                        self.work.suppose(gap)

    def _mass(self, prior: Restricted) -> Expr:
        if prior.region == TRUE:
            return S.One
        needed = symbols_of(prior.region)
        for x, own in reversed(prior.laws.items()):
            needed |= {s for law in own for s in law.free_symbols} if x in needed else set()
        laws = {
            x: [changed(law, kind="point", low=x, density=S.One) for law in laws] if x in prior.improper else laws
            for x, laws in prior.laws.items()
            if x in needed
        }
        quiet = changed(self.work, log=[])
        facts = self.work.facts
        for x in prior.improper:
            facts = facts.between(x, prior.laws[x][0].low, prior.laws[x][0].high)
        quiet.facts, quiet.outer = facts, prior.improper
        mass = tidy(integrate(laws, prior.region, lambda piece: (S.One, piece.facts), quiet), facts)
        for x in prior.improper & mass.free_symbols:
            raise InputError(
                f"the hypothesis's prior mass depends on {x}, whose prior is improper, so the Bayes factor would "
                "be arbitrary"
            )
        self.work.log += [entry for entry in quiet.log if not isinstance(entry, Step)]
        self.work.log += [Step("the prior mass", None, mass)] * (mass != 1)
        self.work.recall()
        return mass

    def _weighted(self, hypothesis: Hypothesis, prior: Restricted, weight: Expr) -> Expr:
        def on(piece: Piece) -> tuple[Expr, Facts]:
            body, facts = self.likelihood_on(piece, hypothesis, prior.ranges)
            return multiply(body, replace(weight, piece.points)), facts

        return integrate(prior.laws, prior.region, on, self.work)

    def likelihood_on(self, piece: Piece, hypothesis: Hypothesis, ranges: list[Condition]) -> tuple[Expr, Facts]:
        """The likelihood on a piece of the prior, and what is known there. The `ranges` must hold throughout it."""

        def put(proposition: Proposition) -> Proposition:
            return replaced(proposition, piece.points)

        likelihood = hypothesis.likelihood or self.setting.likelihood
        support = [
            put(c.holds) for c in likelihood.support if self._own_likelihoods or symbols_of(c.holds) & self.parameters
        ]
        ranges, assumed = [Condition(put(c.holds), c.reason) for c in ranges], list(map(put, self.pointwise))
        for condition in ranges:
            require_throughout(condition, piece.laws, piece.facts, self.work)
        for proposition in assumed:
            if symbols_of(proposition).isdisjoint(piece.laws):
                self.work.require(proposition, "an assumption fails at a point of the prior")
        self._require_integers(likelihood.integers, piece)
        gates = Mul(*(replicated(gate, 1) if free_samples(gate) else gate for gate in map(indicator_of, support)))
        body = replace(likelihood.density, piece.points) if gates != 0 else S.Zero
        if not piece.laws and not likelihood.lengths and not body.has(Integral):
            return multiply(gates, body), piece.facts
        facts = piece.facts.given(*(c.holds for c in [*ranges, *self.work.conditions]), *assumed)
        work = changed(self.work, facts=facts, outer=frozenset(piece.laws))
        body = replace(
            body,
            {
                node: integral(node.args[0], node.args[1], node.args[2], node.args[3], work)
                for node in body.atoms(Integral)
            },
        )  # a user's density's total
        facts = facts.given(*(c.holds for c in work.conditions))
        body, inherited = sufficient(body, facts.given(*support))
        return multiply(sufficient(gates, facts)[0], body), facts.given(*inherited)

    def _require_integers(self, integers: list[Expr], piece: Piece) -> None:
        for count in (replace(x, piece.points) for x in integers if x.free_symbols & self.parameters):
            continuous = [x for x in count.free_symbols if x in piece.laws and piece.laws[x].kind != "discrete"]
            if continuous or (count.is_number and not count.is_Integer):
                raise InputError(f"{count} stands for a count, so it needs a prior on the integers")
            if not piece.laws:
                self.integers.append(count)
