"""Second-order automatic differentiation over any arithmetic."""

from typing import Any

from symbayes.numeric.program import Arithmetic


class Jet:
    """A value with its first and second derivative."""

    __slots__ = ("curve", "slope", "value")

    def __init__(self, value: Any, slope: Any, curve: Any) -> None:
        self.value, self.slope, self.curve = value, slope, curve

    def __add__(self, other: Any) -> "Jet":
        if not isinstance(other, Jet):
            return Jet(self.value + other, self.slope, self.curve)
        return Jet(self.value + other.value, self.slope + other.slope, self.curve + other.curve)

    def __mul__(self, other: Any) -> "Jet":
        if not isinstance(other, Jet):
            return Jet(self.value * other, self.slope * other, self.curve * other)
        cross = self.slope * other.slope
        return Jet(
            self.value * other.value,
            self.slope * other.value + self.value * other.slope,
            self.curve * other.value + cross + cross + self.value * other.curve,
        )

    __radd__, __rmul__ = __add__, __mul__

    def through(self, value: Any, slope: Any, curve: Any) -> "Jet":
        """The chain rule, given the outer function's value and derivatives."""
        return Jet(value, slope * self.slope, curve * self.slope * self.slope + slope * self.curve)


class Jets(Arithmetic):
    """Jets whose parts are numbers of `base`. What does not vary stays a plain number of `base`."""

    def __init__(self, base: Any) -> None:
        self.base = base

    def variable(self, value: Any) -> Jet:
        return Jet(value, self.base.lift(1), self.base.lift(0))

    def lift(self, constant: Any) -> Any:
        return self.base.lift(constant)

    def raised(self, x: Any, constant: Any) -> Any:
        if not isinstance(x, Jet):
            return self.base.raised(x, constant)
        value, slope, curve = (self.base.raised(x.value, constant - i) for i in range(3))
        return x.through(value, slope * self.lift(constant), curve * self.lift(constant * (constant - 1)))

    def do_pow(self, x: Any, exponent: Any) -> Any:
        return self.do_exp(self.do_log(x) * exponent)

    def do_exp(self, x: Any) -> Any:
        if not isinstance(x, Jet):
            return self.base.do_exp(x)
        value = self.base.do_exp(x.value)
        return x.through(value, value, value)

    def do_log(self, x: Any) -> Any:
        if not isinstance(x, Jet):
            return self.base.do_log(x)
        inverse = self.base.raised(x.value, -1)
        return x.through(self.base.do_log(x.value), inverse, inverse * inverse * self.lift(-1))

    def other(self, kind: str, *args: Any) -> Any:
        if any(isinstance(arg, Jet) for arg in args):
            return super().other(kind)
        return self.base.method(kind)(*args)
