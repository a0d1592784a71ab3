"""Straight-line Python source, with common parts written once and error bounds folded where they are constant."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from sympy import Expr, Symbol

Error = float | str  # in units of one rounding: a constant, or the name of a variable


class Module:
    def __init__(self, nonnegative: Callable[[Expr], bool], careful: bool) -> None:
        self.nonnegative, self.careful = nonnegative, careful
        self.sources: list[str] = []
        self.constants: dict[str, Any] = {}
        self.used: set[str] = set()
        self.numbers = itertools.count()


class Writer:
    """One function. In an integrand, what varies with `node` is an array."""

    def __init__(
        self, module: Module, arguments: Sequence[Symbol], tracked: bool, node: Symbol | None = None, grid: Any = None
    ) -> None:
        self.module, self.tracked, self.node, self.grid = module, tracked, node, grid
        self.arguments = {x: f"a{i}" for i, x in enumerate(arguments)}
        self.nested = False  # inside another integrand, even the parameters are arrays
        self.lines: list[str] = []
        self._names: dict[str, str] = {}
        self._linear: dict[Expr, tuple[str, Error]] = {x: (name, 0.0) for x, name in self.arguments.items()}
        self._logs: dict[Expr, tuple[str, Error]] = {}

    def source(self, name: str, result: str) -> str:
        return "\n    ".join([f"def {name}({', '.join(self.arguments.values())}):", *self.lines, f"return {result}"])

    def emit(self, code: str) -> str:
        if code.isidentifier():
            return code
        if code not in self._names:
            self._names[code] = f"v{len(self._names)}"
            self.lines.append(f"{self._names[code]} = {code}")
        return self._names[code]

    def call(self, function: str, of: Expr, *args: str) -> str:
        self.module.used.add(function)
        args = tuple(f"ONE*{arg}" for arg in args) if of.is_number and function in ("sqrt", "log", "log1p") else args
        on_arrays = self.node is not None and (self.nested or of.has(self.node))
        return self.emit(f"{'arrays.' if on_arrays else ''}{function}({', '.join(args)})")

    def bound(self, *terms: Error | tuple[Error, ...]) -> Error:
        """A sum of products, folded where they are constants."""
        if not self.tracked:
            return 0.0
        constant, varying = 0.0, []
        for term in terms:
            factors = term if isinstance(term, tuple) else (term,)
            number, names = (
                math.prod(f for f in factors if not isinstance(f, str)),
                [f for f in factors if isinstance(f, str)],
            )
            if names and number:
                varying.append("*".join(names + [repr(float(number))] * (number != 1)))
            elif not names:
                constant += number
        return self.emit(" + ".join([repr(constant)] * (constant != 0) + varying)) if varying else constant

    def size(self, expr: Expr | None, name: str) -> Error:
        if expr is not None and expr.is_Rational:
            return abs(float(expr))
        return (
            name
            if not self.tracked or (expr is not None and self.module.nonnegative(expr))
            else self.emit(f"abs({name})")
        )
