"""What a paper may leave unsaid and still be right. These are looked for in floats, and only prevent a refutation."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import product

import numpy as np

from symbayes import standard
from symbayes.evidence.bayes_factor import BayesFactor
from symbayes.manuscript.notation import Reported, last_place
from symbayes.manuscript.readings import Reading, Target

_SPLITS = 200
_BETWEEN_SPLITS = 1e-3  # a margin for a peak between two splits that were tried


def unequal_groups(reading: Reading, total: int, target: Target) -> Iterator[str]:
    """Every split down to a group of two. Where there are many, a sample of them stands for those in between."""
    if total < 4:
        return
    smaller = np.unique(np.geomspace(2, total // 2, _SPLITS).round())[::-1]
    split = replace(reading, design=(2, total - 2))
    logs = np.array(split.rough_logs(n1=smaller, n2=total - smaller))
    low, high = logs.min(axis=0), logs.max(axis=0)
    fits = target.is_near(reading.form, low, high)
    spans = np.minimum(low[:-1], low[1:]), np.maximum(high[:-1], high[1:])
    fits[:-1] |= (np.diff(smaller) < -1) & target.is_near(reading.form, *spans, _BETWEEN_SPLITS)
    if fits.any():
        size = int(smaller[fits.argmax()])
        found = replace(reading, design=(size, total - size))
        yield f"it would fit unequal groups that the text does not state, near the reading {found}"


def rounded_prior(reading: Reading, target: Target) -> Iterator[str]:
    """A parameter with two decimals or more may have been used with more digits than were printed."""
    rounded = {
        name: Decimal(value)
        for name, value in reading.prior.values
        if value.partition(".")[2].isdecimal() and len(value.partition(".")[2]) >= 2 and "/" not in value
    }
    ends = ([float(value + sign * last_place(value) / 2) for sign in (-1, 1)] for value in rounded.values())
    logs = [log for corner in product(*ends) for log in reading.rough_logs(**dict(zip(rounded, corner, strict=True)))]
    if rounded and target.is_near(reading.form, min(logs), max(logs)):
        yield f"it would fit if the prior's {' and '.join(rounded)} had more digits than are printed"


def other_notation(reading: Reading, reported: Reported) -> Iterator[str]:
    """The zeros of 1,200 or of "about 40" may only hold places, and the point of 7.128 may mark thousands."""
    if reported.relation != "≈" or reading.form.logarithm:
        return
    number, short = reported.number, reported.number.normalize()
    has_zeros = last_place(number) == 1 < last_place(short) and (reported.is_rough or len(short.as_tuple().digits) > 1)
    if has_zeros and reading.may_give(Target.of("≈", short)):
        yield "it would fit if its last zeros are not significant"
    if number >= 1 == last_place(number.scaleb(3)) and reading.may_give(Target.of("≈", number.scaleb(3))):
        yield "it would fit if its point marks thousands"


def as_regression(reading: Reading, target: Target) -> Iterator[str]:
    """Wetzels and Wagenmakers (2012) test a correlation as a regression, at a scale of 1."""
    if reading.statistic.kind != "r" or reading.design[0] < 3:
        return
    squares = np.square(np.array(reading.points, dtype=float))
    logs = _regression().log_bf(R2=squares, n=reading.design[0], p=1, scale=1)
    if target.is_near(reading.form, logs.min(), logs.max()):
        yield "it would fit the JZS Bayes factor of a regression on one predictor"


@cache
def _regression() -> BayesFactor:
    return standard.regression()
