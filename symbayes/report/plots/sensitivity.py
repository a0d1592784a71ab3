"""A Bayes factor against one of its inputs."""

from typing import Any

import numpy as np

from symbayes.algebra.facts import is_constant
from symbayes.errors import InputError
from symbayes.evidence.bayes_factor import BayesFactor
from symbayes.report.plots.canvas import COLOURS, as_float, label, new_axes


def robustness(factor: BayesFactor, over: str, low: float, high: float) -> Any:
    """The Bayes factor against one of its inputs, such as a prior's scale."""
    if not low < high:
        raise InputError("the plot's range must run from a lower to a higher value")
    is_wide = low > 0 and high / low > 200
    grid = np.geomspace(low, high, 160) if is_wide else np.linspace(low, high, 160)
    logs = factor.log_bf(**{over: grid})
    is_extreme = np.abs(logs).max() > 200  # then the logarithm itself is drawn
    height = np.asarray if is_extreme else np.exp
    axes = new_axes(label(over), r"$\log \mathrm{BF}_{10}$" if is_extreme else r"$\mathrm{BF}_{10}$")
    axes.plot(grid, height(logs), color=COLOURS[0])
    axes.axhline(height(0.0), color="0.5", linewidth=0.8, linestyle=":")
    axes.set(xscale="log" if is_wide else "linear", yscale="linear" if is_extreme or np.ptp([*logs, 0]) < 3 else "log")
    given = factor.values.get(over)
    if given is not None and is_constant(given) and low <= (used := as_float(given, over)) <= high:
        axes.plot([used], [height(factor.log_bf(**{over: used}))], "o", color=COLOURS[1], label="the value used")
        axes.legend(frameon=False)
    return axes.figure
