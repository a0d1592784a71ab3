"""Values for symbols: `n = 40, x = [0.8, 2.4], t ≈ 2.45`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from sympy import Expr, S, oo

from symbayes.model.reader import Reader, number
from symbayes.symbolic.building import power
from symbayes.symbolic.functions import HALF
from symbayes.symbolic.values import Value, Values, flatten, substitute
from symbayes.syntax import Node


@dataclass(frozen=True)
class Printed:
    """A number known only to the digits that were typed. It stands for all that round to it."""

    text: str
    value: Expr
    unit: Expr  # of the last digit

    @property
    def low(self) -> Expr:
        return self.value - self.unit * HALF

    @property
    def high(self) -> Expr:
        return self.value + self.unit * HALF


def printed(node: Node) -> Printed | None:
    """The number at `node` with its precision, if it is typed as one: `16.30`, `-2.74`, `1.2e5`, `6.77*10^9`."""
    if node.kind == "number":
        return Printed(node.text, number(node), power(10, Decimal(node.text).as_tuple().exponent))
    if node.kind == "sign" and (inner := printed(node.children[0])):
        return Printed(f"-{inner.text}", -inner.value, inner.unit) if node.operators == ("-",) else inner
    if node.kind == "product" and node.operators == ("*",) and node.children[1].kind == "power":
        mantissa, ten, exponent = (printed(child) for child in (node.children[0], *node.children[1].children))
        if mantissa and ten and exponent and ten.value == 10 and exponent.value.is_Integer:
            Reader().expression(node)
            scale = power(10, exponent.value)
            return Printed(f"{mantissa.text}e{exponent.text}", mantissa.value * scale, mantissa.unit * scale)
    return None


@dataclass(frozen=True)
class Assignment:
    """`exact` holds every value, a rounded one as it was printed; `rounded` says which those are."""

    exact: dict[str, Value] = field(default_factory=dict)
    rounded: dict[str, Printed] = field(default_factory=dict)
    nodes: dict[str, Node] = field(default_factory=dict)


def statements_by_name(parts: Iterable[Node]) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for statement in (statement for part in parts for statement in part.statements()):
        if statement.operators not in (("=",), ("≈",)) or statement.children[0].kind != "name":
            hint = " Write decimals with a point, and lists in [brackets]." if statement.kind == "number" else ""
            raise statement.error(f"write each value as name = value.{hint}")
        name = statement.children[0].text
        if name in found:
            raise statement.error(f"{name} has two values")
        found[name] = statement
    return found


def read_values(statements: dict[str, Node], reader: Reader, chained: bool = True) -> Assignment:
    """With `chained`, one value may use another: `n = 40, k = n/2`."""
    result = Assignment(nodes=statements)
    for name, statement in statements.items():
        left, right = statement.children
        if name in reader.definitions:
            raise left.error(f"{name} is a definition or a hypothesis, so it cannot have a value too")
        reader.symbol(left)
        result.exact[name] = value = reader.value(reader.expanded(right))
        if value == ():
            raise right.error("this list is empty")
        if any(entry.has(oo, -oo) for entry in flatten(value)):
            raise right.error("a value must be finite. Use limit(...) in a claim for what happens at infinity.")
        if statement.operators == ("≈",):
            if not (digits := printed(right)):
                raise right.error("after ≈ comes a number as it was printed, such as 2.45")
            result.rounded[name] = digits
    for _ in range(len(statements) if chained else 0):
        pending = {name: value for name, value in result.exact.items() if _mentions(value, result.exact)}
        if not pending:
            break
        result.exact.update({name: _put(value, result.exact) for name, value in pending.items()})
    for name, value in result.exact.items():
        if chained and _mentions(value, result.exact):
            raise statements[name].error(f"the value of {name} depends on itself")
    return result


def _mentions(value: Value, values: Values) -> bool:
    return any(s.name in values for entry in flatten(value) for s in S(entry).free_symbols)


def _put(value: Value, values: Values) -> Value:
    return tuple(_put(item, values) for item in value) if isinstance(value, tuple) else substitute(value, values)
