"""A kernel times a distribution function, which is what an order between two parameters leaves."""

from collections.abc import Iterator
from dataclasses import replace as changed

from sympy import Expr, S, gamma, sqrt

from symbayes.algebra.products import shortest, tidy
from symbayes.algebra.rational import polynomial_in
from symbayes.integrate.kernel import Kernel
from symbayes.integrate.rules.beta import Fit, at_the_ends, diverges
from symbayes.integrate.rules.gaussian import bell
from symbayes.integrate.work import Work
from symbayes.symbolic.functions import HALF, Phi, beta, betainc, call, gammap, gammaq, hyp3f2, upper_tail
from symbayes.symbolic.logic import NEGATIVE, POSITIVE
from symbayes.symbolic.values import power, replace

DISTRIBUTIONS = (Phi, betainc, gammap, gammaq)


def _at(function: Expr, x: Expr, end: Expr, work: Work) -> Expr | None:
    *shape, inner = function.args
    if end.is_infinite:
        line = polynomial_in(inner, x)
        if not line or len(line) != 2 or not (work.facts.positive(line[1]) or work.facts.positive(-line[1])):
            return None
        value = S(int(work.facts.positive(line[1]) == (end is S.Infinity)))
    else:
        inner = shortest(replace(inner, {x: end}))
        if inner != 0 and not (inner == 1 and isinstance(function, betainc)):
            return function.func(*shape, inner)
        value = HALF if isinstance(function, Phi) else inner
    return 1 - value if isinstance(function, gammaq) else value


def as_own_distribution(kernel: Kernel, u: Expr, work: Work) -> Iterator[tuple[Expr, Expr, Expr, Expr]]:
    """A density times a function of its own distribution function u: that function, u itself, and u's ends."""
    x = kernel.x
    for function in sorted(
        {f for base in kernel.others for f in base.atoms(*DISTRIBUTIONS) if f.args[-1].has(x)}, key=str
    ):
        if any(shape.has(x) for shape in function.args[:-1]):
            continue
        density = function.fdiff(len(function.args)) * function.args[-1].diff(x)
        ratio = tidy(kernel.body.xreplace({function: u, upper_tail(function): 1 - u}) / density, work.facts)
        low, high = (_at(function, x, end, work) for end in (kernel.low, kernel.high))
        if (
            not ratio.has(x)
            and low is not None
            and high is not None
            and work.facts.sign(density) in (POSITIVE, NEGATIVE)
        ):
            yield (ratio, function, low, high) if work.facts.positive(density) else (-ratio, function, high, low)


def kernel_times_distribution(kernel: Kernel, work: Work) -> Fit:
    if list(kernel.others.values()) != [1] or not isinstance(function := next(iter(kernel.others)), DISTRIBUTIONS):
        return None
    *shape, inner = function.args
    line, bare = polynomial_in(inner, kernel.x), changed(kernel, others={})
    if not line or len(line) != 2 or any(s.has(kernel.x) for s in shape):
        return None
    if isinstance(function, Phi):
        if bare.lines or not (bare.low.is_infinite and bare.high.is_infinite) or not (found := bell(bare, work)):
            return None
        mean, sd, whole = found
        z = tidy(shortest(line[0] + line[1] * mean) / sqrt(shortest(1 + (line[1] * sd) ** 2)), work.facts)
        return whole * Phi(z), "the difference of two normal variables"
    if (
        kernel.low != 0
        or not work.facts.positive(*(factor.exponent + 1 for factor in bare.lines))
        or not (parts := at_the_ends(bare, work))
        or parts[3]
    ):
        return None
    scale, a, b, _ = parts
    if isinstance(function, betainc):
        if (
            not bare.is_plain(0)
            or kernel.high != 1
            or line not in ([0, 1], [1, -1])
            or finite_sum_suits(function, work)
        ):
            return None
        (a, b), (c, d) = (a, b) if line[0] == 0 else (b, a), shape
        series = hyp3f2(1, c + d, a + c, c + 1, a + b + c + d, 1)
        return scale * beta(a + c, b + d) / (c * beta(c, d)) * series, "the order of two beta variables"
    if not bare.is_plain(1) or bare.rates is None or bare.is_finite or line[0] != 0:
        return None
    rate = -bare.rates[1]
    if not work.require_positive(rate, diverges(kernel, kernel.high)):
        return None
    share = shortest(line[1] / (rate + line[1]))
    mass = betainc(shape[0], a, share) if isinstance(function, gammap) else betainc(a, shape[0], shortest(1 - share))
    return scale * call(gamma, a) * power(rate, -a) * mass, "the ratio of two gamma variables"


def finite_sum_suits(function: Expr, work: Work) -> bool:
    """With whole shapes, betainc is a binomial tail. That helps a formula, but at known values only if it is short."""
    if not isinstance(function, betainc) or not all(map(work.facts.is_integer, function.args[:2])):
        return False
    return work.affords(function.args[1])
