"""Exact fractions, between SymPy and FLINT."""

from flint import fmpq
from sympy import Rational


def as_rational(value: fmpq) -> Rational:
    return Rational(int(value.p), int(value.q))


def as_fmpq(value: Rational) -> fmpq:
    return fmpq(value.p, value.q)
