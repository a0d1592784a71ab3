"""A check for quadrature without bounds: whether a second peak may lie between its nodes.

Such a peak leaves no trace in the values. It does in their logarithms, which vary on a much wider scale.
"""

from typing import Any

import numpy as np


def may_hide_a_peak(logs: Any) -> Any:
    """For each row of logarithms, at nodes that lead away from the known peak."""
    with np.errstate(invalid="ignore"):
        steps = np.diff(logs)
        bends = np.diff(steps)
        rose = steps[..., :-1] > 0
        rose[..., 1:] |= bends[..., :-1] > 1  # on a steep slope, a peak only breaks the fall
        rose[..., 2:] |= bends[..., :-2] > 1
        return (rose & (bends < -1)).any(axis=-1)
