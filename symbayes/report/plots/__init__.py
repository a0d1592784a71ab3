"""Figures. Each function returns a Matplotlib figure and touches no global state."""

from typing import Any

from symbayes.errors import InputError
from symbayes.evidence.bayes_factor import BayesFactor
from symbayes.model.reader import Reader
from symbayes.report.document import Figure
from symbayes.report.plots.canvas import as_float
from symbayes.report.plots.distributions import prior_and_posterior
from symbayes.report.plots.incoherence import simplex
from symbayes.report.plots.losses import expected_loss
from symbayes.report.plots.sensitivity import robustness
from symbayes.study.schema import Plot
from symbayes.syntax import parse_one
from symbayes.syntax.names import spell

__all__ = ["expected_loss", "figure_of", "prior_and_posterior", "robustness", "simplex"]


def figure_of(plot: Plot) -> Figure:
    """The figure that a study's [[plot]] asks for."""
    spec, options = plot.specification, plot.options
    if plot.kind == "robustness":
        figure, caption = _robustness(plot), f"The Bayes factor against {options['over']}."
    elif plot.kind == "posterior":
        figure, caption = prior_and_posterior(spec, _end(plot, "from"), _end(plot, "to")), "Prior and posterior."
    elif plot.kind == "simplex":
        figure = simplex(spec, options.get("inner"), options.get("outer"))
        caption = "The priors under which the Bayes factors are incoherent."
    else:
        figure, caption = expected_loss(spec), "Expected loss against the posterior odds."
    return Figure(figure, plot.caption or caption)


def _end(plot: Plot, key: str) -> float | None:
    return as_float(Reader().expression(parse_one(plot.options[key])), key) if key in plot.options else None


def _robustness(plot: Plot) -> Any:
    of, low, high = parse_one(plot.options.get("of", "BF(H1, H0)")), _end(plot, "from"), _end(plot, "to")
    if "over" not in plot.options or low is None or high is None or of.text != "BF" or len(of.children) not in (1, 2):
        raise InputError('a robustness plot needs of = "BF(...)", over = "name", from and to')
    factor = BayesFactor(plot.specification, of.children[0], of.children[1] if len(of.children) > 1 else None)
    return robustness(factor, spell(plot.options["over"]), low, high)
