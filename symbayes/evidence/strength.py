"""The conventional words for the size of a Bayes factor (Jeffreys's grades, as Lee and Wagenmakers name them)."""

import math

_GRADES = ((100, "extreme"), (30, "very strong"), (10, "strong"), (3, "moderate"))


def label(log_value: float) -> str:
    return next((word for least, word in _GRADES if abs(log_value) >= math.log(least) - 1e-12), "anecdotal")
