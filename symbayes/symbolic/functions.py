"""The symbols and functions that formulas hold, beyond SymPy's own.

These functions evaluate themselves only at trivial points, so a formula never grows by surprise.
Each has an mpmath form, which makes SymPy's `evalf` work on the formulas that users get back.
"""

from collections.abc import Callable
from typing import Any, ClassVar

import mpmath
import sympy
from sympy import Expr, Rational, Symbol, exp, gamma, pi, sqrt

from symbayes.symbolic.logic import sign_of


def symbol(name: str) -> Symbol:
    return Symbol(name, real=True)


class Sample(Symbol):
    """A symbol that stands for a list. Inside `sum`, `prod`, `min` and `max` it is each entry in turn."""


def sample(name: str) -> Sample:
    return Sample(name, real=True)


class Special(sympy.Function):
    """A real function. `template` is its LaTeX, with a numbered field for each argument."""

    is_real = True
    template: ClassVar[str]
    meaning: ClassVar[str] = ""
    reference: ClassVar[Callable[..., Any]]

    @classmethod
    def arity(cls) -> int:
        return int(min(cls.nargs))

    def _eval_mpmath(self) -> tuple[Callable[..., Any], tuple[Expr, ...]]:
        return type(self).reference, self.args

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        body = self.template.format(*map(printer._print, self.args))
        return body if exp is None else rf"\left[{body}\right]^{{{exp}}}"


class Phi(Special):
    nargs = 1
    template = r"\Phi\!\left({0}\right)"
    meaning = "the standard normal distribution function"
    reference = staticmethod(mpmath.ncdf)

    @classmethod
    def eval(cls, x: Expr) -> Expr | None:
        return HALF if x == 0 else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return exp(-(self.args[0] ** 2) / 2) / ROOT_TWO_PI


class tcdf(Special):
    nargs = 2
    template = r"T_{{{0}}}\!\left({1}\right)"
    meaning = "the distribution function at x of Student's t with d degrees of freedom"

    @staticmethod
    def reference(df: Any, x: Any) -> Any:
        tail = mpmath.betainc(df / 2, 0.5, 0, df / (df + x * x), regularized=True) / 2
        return tail if x < 0 else 1 - tail

    def fdiff(self, argindex: int = 1) -> Expr:
        df, x = self.args
        if argindex == 1:
            return super().fdiff(1)
        return (1 + x**2 / df) ** (-(df + 1) / 2) / (sqrt(df) * beta(df / 2, HALF))


class betainc(Special):
    nargs = 3
    template = r"I_{{{2}}}\!\left({0}, {1}\right)"
    meaning = "the distribution function of Beta(a, b) at x"
    reference = staticmethod(lambda a, b, x: mpmath.betainc(a, b, 0, x, regularized=True))

    def fdiff(self, argindex: int = 1) -> Expr:
        a, b, x = self.args
        return x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b) if argindex == 3 else super().fdiff(argindex)


class gammap(Special):
    nargs = 2
    template = r"P\!\left({0}, {1}\right)"
    meaning = "the distribution function of Gamma(a, 1) at x"
    reference = staticmethod(lambda a, x: mpmath.gammainc(a, 0, x, regularized=True))

    def fdiff(self, argindex: int = 1) -> Expr:
        a, x = self.args
        return x ** (a - 1) * exp(-x) / call(gamma, a) if argindex == 2 else super().fdiff(argindex)


class gammaq(Special):
    nargs = 2
    template = r"Q\!\left({0}, {1}\right)"
    meaning = "the upper tail of Gamma(a, 1) at x"
    reference = staticmethod(lambda a, x: mpmath.gammainc(a, x, regularized=True))

    def fdiff(self, argindex: int = 1) -> Expr:
        return -gammap(*self.args).fdiff(argindex)


class hyp1f1(Special):
    nargs = 3
    template = r"{{}}_1F_1\!\left({0}; {1}; {2}\right)"
    meaning = "Kummer's confluent hypergeometric function"
    reference = staticmethod(mpmath.hyp1f1)


class hyp2f1(Special):
    nargs = 4
    template = r"{{}}_2F_1\!\left({0}, {1}; {2}; {3}\right)"
    meaning = "Gauss's hypergeometric function"
    reference = staticmethod(mpmath.hyp2f1)


class hyp3f2(Special):
    nargs = 6
    template = r"{{}}_3F_2\!\left({0}, {1}, {2}; {3}, {4}; {5}\right)"
    meaning = "the generalised hypergeometric function with three upper and two lower parameters"
    reference = staticmethod(mpmath.hyp3f2)


class hyperu(Special):
    nargs = 3
    template = r"U\!\left({0}, {1}, {2}\right)"
    meaning = "Tricomi's confluent hypergeometric function"
    reference = staticmethod(mpmath.hyperu)


class besselk(Special):
    nargs = 2
    template = r"K_{{{0}}}\!\left({1}\right)"
    meaning = "the modified Bessel function of the second kind"
    reference = staticmethod(mpmath.besselk)


class pcfd(Special):
    nargs = 2
    template = r"D_{{{0}}}\!\left({1}\right)"
    meaning = "the parabolic cylinder function"
    reference = staticmethod(mpmath.pcfd)


class voigt(Special):
    nargs = 3
    template = r"V\!\left({0}; {1}, {2}\right)"
    meaning = "the density at x of Normal(0, s) plus Cauchy(0, r)"

    @staticmethod
    def reference(x: Any, s: Any, r: Any) -> Any:
        z = (r - 1j * x) / (s * mpmath.sqrt(2))
        return (mpmath.exp(z * z) * mpmath.erfc(z)).real / (s * mpmath.sqrt(2 * mpmath.pi))


class nctratio(Special):
    nargs = 3
    template = r"\Lambda_{{{1}}}\!\left({0}; {2}\right)"
    meaning = "the density of t with d degrees of freedom and noncentrality c, over that with c = 0"

    @classmethod
    def eval(cls, t: Expr, df: Expr, shift: Expr) -> Expr | None:
        return sympy.S.One if shift == 0 else None

    @staticmethod
    def reference(t: Any, df: Any, shift: Any) -> Any:
        x = shift * t / mpmath.sqrt(df + t * t)
        return mpmath.exp((x * x - 2 * shift * shift) / 4) * mpmath.pcfd(-df - 1, -x) / mpmath.pcfd(-df - 1, 0)


class indicator(sympy.Function):
    """1 where the sign of the first argument is in the mask that is the second, and 0 elsewhere."""

    is_real = True
    is_nonnegative = True
    nargs = 2

    @classmethod
    def eval(cls, difference: Expr, signs: Expr) -> Expr | None:
        if difference.is_Number and difference is not sympy.nan:
            return sympy.Integer(bool(int(signs) & sign_of(difference)))
        return None

    def _eval_power(self, exponent: Expr) -> Expr | None:
        return self if exponent.is_Number and exponent > 0 else None


class Held(sympy.Function):
    """A number kept from SymPy, which would otherwise write out the likes of 2^(10^8) in full."""

    is_real = True
    nargs = 1

    def _eval_evalf(self, prec: int) -> Expr:
        return self.args[0]._eval_evalf(prec)

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_positive

    def _eval_is_negative(self) -> bool | None:
        return self.args[0].is_negative


class Enclosure(sympy.Function):
    """A number that is known only to lie between two rationals."""

    is_real = True
    nargs = 2


class Reduction(sympy.Function):
    """A function of the entries of the samples in its argument."""

    is_real = True
    nargs = 1
    word: ClassVar[str]
    combine: ClassVar[Any]


class total(Reduction):
    word, combine = "sum", sympy.Add


class product(Reduction):
    word, combine = "prod", sympy.Mul


class least(Reduction):
    word, combine = "min", sympy.Min


class greatest(Reduction):
    word, combine = "max", sympy.Max


class count(Reduction):
    word, combine = "count", staticmethod(lambda *entries: sympy.Integer(len(entries)))


class replicated(sympy.Function):
    """The joint density of a sample, given that of one entry and the sample's length."""

    nargs = 2


def membership(name: str, element: Expr) -> Expr:
    """An arbitrary set is where an arbitrary function is positive."""
    return sympy.Function(name, real=True, is_set=True)(element)


def is_membership(expr: Any) -> bool:
    return getattr(expr, "is_set", False) is True


class Binder(Expr):
    """A construct with the arguments (body, variable, low, high) that binds its variable."""

    is_commutative = True
    word: ClassVar[str]

    @property
    def free_symbols(self) -> set[Symbol]:
        body, variable, low, high = self.args[:4]
        return (body.free_symbols - {variable}) | low.free_symbols | high.free_symbols

    def _eval_subs(self, old: Expr, new: Expr) -> Expr | None:
        return self if old == self.args[1] else None


class Integral(Binder):
    word = "integral"


class Sum(Binder):
    word = "sum"


class Supremum(Binder):
    word = "sup"


class Expectation(Binder):
    """The mean of the body under an unknown prior on the range, which a fifth argument names."""

    word = "mean"


SPECIAL = (Phi, tcdf, betainc, gammap, gammaq, hyp1f1, hyp2f1, hyp3f2, hyperu, besselk, pcfd, voigt, nctratio)
HALF = Rational(1, 2)
ROOT_TWO_PI = sqrt(2 * pi)
_GAMMAS = (gamma, sympy.beta, sympy.binomial, sympy.factorial)
_LARGEST_FACTORIAL = 3000


def call(function: Any, *args: Any) -> Expr:
    """`function(*args)`, without letting SymPy compute a huge number or search a long list."""
    args = tuple(map(sympy.S, args))
    if function in (sympy.Min, sympy.Max):
        return _extremum(function, args)
    if function is sympy.binomial and args[0] == args[1]:
        return sympy.S.One
    if function in _GAMMAS and any(arg.is_Rational and abs(arg) > _LARGEST_FACTORIAL for arg in args):
        args = tuple(Held(arg) if arg.is_Rational else arg for arg in args)
    result = function(*args)
    if function is sympy.beta and result.has(sympy.catalan):  # SymPy's own idea of a simpler form
        return gamma(args[0]) * gamma(args[1]) / gamma(args[0] + args[1])
    return result


def beta(a: Any, b: Any) -> Expr:
    return call(sympy.beta, a, b)


def upper_tail(function: Expr) -> Expr:
    """One minus a distribution function, in a form that is computed directly."""
    *shape, x = function.args or (function,)
    if function.is_Add and (whole := next((term for term in function.args if isinstance(term, Special)), None)):
        return upper_tail(whole) - (function - whole)
    if isinstance(function, betainc):
        return betainc(*shape[::-1], 1 - x)
    if isinstance(function, Phi | tcdf):
        return function.func(*shape, -x)
    if isinstance(function, gammap | gammaq):
        return (gammaq if isinstance(function, gammap) else gammap)(*shape, x)
    return 1 - function


def _extremum(function: Any, args: tuple[Expr, ...]) -> Expr:
    flat = {part for arg in args for part in (arg.args if isinstance(arg, function) else [arg])}
    numbers = {arg for arg in flat if arg.is_Number}
    if numbers:
        best = (max if function is sympy.Max else min)(numbers)
        if best == function.zero or flat == numbers:
            return best
        flat = flat - numbers | {best} - {function.identity}
    return flat.pop() if len(flat) == 1 else function(*flat, evaluate=False)
