"""The prior that a hypothesis ends up with: its equations put in, its densities normalised, its classes unfolded."""

from dataclasses import dataclass
from dataclasses import replace as changed

from sympy import Expr, S

from symbayes.algebra.rational import polynomial_in
from symbayes.algebra.solve import bounds
from symbayes.errors import InputError, Undefined
from symbayes.evidence.validity import require_throughout
from symbayes.integrate.integral import integral
from symbayes.integrate.ranges import tightest
from symbayes.integrate.work import Work
from symbayes.model.hypothesis import Hypothesis, equations
from symbayes.model.laws import Condition, Law, class_members, point
from symbayes.model.likelihood import Likelihood
from symbayes.model.prior import Draw, Prior, broken_stick
from symbayes.symbolic.functions import symbol
from symbayes.symbolic.logic import (
    NONNEGATIVE,
    Proposition,
    Relation,
    all_of,
    compare,
    conjuncts,
    symbols_of,
)
from symbayes.symbolic.text import text
from symbayes.symbolic.values import replace, replaced


@dataclass(frozen=True)
class Restricted:
    """`laws` has the fixed parameters too, as points. `improper` are those whose density has no finite total."""

    laws: dict[Expr, list[Law]]
    region: Proposition
    fixed: dict[Expr, Expr]
    draws: list[Draw]
    improper: frozenset[Expr]
    ranges: list[Condition]


def restricted(
    hypothesis: Hypothesis,
    prior: Prior,
    likelihood: Likelihood,
    parameters: set[Expr],
    wanted: set[Expr],
    work: Work,
    conditional: bool,
) -> Restricted:
    """The prior on the parameters that the symbols `wanted` depend on. If `conditional`, equations fix parameters."""
    fixed, region = _fixed(hypothesis, prior, parameters) if conditional else ({}, hypothesis.region)
    used = {s for x in wanted | symbols_of(region) for s in fixed.get(x, x).free_symbols}
    free = Prior({x: draw for x, draw in prior.draws.items() if x not in fixed}, prior.restriction)
    draws = free.needed_by(used)
    while more := {s for draw in draws for x in draw.parents & fixed.keys() for s in fixed[x].free_symbols} - used:
        used |= more
        draws = free.needed_by(used)
    covered = {x for draw in draws for x in draw.variables}
    for x in sorted(
        (used | {p for draw in draws for p in draw.parents}) & parameters - covered - fixed.keys(), key=str
    ):
        raise hypothesis.node.error(f"this leaves a range of values for {x}, so it needs a prior: {x} ~ ...")
    region = all_of([region, *(part for part in conjuncts(prior.restriction) if symbols_of(part) & covered)])
    laws: dict[Expr, list[Law]] = {}
    improper, collapsed = set(), []
    for draw in draws:
        if draw.shapes:
            laws |= broken_stick(draw, symbols_of(region))
            continue
        (x,), laws_of_x = draw.variables, []
        for law in (law.changed(lambda part: replace(part, fixed)) for law in draw.laws):
            if law.family == "Normal" and law.arguments[1] == 0:  # as under tau = 0 in a hierarchy
                law = point(law.arguments[0], law.weight)
                collapsed.append(draw)
            elif law.family == "Density":
                total = _normaliser(law, x, laws, work)
                if total is None and (
                    len(draw.laws) > 1 or x in hypothesis.prior.draws or x in symbols_of(hypothesis.region)
                ):
                    raise draw.node.error(_IMPROPER.format(x))
                improper |= {x} if total is None else set()
                law = changed(law, density=law.density / (total or 1))
            laws_of_x += _unfolded(law, x, likelihood, laws, work) if law.kind == "class" else [law]
        laws[x] = laws_of_x
    for x in fixed.keys() & prior.draws.keys():
        if any(
            law.family == "Density" and _normaliser(law, x, {}, work, quiet=True) is None for law in prior.draws[x].laws
        ):
            raise prior.draws[x].node.error(_IMPROPER.format(x))
    laws |= {x: [point(value)] for x, value in fixed.items()}
    ranges = [
        *likelihood.ranges,
        *(condition for draw in draws if draw not in collapsed for condition in draw.conditions),
    ]
    return Restricted(
        laws, region, fixed, draws, frozenset(improper), [c for c in ranges if symbols_of(c.holds) & parameters]
    )


_IMPROPER = (
    "the density of {} is improper: its integral diverges, so the Bayes factor would be arbitrary. "
    "An improper prior can only be the model's, on a parameter that neither hypothesis constrains."
)


def _fixed(hypothesis: Hypothesis, prior: Prior, parameters: set[Expr]) -> tuple[dict[Expr, Expr], Proposition]:
    found, rest = equations(hypothesis.region)
    fixed: dict[Expr, Expr] = {}
    for relation in found:
        difference = replace(relation.difference, fixed)
        names = difference.free_symbols & parameters
        x = relation.left if relation.left in names else next(iter(names)) if len(names) == 1 else None
        line = None if x is None else polynomial_in(difference, x)
        draw = prior.draws.get(x)
        if draw and any(law.kind == "point" and law.weight.free_symbols & parameters for law in draw.laws):
            line = None  # its mass says something about other parameters
        if x is None or not line or len(line) != 2:
            if (
                x is None
                and names
                and not all(law.kind != "continuous" for y in names & prior.draws.keys() for law in prior.draws[y].laws)
            ):
                raise hypothesis.node.error(
                    "an equation fixes the one parameter on its left, so write it as name = value"
                )
            rest = all_of([rest, relation])
            continue
        value = -line[0] / line[1]
        _check_common_value(x, value, hypothesis, prior)
        fixed = {y: replace(other, {x: value}) for y, other in fixed.items()} | {x: value}
    for draw in {id(draw): draw for x in fixed if (draw := prior.draws.get(x)) and draw.shapes}.values():
        left = [x for x in draw.variables if x not in fixed]
        total = sum(fixed.get(x, x) for x in draw.variables)
        line = polynomial_in(total, left[0]) if len(left) == 1 else None
        if left and (not line or len(line) != 2):
            raise hypothesis.node.error(
                f"equations on a Dirichlet's components must fix them all: {', '.join(map(str, left))} stay free"
            )
        if line:
            last = {left[0]: (1 - line[0]) / line[1]}
            fixed = {y: replace(other, last) for y, other in fixed.items()} | last
    return fixed, replaced(rest, fixed)


def _check_common_value(x: Expr, value: Expr, hypothesis: Hypothesis, prior: Prior) -> None:
    if x in prior.draws and value in prior.draws and value not in hypothesis.prior.draws and not prior.draws[x].shapes:
        renamed = tuple(law.changed(lambda part: replace(part, {x: value})) for law in prior.draws[x].laws)
        limits = [
            {replaced(p, {x: value}) for p in conjuncts(prior.restriction) if symbols_of(p) & {x, value} == {y}}
            for y in (x, value)
        ]
        if renamed != prior.draws[value].laws or limits[0] != limits[1]:
            raise hypothesis.node.error(
                f"{x} and {value} have different priors, so their common value needs one of its own: '{x} = "
                f"{value}; {value} ~ ...'"
            )


def _normaliser(law: Law, x: Expr, parents: dict[Expr, list[Law]], work: Work, quiet: bool = False) -> Expr | None:
    """The total of a user's density, or None if it diverges."""
    facts = work.facts
    for parent, laws in parents.items():
        facts = (
            facts.between(parent, laws[0].low, laws[0].high)
            if len(laws) == 1 and laws[0].kind == "continuous"
            else facts
        )
    inner = changed(work, facts=facts, outer=work.outer | parents.keys(), log=[] if quiet else work.log)
    reason = f"the density {text(law.density)} must not be negative"
    if not quiet:
        require_throughout(
            Condition(compare(law.density, ">="), reason), {x: law}, facts.between(x, law.low, law.high), inner
        )
    try:
        total = integral(law.density, x, law.low, law.high, inner)
    except Undefined:
        return None
    if total == 0:
        raise InputError(f"the density of {x} is zero throughout its range")
    work.recall()
    return total


def natural_range(x: Expr, likelihood: Likelihood, work: Work) -> tuple[Expr, Expr]:
    """The values of a parameter that the likelihood allows, as far as they do not depend on other parameters."""
    own = [
        c.holds
        for c in likelihood.ranges
        if isinstance(c.holds, Relation)
        and x in symbols_of(c.holds)
        and symbols_of(c.holds).isdisjoint(work.outer - {x})
    ]
    lower, upper, _ = bounds(own, x, work.facts)
    return tightest(lower, upper, work.facts, NONNEGATIVE)[:2]


def _unfolded(law: Law, x: Expr, likelihood: Likelihood, laws: dict[Expr, list[Law]], work: Work) -> list[Law]:
    """A symmetric class is any prior on the distance from its centre, mixed over the class's extreme points."""
    low, high = natural_range(x, likelihood, work)
    if law.family == "Any":
        return [changed(law, low=low, high=high)]
    reach = symbol(f"reach_{x.name}")
    _, farthest, _ = tightest([], [high - law.arguments[0], law.arguments[0] - low], work.facts, NONNEGATIVE)
    laws[reach] = [Law("class", S.Zero, farthest, family=f"{law.family} {text(law.arguments[0])}")]
    return class_members(law, x, reach)
