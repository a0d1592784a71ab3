"""One integral: structural rules bring it to kernels, and what no rule fits stays an integral."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace as changed

import sympy
from sympy import Add, Dummy, Expr, Mul, S, oo

from symbayes.algebra.products import shortest, tidy
from symbayes.algebra.rational import polynomial_in
from symbayes.algebra.solve import bounds
from symbayes.errors import Undefined
from symbayes.integrate.kernel import Kernel, kernel_of
from symbayes.integrate.leftover import leftover
from symbayes.integrate.ranges import gate, gates, kinks, tightest
from symbayes.integrate.rules import RULES
from symbayes.integrate.rules.ordered import as_own_distribution, finite_sum_suits
from symbayes.integrate.substitutions import changes_of_variable, image, simplified
from symbayes.integrate.work import Step, Work
from symbayes.limits import checkpoint
from symbayes.symbolic.building import multiply
from symbayes.symbolic.functions import Integral, Reduction, Sum, call, symbol
from symbayes.symbolic.logic import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Relation, all_of
from symbayes.symbolic.text import text
from symbayes.symbolic.values import power, replace

_SUBSTITUTIONS = 2  # in a row


def integral(integrand: Expr, x: Expr, low: Expr, high: Expr, work: Work, changes: int = _SUBSTITUTIONS) -> Expr:
    """The integral over low < x < high; zero where that range is empty."""
    checkpoint()
    conditions, body = gates(integrand)
    if any(r.signs == ZERO and r.left.has(x) for r in conditions):
        return S.Zero
    fixed = [r for r in conditions if not r.left.has(x)]
    work = work.given(*fixed)
    inside = work.facts.between(x, low, high)
    varying = [r for r in conditions if r.left.has(x) and r.signs != NONZERO and not inside.holds(r)]
    if inside.fails(all_of(varying)):
        return S.Zero
    lower, upper, unsolved = bounds(varying, x, inside)
    low, high, room = tightest([low, *lower], [high, *upper], work.facts, POSITIVE)
    if work.facts.fails(all_of(room)):
        return S.Zero
    outside = Mul(*map(gate, [*fixed, *(r for r in room if not work.facts.holds(r))]))
    work = work.given(*room)
    ends = [Relation(a, POSITIVE, b) for end in (low, high) for a, b in _beyond(x, end, end is low)]
    inner = changed(work.given(*ends), outer=work.outer - {x})
    body = inner.facts.resolve(multiply(body, *map(gate, unsolved)))
    if body == 0:
        return S.Zero
    if (kink := next((k for k in kinks(body, x, inner.facts) if k not in work.cuts), None)) is not None:
        work = changed(work, cuts=work.cuts | {kink})
        halves = [Relation(kink, side) for side in (NEGATIVE, POSITIVE)]
        parts = (
            integral(inner.facts.given(half).resolve(body) * gate(half), x, low, high, work, changes) for half in halves
        )
        return outside * Add(*parts)
    kernel = kernel_of(body, x, low, high, inner.facts)
    if kernel.constant == 0:
        return S.Zero
    value = _closed(kernel, inner, work, changes)
    if value is None:
        value = leftover(kernel, inner) if changes == _SUBSTITUTIONS else Integral(kernel.body, x, low, high)
    work.recall()
    return multiply(outside, tidy(multiply(kernel.constant, value), work.facts))


def _beyond(x: Expr, end: Expr, is_low: bool) -> list[tuple[Expr, Expr]]:
    parts = end.args if isinstance(end, sympy.Max if is_low else sympy.Min) else ()
    return [(x, part) if is_low else (part, x) for part in (end, *parts) if not part.is_infinite]


def _closed(kernel: Kernel, inner: Work, work: Work, changes: int) -> Expr | None:
    x, low, high = kernel.x, kernel.low, kernel.high
    mark = len(work.log)
    u = _fresh(kernel)
    for body, function, start, stop in as_own_distribution(kernel, u, inner):
        work.log.append(Step(f"put {u.name} = {text(function)}"))
        if not (value := integral(body, u, start, stop, work, 0)).has(Integral):
            return value
        del work.log[mark:]
    for rule in RULES:
        if fit := rule(kernel, changed(inner, outer=inner.outer | {x})):
            work.recall()
            value = tidy(fit[0], work.facts)
            work.log.append(Step(fit[1], Integral(kernel.body, x, low, high), value))
            return value
        del work.log[mark:]
    for attempt in (_termwise, _reflected, _substituted, _expanded):
        for value in attempt(kernel, inner, work, changes):
            if len(value.atoms(Integral)) <= len(kernel.body.atoms(Integral)) * (attempt is _termwise) or (
                attempt is _termwise and _is_mixture(kernel)
            ):
                return value
            del work.log[mark:]
        del work.log[mark:]
    return None


def _is_mixture(kernel: Kernel) -> bool:
    """A sum of gated terms is better split even if the parts stay integrals."""
    return any(
        base.is_Add and exponent == 1 and any(gates(term)[0] for term in base.args)
        for base, exponent in kernel.others.items()
    )


def _termwise(kernel: Kernel, inner: Work, work: Work, changes: int) -> Iterator[Expr]:
    """The integral of a sum is the sum of the integrals."""
    x, body = kernel.x, kernel.body
    for factor in Mul.make_args(body):
        base, count = factor.as_base_exp()
        if isinstance(factor, Sum) and not any(end.has(x) for end in factor.args[2:]):
            term, index, first, last = factor.args
            yield _summed(term * body / factor, index, first, last, kernel, work, changes)
            return
        if base.is_Add and count.is_Integer and 0 < count <= 4 and not _is_an_end(base, kernel):
            terms = Add.make_args(sympy.expand_multinomial(factor, deep=False))
            mark = len(work.log)
            try:
                total = Add(*(integral(t * (body / factor), x, kernel.low, kernel.high, work, changes) for t in terms))
            except Undefined:
                if inner.facts.nonnegative(*terms):
                    raise
                del work.log[mark:]  # terms of both signs can diverge although their sum does not
            else:
                yield total
            return


def _is_an_end(base: Expr, kernel: Kernel) -> bool:
    return any(
        line.at(kernel.x) == base and (line.vanishes_at(kernel.low) or line.vanishes_at(kernel.high))
        for line in kernel.lines
    )


def _summed(term: Expr, index: Expr, first: Expr, last: Expr, kernel: Kernel, work: Work, changes: int) -> Expr:
    facts = work.facts.between(index, first, last, NONNEGATIVE).with_integer(index)
    value = integral(
        term, kernel.x, kernel.low, kernel.high, changed(work, facts=facts, outer=work.outer | {index}), changes
    )
    constant, varying = value.as_independent(index, as_Add=False)
    return constant * Sum(varying, index, first, last)


def _expanded(kernel: Kernel, inner: Work, work: Work, changes: int) -> Iterator[Expr]:
    """A whole power of a sum of two terms, or a binomial tail, is a finite sum."""
    x, body = kernel.x, kernel.body
    taken = (
        {s.name for s in body.atoms(sympy.Symbol) | work.outer}
        | work.facts.values.keys()
        | {s.name for s in work.facts.integers if s.is_Symbol}
    )
    j = symbol(next(name for name in ("j", "i", "l", *(f"j{n}" for n in range(len(taken) + 1))) if name not in taken))
    for factor in Mul.make_args(body):
        base, count = factor.as_base_exp()
        if count == 1 and finite_sum_suits(base, work) and not any(shape.has(x) for shape in base.args[:2]):
            first, count = base.args[0], base.args[0] + base.args[1] - 1
            left, right = base.args[2], 1 - base.args[2]
        elif (
            base.is_Add
            and base.has(x)
            and not _is_an_end(base, kernel)
            and inner.facts.is_integer(count)
            and inner.facts.nonnegative(count)
            and work.affords(count)
        ):
            first, (left, right) = S.Zero, _two_terms(base, kernel)
        else:
            continue
        sign, left = (S.NegativeOne**j, -left) if not inner.facts.nonnegative(left) else (S.One, left)
        if inner.facts.nonnegative(left, right) and 0 not in (left, right):
            term = sign * call(sympy.binomial, count, j) * power(left, j) * power(right, count - j)
            work.log.append(Step("the binomial theorem", factor, Sum(term, j, first, count)))
            with suppress(*[Undefined] * (sign != 1)):  # terms of both signs can diverge although their sum does not
                yield _summed(term * body / factor, j, first, count, kernel, work, changes)


def _two_terms(base: Expr, kernel: Kernel) -> tuple[Expr, Expr]:
    """A line is split into terms that vanish at the ends, so that nothing in the sum cancels."""
    x, low, high = kernel.x, kernel.low, kernel.high
    line = polynomial_in(base, x)
    if not line or len(line) != 2 or low.is_infinite:
        return base.as_independent(x, as_Add=True)[::-1]
    at_low, at_high = (shortest(line[0] + line[1] * end) if not end.is_infinite else end for end in (low, high))
    if high.is_infinite:
        return line[1] * (x - low), at_low
    return at_high * (x - low) / (high - low), at_low * (high - x) / (high - low)


def _reflected(kernel: Kernel, inner: Work, work: Work, changes: int) -> Iterator[Expr]:
    x = kernel.x
    if kernel.low.is_infinite and not kernel.high.is_infinite:
        u = _fresh(kernel)
        yield integral(kernel.body.xreplace({x: -u}), u, -kernel.high, oo, work, changes)


def _fresh(kernel: Kernel) -> Expr:
    name = "v" if kernel.x.name == "u" else "u"
    return Dummy(name, real=True)


def _substituted(kernel: Kernel, inner: Work, work: Work, changes: int) -> Iterator[Expr]:
    """A change of variable u = (line)^p, exp(c*x) or log(x), suggested by what the integrand holds."""
    if not changes or any(node.has(kernel.x) for node in kernel.body.atoms(Integral, Sum, Reduction)):
        return
    x, u = kernel.x, _fresh(kernel)
    for forward, backward, rising in changes_of_variable(kernel, u, inner):
        ends = [image(forward, x, end, rising == (end is kernel.high)) for end in (kernel.low, kernel.high)][
            :: 1 if rising else -1
        ]
        body = multiply(replace(kernel.body, {x: backward}), backward.diff(u), 1 if rising else -1)
        facts = work.facts.between(u, *ends)
        body = simplified(body, u, facts)
        work.log.append(Step(f"put {u.name} = {text(forward)}"))
        try:
            yield integral(body, u, ends[0], ends[1], work.given(Relation(ends[1], POSITIVE, ends[0])), changes - 1)
        except Undefined:
            raise Undefined(f"the integral over {x.name} diverges") from None
