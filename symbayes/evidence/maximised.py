"""The supremum of the likelihood over a hypothesis, for likelihood ratios and information criteria."""

import itertools
from dataclasses import replace as changed

import sympy
from sympy import Expr, S

from symbayes.algebra.calculus.extremes import Extreme, supremum
from symbayes.algebra.facts import Facts
from symbayes.algebra.products import powers
from symbayes.algebra.solve import bounds, solved
from symbayes.errors import Undefined, Unsupported
from symbayes.evidence.analysis import Analysis
from symbayes.evidence.restricted import natural_range, restricted
from symbayes.integrate.pieces import Piece, pieces
from symbayes.integrate.ranges import gates, tightest
from symbayes.model.hypothesis import Hypothesis
from symbayes.model.laws import Law
from symbayes.model.prior import Draw, Prior
from symbayes.model.specification import known_at
from symbayes.symbolic.building import call
from symbayes.symbolic.logic import (
    FALSE,
    NONNEGATIVE,
    NONZERO,
    TRUE,
    ZERO,
    Proposition,
    Relation,
    all_of,
    in_between,
    symbols_of,
)
from symbayes.symbolic.values import replace, substitute

Cases = list[tuple[Proposition, Expr]]


def support(analysis: Analysis, hypothesis: Hypothesis) -> Prior:
    """A prior on all that the parameters range over: the stated support, or else what the likelihood allows."""
    likelihood = analysis.setting.likelihood_under(hypothesis)
    prior = analysis.setting.prior_under(hypothesis)
    work, draws = changed(analysis.work, outer=frozenset(analysis.parameters)), dict[Expr, Draw]()
    missing = (likelihood.symbols & analysis.parameters) - prior.draws.keys()
    for total in (c.holds for c in likelihood.ranges if isinstance(c.holds, Relation) and c.holds.signs == ZERO):
        shares = sympy.Add.make_args(total.left)
        if set(shares) & missing and all(share.is_Symbol and share not in prior.draws for share in shares):
            draws |= dict.fromkeys(shares, Draw(hypothesis.node, shares, (), (), shapes=(S.One,) * len(shares)))
    for x in [*missing - draws.keys(), *prior.draws]:
        laws = prior.draws[x].laws if x in prior.draws else [Law("class", S.Zero, S.Zero)]
        if laws:
            kind = "discrete" if x in likelihood.integers else "continuous"
            flat = (
                Law(kind, *natural_range(x, likelihood, work))
                if law.kind == "class"
                else Law(law.kind, law.low, law.high)
                for law in laws
            )
            draws[x] = Draw(hypothesis.node, (x,), tuple(flat), ())
    return Prior(prior.draws | draws, prior.restriction)


def support_pieces(analysis: Analysis, hypothesis: Hypothesis) -> list[Piece]:
    likelihood, prior = analysis.setting.likelihood_under(hypothesis), support(analysis, hypothesis)
    parameters = analysis.parameters | prior.draws.keys()
    found = restricted(
        changed(hypothesis, prior=prior), prior, likelihood, parameters, likelihood.symbols, analysis.work, True
    )
    return list(pieces(found.laws, found.region, analysis.work.facts))


def maximised(analysis: Analysis, hypothesis: Hypothesis, relied: list[str], side: int = 1) -> tuple[Cases, int]:
    """The supremum (for side -1, the infimum) at the values, case by case; and the number of free parameters."""
    found = support_pieces(analysis, hypothesis)
    if not found:
        raise Undefined(str(hypothesis.node.error("this holds no value that the parameter can take")))
    likelihood, values = analysis.setting.likelihood_under(hypothesis), analysis.values
    ranges = [condition for condition in likelihood.ranges if symbols_of(condition.holds) & analysis.parameters]
    results: list[tuple[Proposition, list[Expr]]] = [(TRUE, [])]
    for piece in found:
        body, known = analysis.likelihood_on(piece, hypothesis, ranges)
        facts = Facts(known_at(known.without(*piece.laws), values), known.integers)
        conditions, body = gates(substitute(body, values))
        cell = [Relation(substitute(r.difference, values), r.signs) for r in piece.cell]
        laws = {x: law.changed(lambda part: substitute(part, values)) for x, law in piece.laws.items()}
        if side < 0 and (conditions or any(len(symbols_of(r) & laws.keys()) > 1 and r.signs != NONZERO for r in cell)):
            raise Unsupported("the likelihood's smallest value could not be found")
        cases = _over(side * body, laws, cell + conditions, facts, relied)
        results = [
            (both, [*tops, e.value])
            for guard, tops in results
            for e in cases
            if not facts.fails(both := all_of([guard, e.guard]))
        ]
    dimension = max(sum(law.kind == "continuous" for law in piece.laws.values()) for piece in found)
    return [(guard, side * call(sympy.Max, *tops)) for guard, tops in results], dimension


def _over(
    body: Expr, laws: dict[Expr, Law], relations: list[Relation], facts: Facts, relied: list[str]
) -> list[Extreme]:
    if any(law.kind != "continuous" for law in laws.values()):
        raise Unsupported("a likelihood cannot be maximised over infinitely many integers")
    relations = [r for r in relations if r.signs != NONZERO or symbols_of(r).isdisjoint(laws)]
    ties = [r for r in relations if len(symbols_of(r) & laws.keys()) > 1]
    ranges, room = {}, [r for r in relations if symbols_of(r).isdisjoint(laws)]
    for x, law in laws.items():
        lower, upper, rest = bounds(
            [r for r in relations if symbols_of(r) & laws.keys() == {x}], x, facts.between(x, law.low, law.high)
        )
        low, high, needed = tightest([law.low, *lower], [law.high, *upper], facts, NONNEGATIVE)
        if rest or (low.free_symbols | high.free_symbols) & laws.keys():
            raise Unsupported(f"the range of {x} is not an interval")
        ranges[x], room = (low, high), room + needed
    inhabited = facts.settle(all_of(room))
    empty = [] if inhabited == TRUE else [Extreme(inhabited.negated(), S.Zero, None)]
    if inhabited == FALSE:
        return empty
    free = _in_turn(body, ranges, facts.given(inhabited), relied)
    if not ties:
        return [Extreme(all_of([inhabited, guard]), value, None) for guard, value, _ in free] + empty
    (x, y, *more), tie = sorted(symbols_of(*ties) & laws.keys(), key=str), ties[0]
    inside = facts.given(*(p for z, ends in ranges.items() for p in in_between(z, *ends)))
    edge = solved(S(tie.difference), x, inside)
    is_one_order = len(ties) == 1 and not more and edge is not None and edge[0] == y
    peaks_are_known = not any(None in places.values() for *_, places in free)
    if not (is_one_order and peaks_are_known and _separates(body, x, y, inside)):
        raise Unsupported("a likelihood can be maximised under one order between two parameters only")
    # Each factor rises to its own peak, so if the peaks are out of order the best point has the two equal.
    merged = {z: law for z, law in laws.items() if z != x}
    limits = [
        Relation(replace(r.difference, {x: y}), r.signs)
        for r in [*relations, *in_between(x, *ranges[x])]
        if r is not tie
    ]
    on_edge, result = _over(replace(body, {x: y}), merged, limits, facts, relied), []
    for guard, value, places in free:
        ordered = facts.settle(Relation(replace(tie.difference, places), tie.signs | ZERO))
        result += [Extreme(all_of([guard, ordered]), value, None)]
        result += [Extreme(all_of([guard, ordered.negated(), e.guard]), e.value, None) for e in on_edge]
    return [e for e in result if e.guard != FALSE]


def _separates(body: Expr, x: Expr, y: Expr, facts: Facts) -> bool:
    """Whether it is a function of x times one of y."""
    parts = powers(body, facts)
    exponent = sympy.Add.make_args(sympy.expand(parts.pop(S.Exp1, S.Zero)))
    return not any(part.has(x) and part.has(y) for part in (*exponent, *itertools.starmap(sympy.Tuple, parts.items())))


def _in_turn(
    body: Expr, ranges: dict[Expr, tuple[Expr, Expr]], facts: Facts, relied: list[str]
) -> list[tuple[Proposition, Expr, dict[Expr, Expr | None]]]:
    if not ranges:
        return [(TRUE, body, {})]
    failure = Unsupported("the likelihood's largest value could not be found")
    for x in ranges:
        rest = {y: ends for y, ends in ranges.items() if y != x}
        known = facts.given(*(p for y, ends in rest.items() for p in in_between(y, *ends)))
        try:
            extremes = supremum(body, x, *ranges[x], known, relied)
            if all(symbols_of(e.guard).isdisjoint(rest) for e in extremes):
                return [
                    (all_of([e.guard, guard]), value, {x: e.place, **places})
                    for e in extremes
                    for guard, value, places in _in_turn(e.value, rest, facts.given(e.guard), relied)
                ]
        except Unsupported as error:
            failure = error
    raise failure
