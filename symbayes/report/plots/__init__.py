"""Figures, each from a specification. They return a Matplotlib figure and touch no global state."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq
from sympy import Expr, S

from symbayes.algebra.facts import is_constant
from symbayes.claims.blocks import blocks_of, violation
from symbayes.claims.bounds import finite_case
from symbayes.claims.scope import Scope
from symbayes.claims.statement import model_scope
from symbayes.decision.losses import loss_table
from symbayes.errors import InputError
from symbayes.evidence.analysis import EVERYTHING
from symbayes.evidence.bayes_factor import BayesFactor
from symbayes.evidence.nesting import atoms, holds_at, nested_pairs
from symbayes.evidence.restricted import restricted
from symbayes.integrate.measure import pieces
from symbayes.model.hypothesis import Hypothesis, equations
from symbayes.model.reader import Reader, indicator_of
from symbayes.model.specification import Setting, Specification
from symbayes.numeric.balls import Balls
from symbayes.numeric.digits import digits
from symbayes.numeric.program import compiled
from symbayes.report.document import Figure
from symbayes.study.schema import Plot
from symbayes.symbolic.latex import name as tex_name
from symbayes.symbolic.logic import TRUE, all_of
from symbayes.symbolic.text import shown, text
from symbayes.syntax import Node, parse_one
from symbayes.syntax.names import is_name, spell
from symbayes.syntax.writer import written

_COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
)  # Okabe and Ito's, safe for colour blindness


def _axes(xlabel: str, ylabel: str) -> tuple[Any, Any]:
    try:
        from matplotlib.figure import Figure as Canvas
    except ImportError:
        raise InputError('plots need the plot extra: pip install ".[plot]" in the symbayes folder') from None
    figure = Canvas(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _label(name: str) -> str:
    return f"${tex_name(name)}$"


def _insist_on_numbers(expr: Expr, what: str) -> None:
    if not is_constant(expr):
        raise InputError(
            f"a plot needs {what} as a number: give values for "
            f"{', '.join(sorted(map(str, expr.free_symbols))) or 'its functions'}"
        )


def _float(expr: Expr, what: str) -> float:
    _insist_on_numbers(expr, what)
    return float(expr) if expr.is_Number else float(digits(expr, {}, 10).value)


def robustness(factor: BayesFactor, over: str, low: float, high: float) -> Any:
    """The Bayes factor against one of its inputs, such as a prior's scale."""
    if not low < high:
        raise InputError("the plot's range must run from a lower to a higher value")
    wide = low > 0 and high / low > 200
    grid = np.geomspace(low, high, 160) if wide else np.linspace(low, high, 160)
    logs = factor.log_bf(**{over: grid})
    extreme = np.abs(logs).max() > 200
    figure, axes = _axes(_label(over), r"$\log \mathrm{BF}_{10}$" if extreme else r"$\mathrm{BF}_{10}$")
    scaled = np.asarray if extreme else np.exp
    axes.plot(grid, scaled(logs), color=_COLOURS[0])
    axes.axhline(scaled(0.0), color="0.5", linewidth=0.8, linestyle=":")
    axes.set(xscale="log" if wide else "linear", yscale="linear" if extreme or np.ptp([*logs, 0]) < 3 else "log")
    if (
        over in factor.values
        and is_constant(factor.values[over])
        and low <= (used := _float(factor.values[over], over)) <= high
    ):
        axes.plot([used], [scaled(factor.log_bf(**{over: used}))], "o", color=_COLOURS[1], label="the value used")
        axes.legend(frameon=False)
    return figure


def _curve(expr: Expr, x: Expr) -> Callable[[Any], Any]:
    """The logarithm of a non-negative function of x, on a grid."""
    _insist_on_numbers(expr.xreplace({x: S.Pi}), "the density")

    def logs(grid: Any) -> Any:
        with ctx.workprec(90):
            run = Balls(estimates=True).runner(compiled(expr))
            values = (arb(run({x: fmpq(*float(point).as_integer_ratio())})) for point in grid)
            return np.array([float(value.mid().log()) if value > 0 else -np.inf for value in values])

    return logs


def prior_and_posterior(specification: Specification, low: float | None = None, high: float | None = None) -> Any:
    """The two distributions of the model's one parameter, with the named hypotheses shaded."""
    scope = model_scope(Setting(specification))
    analysis, named = scope.analysis([]), {n: h for n, h in scope.setting.named.items() if h.is_plain}
    if len(scope.setting.prior.draws) != 1 or len(analysis.parameters) != 1:
        raise InputError("this plot needs a model with one parameter, and a prior for it")
    (x,) = analysis.parameters
    if atoms(analysis):
        return _bars(scope, x, named)
    prior = restricted(EVERYTHING, scope.setting.prior, scope.setting.likelihood, {x}, {x}, analysis.work, False)
    parts = list(pieces(prior.laws, TRUE, analysis.work.facts))
    if prior.improper or any(x not in part.laws or part.laws[x].kind != "continuous" for part in parts):
        raise InputError("this plot needs a proper prior that is continuous, or a list of points")
    inside = [indicator_of(all_of(part.laws[x].support(x))) * part.weight * part.laws[x].density for part in parts]
    density = indicator_of(prior.region) * sum(inside)
    weighted = density * analysis.likelihood_on(parts[0], EVERYTHING, prior.ranges)[0]
    before, after = (
        _curve(scope.put(expr / total), x)
        for expr, total in ((density, analysis.mass(EVERYTHING)), (weighted, analysis.weighted(EVERYTHING)))
    )
    ends = [
        f(_float(scope.put(getattr(part.laws[x], end)), "the prior's range") for part in parts)
        for f, end in ((min, "low"), (max, "high"))
    ]
    grid = _where_it_matters(
        after, ends[0] if low is None else low, ends[1] if high is None else high, zoom=low is None and high is None
    )
    figure, axes = _axes(_label(x.name), "density")
    heights = np.exp(after(grid))
    axes.plot(grid, np.exp(before(grid)), color="0.35", linestyle="--", label="prior")
    axes.plot(grid, heights, color="black", label="posterior")
    top = 1.1 * heights[np.isfinite(heights)].max()
    for row, ((name, hypothesis), colour) in enumerate(zip(named.items(), cycle(_COLOURS)), 1):
        if (points := equations(hypothesis.region)[0]) and points[0].left == x:
            axes.axvline(_float(scope.put(points[0].right), name), color=colour, label=_label(name))
        else:
            where = _curve(scope.put(indicator_of(hypothesis.region)), x)(grid) == 0
            axes.fill_between(grid, heights, where=where, facecolor=(colour, 0.2), linewidth=0)
            axes.plot(
                grid,
                np.where(where, -0.035 * row * top, np.nan),
                color=colour,
                linewidth=4,
                solid_capstyle="butt",
                label=_label(name),
            )
    axes.set_ylim(-0.035 * (len(named) + 0.8) * top, top)
    axes.legend(frameon=False)
    return figure


def _where_it_matters(logs: Callable[[Any], Any], low: float, high: float, zoom: bool) -> Any:
    grid = (
        np.linspace(low, high, 402)[1:-1]
        if np.isfinite([low, high]).all()
        else np.sinh(np.linspace(np.arcsinh(max(low, -1e9)), np.arcsinh(min(high, 1e9)), 402)[1:-1])
    )
    for _ in range(8 * zoom):
        heights = logs(grid)
        (kept,) = np.nonzero(heights > heights.max() - 7)
        first, last = grid[max(kept[0] - 1, 0)], grid[min(kept[-1] + 1, len(grid) - 1)]
        grid = np.linspace(max(low, first - (last - first) / 3), min(high, last + (last - first) / 3), 402)[1:-1]
        if len(kept) > 150:
            break
    return grid


def _bars(scope: Scope, x: Expr, named: dict[str, Hypothesis]) -> Any:
    analysis = scope.analysis([])
    points = sorted(
        (value for value, _ in (atoms(analysis) or (x, []))[1]),
        key=lambda value: _float(scope.put(value), "each point"),
    )
    figure, axes = _axes(_label(x.name), "probability")
    for shift, measure, colour in ((-0.2, "prior", "0.7"), (0.2, "posterior", _COLOURS[0])):
        heights = [
            _float(scope.expression(parse_one(f"{measure}({x} = {text(value)})")), f"the {measure}") for value in points
        ]
        axes.bar(np.arange(len(points)) + shift, heights, 0.4, color=colour, label=measure)
    labels = [
        f"{shown(scope.put(v))}\n{', '.join(_label(n) for n, h in named.items() if holds_at(analysis, h.region, x, v))}"
        for v in points
    ]
    axes.set_xticks(range(len(points)), labels)
    axes.legend(frameon=False)
    return figure


def simplex(specification: Specification, inner: str | None = None, outer: str | None = None) -> Any:
    """The masses of the three blocks under which a nested pair is incoherent. Within each block the prior stays as stated."""
    scope = model_scope(Setting(specification))
    named = scope.setting.named
    analysis = scope.analysis([h for h in named.values() if h.is_plain])
    pairs = [(a, b) for a, b in nested_pairs(analysis, named) if inner in (None, a) and outer in (None, b)]
    if not pairs:
        raise InputError("this plot needs a named hypothesis that lies inside another")
    inner, outer = pairs[0]
    regions = blocks_of(scope, analysis, named[inner], named[outer]).regions.values()
    blocks = [Hypothesis(Node("name", text=str(i)), region) for i, region in enumerate(regions)]
    means = [scope.put(analysis.predictive(block)) for block in blocks]
    top = max(means, key=lambda mean: _float(mean, "each block's predictive"))
    a, d = np.meshgrid(*[np.linspace(1e-4, 1, 500)] * 2)
    a, d = a * (1 - d), d
    gap = violation([a, d, 1 - a - d], [_float(mean / top, "each block's predictive") for mean in means])
    figure, axes = _axes("", "")
    height = 3**0.5 / 2
    axes.contourf(d + a / 2, a * height, gap, levels=[-np.inf, 0, np.inf], colors=["#E8F1F8", "#F0B48C"])
    axes.plot([0, 1, 0.5, 0], [0, 0, height, 0], color="black", linewidth=1)
    for position, words in (
        ((0.5, height + 0.03), _label(inner)),
        ((1, -0.07), f"{_label(outer)} but not {_label(inner)}"),
        ((0, -0.07), f"not {_label(outer)}"),
    ):
        axes.text(*position, f"all mass on {words}", ha="center")
    axes.fill([], [], color="#F0B48C", label="incoherent")
    axes.fill([], [], color="#E8F1F8", label="coherent")
    if all(
        map(is_constant, masses := [scope.put(analysis.mass(block) / analysis.mass(EVERYTHING)) for block in blocks])
    ):
        mass_a, mass_d = (_float(mass, "") for mass in masses[:2])
        axes.plot([mass_d + mass_a / 2], [mass_a * height], "o", color="black", label="the stated prior")
    axes.set(aspect="equal", xlim=(-0.3, 1.3), ylim=(-0.1, height + 0.1))
    axes.axis("off")
    axes.legend(frameon=False, loc="upper right")
    return figure


def expected_loss(specification: Specification) -> Any:
    """Each action's expected loss against the posterior odds, for a loss table on two hypotheses."""
    scope = model_scope(Setting(specification))
    tables = {
        action: {written(h.node): loss for h, loss in loss_table(scope.setting, Node("name", text=action))}
        for action in specification.losses
    }
    labels = list(next(iter(tables.values()), {}))
    if len(labels) != 2 or any(table.keys() != set(labels) for table in tables.values()):
        raise InputError("this plot needs a loss table on two hypotheses")
    costs = {
        action: [_float(scope.put(table[label]), "each loss") for label in labels] for action, table in tables.items()
    }
    turns = [(d - b) / (a - c) for a, b in costs.values() for c, d in costs.values() if (d - b) * (a - c) > 0]
    odds = finite_case(scope.cases(scope.reader.expanded(parse_one(f"posterior_odds({labels[0]}, {labels[1]})"))))[1]
    marks = [_float(odds, "")] if is_constant(odds) and odds != 0 and odds.is_finite is not False else []
    grid = np.geomspace(min([*turns, *marks, 1]) / 30, max([*turns, *marks, 1]) * 30, 300)
    first, second = (_label(label) if is_name(label) else f"({label})" for label in labels)
    figure, axes = _axes(f"posterior odds of {first} to {second}", "expected loss")
    for (action, (a, b)), colour in zip(costs.items(), cycle(_COLOURS)):
        axes.plot(grid, (a * grid + b) / (1 + grid), color=colour, label=action.replace("_", " "))
    for mark in marks:
        axes.axvline(mark, color="black", linestyle=":", label="these data")
    axes.set(
        xscale="log",
        yscale="log"
        if min(min(pair) for pair in costs.values()) >= 0 and min(map(max, costs.values())) > 0
        else "linear",
    )
    axes.legend(frameon=False)
    return figure


def figure_of(plot: Plot) -> Figure:
    """The figure that a study's [[plot]] asks for."""
    spec, options = plot.specification, plot.options
    low, high = (
        _float(Reader().expression(parse_one(options[key])), key) if key in options else None for key in ("from", "to")
    )
    if plot.kind == "robustness":
        of = parse_one(options.get("of", "BF(H1, H0)"))
        if "over" not in options or low is None or high is None or of.text != "BF" or len(of.children) not in (1, 2):
            raise InputError('a robustness plot needs of = "BF(...)", over = "name", from and to')
        factor = BayesFactor(spec, of.children[0], of.children[1] if len(of.children) > 1 else None)
        return Figure(
            robustness(factor, spell(options["over"]), low, high),
            plot.caption or f"The Bayes factor against {options['over']}.",
        )
    if plot.kind == "posterior":
        return Figure(prior_and_posterior(spec, low, high), plot.caption or "Prior and posterior.")
    if plot.kind == "simplex":
        return Figure(
            simplex(spec, options.get("inner"), options.get("outer")),
            plot.caption or "The priors under which the Bayes factors are incoherent.",
        )
    return Figure(expected_loss(spec), plot.caption or "Expected loss against the posterior odds.")
