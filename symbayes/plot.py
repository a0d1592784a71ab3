"""Plots from Python. Each returns a Matplotlib figure, and needs the `plot` extra."""

from typing import Any

from symbayes.api import Stated
from symbayes.evidence.bayes_factor import BayesFactor
from symbayes.report import plots
from symbayes.report.plots import robustness

__all__ = ["expected_loss", "prior_and_posterior", "robustness", "simplex"]


def prior_and_posterior(model: Stated | BayesFactor, low: float | None = None, high: float | None = None) -> Any:
    """The prior and the posterior of the model's one parameter, with the named hypotheses shaded."""
    return plots.prior_and_posterior(model.specification, low, high)


def simplex(model: Stated, inner: str | None = None, outer: str | None = None) -> Any:
    """The priors under which a nested pair's Bayes factors are incoherent."""
    return plots.simplex(model.specification, inner, outer)


def expected_loss(model: Stated) -> Any:
    """Each action's expected loss against the posterior odds."""
    return plots.expected_loss(model.specification)
