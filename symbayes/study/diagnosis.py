"""Why a printed number is not the right one."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from sympy import Expr, log

from symbayes.algebra.facts import is_constant
from symbayes.algebra.prover import constants_settled
from symbayes.claims.decide import decide
from symbayes.claims.statement import Rounding
from symbayes.claims.verdict import Verdict
from symbayes.errors import SymbayesError
from symbayes.evidence.strength import label
from symbayes.limits import DEFAULT_SECONDS, time_limit
from symbayes.model.inputs import value_statements
from symbayes.model.specification import Specification
from symbayes.model.values import Printed, printed
from symbayes.numeric.digits import constant_signs, digits
from symbayes.standard.catalogue import ALTERNATIVES, lookup
from symbayes.symbolic.functions import symbol
from symbayes.symbolic.logic import FALSE, POSITIVE, TRUE, all_of, compare
from symbayes.symbolic.values import replace as put
from symbayes.syntax import Node, parse_one
from symbayes.syntax.writer import written

# Slips that turn the right value into the printed one.
SLIPS: dict[str, Callable[[Expr], Expr]] = {
    "the inverse of the right value (BF01 for BF10, or the other way round)": lambda x: 1 / x,
    "the natural logarithm of the right value": log,
    "the base-10 logarithm of the right value": lambda x: log(x) / log(10),
    "twice the natural logarithm of the right value": lambda x: 2 * log(x),
    "the natural logarithm of the inverse of the right value": lambda x: -log(x),
    "the base-10 logarithm of the inverse of the right value": lambda x: -log(x) / log(10),
}
_SECONDS = 15


def diagnosed(specification: Specification, claim: Node, seconds: float = DEFAULT_SECONDS) -> Verdict:
    """The claim's verdict, with the right value and a diagnosis where it gets a printed number wrong."""
    verdict = decide(specification, claim, seconds)
    if verdict.verdict == "refuted":
        with suppress(SymbayesError), time_limit(min(seconds, 4 * _SECONDS)):
            for rounding in verdict.roundings:
                centre = {
                    symbol(name): number.value
                    for name, s in specification.at.items()
                    if (number := printed(s.children[1]))
                }
                value = put(rounding.cases[0][1], centre)
                if (
                    len(rounding.cases) == 1
                    and is_constant(value)
                    and value.is_finite is not False
                    and constants_settled(rounding.holds) == FALSE
                ):
                    verdict.value = digits(value, {}, max(10, len(rounding.number.text) + 2)).value
                    verdict.diagnosis = next(_explanations(specification, rounding, value), None) or _unexplained(
                        specification, rounding, value
                    )
                    break
    return verdict


def _between(low: Expr, value: Expr, high: Expr) -> bool:
    return constants_settled(all_of([compare(low, "<=", value), compare(value, "<=", high)])) == TRUE


def _explanations(spec: Specification, rounding: Rounding, value: Expr) -> Iterator[str]:
    number, node = rounding.number, rounding.node

    def holds(other: Specification, expression: Node = node) -> bool:
        with suppress(SymbayesError):
            return decide(other, parse_one(f"({written(expression)}) ≈ {number.text}"), _SECONDS).verdict == "proved"
        return False

    if (
        _between(abs(number.value), abs(value), abs(number.value) + number.unit)
        and constant_signs(value * number.value) == POSITIVE
    ):
        yield "cut short instead of rounded"
    if constant_signs(value) == POSITIVE:
        yield from (
            f"it is {slip}" for slip, change in SLIPS.items() if _between(number.low, change(value), number.high)
        )
    decimals = {
        name: replace(s, operators=("≈",))
        for name, s in spec.at.items()
        if s.operators == ("=",) and "." in getattr(printed(s.children[1]), "text", "")
    }
    for names in [[name] for name in decimals] + [list(decimals)] * (len(decimals) > 1):
        if holds(spec.with_values({name: decimals[name] for name in names})):
            yield f"explained by rounded inputs: some {' and '.join(names)} that would be printed as given {'gives' if len(names) == 1 else 'give'} it"
    if _has_bayes_factor(node) and holds(spec, _as_odds(node)):
        yield "it is the posterior odds, not the Bayes factor"
    if spec.test:
        yield from (f"it is the value for {words}" for words, other in _other_readings(spec) if holds(other))
        yield from (f"it is the value for {words}" for words, other in _sidedness(spec, node) if holds(spec, other))


def _has_bayes_factor(node: Node) -> bool:
    return any(part.kind == "call" and part.text == "BF" for part in node.walk())


def _as_odds(node: Node) -> Node:
    return replace(
        node,
        text="posterior_odds" if node.kind == "call" and node.text == "BF" else node.text,
        children=tuple(map(_as_odds, node.children)),
    )


def _other_readings(spec: Specification) -> Iterator[tuple[str, Specification]]:
    test = lookup(spec.test, spec.at)
    name, default = next(iter(spec.defaults.items()), ("", None))
    for scale in (*test.other_scales, written(default.children[1])) if default and test.other_scales else ():
        yield f"another usual prior scale, {name} = {scale}", spec.with_values(value_statements({name: scale}))


def _sidedness(spec: Specification, node: Node) -> Iterator[tuple[str, Node]]:
    """The claim's Bayes factor with each other usual alternative."""
    test = lookup(spec.test, spec.at)

    def changed(part: Node, sign: str) -> Node:
        if (
            part.kind == "relation"
            and len(part.operators) == 1
            and part.operators[0] != "="
            and written(part.children[0]) == test.parameter
        ):
            return replace(part, operators=(sign,))
        return replace(part, children=tuple(changed(child, sign) for child in part.children))

    for alternative, sign in ALTERNATIVES.items() if test.has_sides else ():
        if (other := changed(node, sign)) != node:
            yield f"another sidedness: the alternative '{alternative}'", other


def _unexplained(spec: Specification, rounding: Rounding, value: Expr) -> str:
    node, number = rounding.node, rounding.number
    is_factor = (node.kind == "call" and node.text == "BF") or (
        node.operators == ("/",) and written(node.children[0]) == "1" and node.children[1].text == "BF"
    )
    return unexplained(number, value, is_factor)


def unexplained(number: Printed, value: Expr, is_bayes_factor: bool) -> str:
    """The size of the error and, for a Bayes factor, whether the conclusion changes."""
    if constant_signs(value * number.value) != POSITIVE:
        return "unexplained: the printed number and the right one differ in sign, or one is zero"
    ratio = float(digits(number.value / value, {}, 12).log or 0)
    direction = "too large" if ratio > 0 else "too small"
    size = (
        f"{abs(100 * math.expm1(ratio)):.2g}% {direction}"
        if abs(ratio) < 0.68
        else f"{digits(max(number.value / value, value / number.value, key=lambda x: constant_signs(x - 1)), {}, 3).value} times {direction}"
    )
    if not is_bayes_factor:
        return f"unexplained: the printed number is {size}"
    right, claimed = (float(digits(x, {}, 12).log or 0) for x in (value, number.value))
    if (right > 0) != (claimed > 0):
        change = "the conclusion changes: the data move the odds the other way"
    elif label(right) != label(claimed):
        change = f"the conclusion changes: the evidence is {label(right)}, not {label(claimed)}"
    else:
        change = "the conclusion does not change"
    return f"unexplained: the printed number is {size}; {change}"
