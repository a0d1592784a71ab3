"""The logarithm of a formula in floats, as generated straight-line code with a running bound on its error.

The code holds generated names only. It returns NaN wherever a condition fails or the bound is too
large, and the caller then turns to a surer method. The same source runs on scalars and on arrays.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes.errors import Unsupported
from symbayes.numeric import float_functions, float_quadrature
from symbayes.numeric.definitions import definitions
from symbayes.numeric.float_writer import Error, Module, Writer
from symbayes.numeric.program import either_tail
from symbayes.symbolic import functions as fn
from symbayes.symbolic.logic import OPERATORS, Proposition, Relation
from symbayes.symbolic.values import replace

TOLERANCE = 1e-9


@dataclass(frozen=True)
class FloatProgram:
    """One source, bound to functions of scalars, of arrays and, where it needs no others, of extended floats."""

    scalar: Callable[..., float]
    array: Callable[..., Any]
    extended: Callable[..., Any] | None


def float_program(
    expr: Expr,
    arguments: Sequence[Symbol],
    conditions: Sequence[Proposition],
    integers: Sequence[Expr],
    nonnegative: Callable[[Expr], bool],
    careful: bool,
) -> FloatProgram:
    """A `careful` program integrates adaptively what a quick one leaves to SciPy or to a fixed grid."""
    module = Module(nonnegative, careful)
    body = _Body(module, arguments, tracked=True)
    checks = [body.truth(condition) for condition in conditions] + [f"({body.linear(x)[0]} % 1 == 0)" for x in integers]
    value, error = body.logarithm(expr)
    checks.append(
        f"({error} < LIMIT * (1 + abs({value})) / 2)"
        if isinstance(error, str) or error > 1e6
        else f"(abs({value}) < 1e300)"
    )
    source = "\n".join([*module.sources, body.source("main", f"where({' & '.join(checks)}, {value}, nan)")])
    code = compile(source, "<symbayes>", "exec")

    def instance(functions: dict[str, Any], rounding: float) -> Callable[..., Any]:
        scope = {**functions, **module.constants, "LIMIT": TOLERANCE / rounding}
        exec(code, scope)
        return scope["main"]

    extended = module.used <= float_functions.EXTENDED.keys() and float_functions.EXTENDED_ROUNDING < 1e-17
    return FloatProgram(
        instance(float_functions.SCALAR, 2**-53),
        instance(float_functions.ARRAY, 2**-53),
        instance(float_functions.EXTENDED, float_functions.EXTENDED_ROUNDING) if extended else None,
    )


class _Body(Writer):
    """Writes the value and the logarithm of any expression, each with a bound on its error."""

    def truth(self, proposition: Proposition) -> str:
        if isinstance(proposition, Relation):
            left, right = (self.linear(S(side))[0] for side in (proposition.left, proposition.right))
            return f"({left} {'==' if (operator := OPERATORS[proposition.signs]) == '=' else operator} {right})"
        return (
            f"({(' & ' if proposition.every else ' | ').join(map(self.truth, proposition.parts)) or proposition.every})"
        )

    def _precomputed(self, expr: Expr, logarithm: bool) -> tuple[str, Error] | None:
        """On a fixed grid, what depends on the node alone is computed once."""
        if self.grid is None or expr.free_symbols != {self.node}:
            return None
        name = f"c{next(self.module.numbers)}"
        body = _Body(self.module, [self.node], tracked=False)
        scope = dict(float_functions.ARRAY)
        exec(body.source("main", (body.logarithm if logarithm else body.linear)(expr)[0]), scope)
        self.module.constants[name] = scope["main"](self.grid)
        return name, 0.0

    def _grouped(self, parts: Sequence[Expr], combine: Any) -> list[Expr]:
        """Those free of the node first, so that they combine as scalars, and those in the node alone as one."""
        alone = [part for part in parts if self.grid is not None and part.free_symbols == {self.node}]
        rest = sorted(
            (part for part in parts if part not in alone),
            key=lambda part: (not part.is_number, self.node is not None and part.has(self.node)),
        )
        return rest + [combine(*alone)] * bool(alone)

    def linear(self, expr: Expr) -> tuple[str, Error]:
        """The value, and a bound on its relative error."""
        if expr not in self._linear:
            self._linear[expr] = self._precomputed(expr, False) or self._value(expr)
        return self._linear[expr]

    def _value(self, expr: Expr) -> tuple[str, Error]:
        if isinstance(expr, fn.Held):
            return self.linear(expr.args[0])
        if expr.is_Rational or expr.is_NumberSymbol:
            return self._constant(expr)
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul:
            parts = self._grouped(expr.args, Mul)
            inverse = [
                part.is_Pow and part.exp == -1 and (self.grid is None or part.free_symbols != {self.node})
                for part in parts
            ]
            values = [self.linear(part.base if below else part) for part, below in zip(parts, inverse, strict=True)]
            code = "".join(f"{'/' if below else '*'}{name}" for (name, _), below in zip(values, inverse, strict=True))
            roundings = len(parts) - 1 - (parts[0].is_Rational and abs(parts[0]) in (1, 2, fn.HALF))
            return self.emit(code[1:] if code[0] == "*" else f"1{code}"), self.bound(
                roundings, *(error for _, error in values)
            )
        if expr.is_Pow and expr.exp.is_Rational and abs(expr.exp) <= 4 and expr.exp.q <= 2:
            base, error = self.linear(expr.base)
            root = self.call("sqrt", expr, base) if expr.exp.q == 2 else base
            product = "*".join([root] * abs(expr.exp.p))
            return self.emit(product if expr.exp > 0 else f"1/({product})"), self.bound(
                (error, abs(float(expr.exp))), abs(expr.exp.p) + 1
            )
        if isinstance(expr, sympy.log):
            value, error = self.logarithm(expr.args[0])
            return value, self.emit(f"{error}/(abs({value}) + 1e-300)") if self.tracked else 0.0
        if isinstance(expr, sympy.Abs | sympy.Min | sympy.Max | sympy.atan):
            values = [self.linear(arg) for arg in expr.args]
            name = {sympy.Abs: "fabs", sympy.Min: "least", sympy.Max: "greatest", sympy.atan: "atan"}[expr.func]
            return self.call(name, expr, *(value for value, _ in values)), self.bound(
                1, *(error for _, error in values)
            )
        if isinstance(expr, fn.indicator):
            value, error = self.linear(expr.args[0])
            return self.emit(f"ONE*{self.truth(Relation(expr.args[0], int(expr.args[1])))}"), error
        if isinstance(expr, sympy.erf):
            return self.linear(2 * fn.Phi(sympy.sqrt(2) * expr.args[0]) - 1)
        value, error = self.logarithm(expr)
        return self.call("exp", expr, value), self.bound(error, 1)

    def _constant(self, expr: Expr) -> tuple[str, Error]:
        """ONE has the working precision, so a constant that is computed from it has that too."""
        if not (expr == 0 or 1e-300 < abs(expr) < 1e300):
            raise Unsupported("a number beyond the range of floats")
        if expr.is_Rational and sympy.Rational(float(expr)) == expr:
            return f"({float(expr)!r})", 0.0
        if expr.is_Rational and max(abs(expr.p), expr.q) < 2**53:
            return f"(ONE*{float(expr.p)!r}/{float(expr.q)!r})", 1.0
        if expr is S.Pi:
            return "PI", 1.0
        self.module.used.add("a constant in double precision")
        return repr(float(expr)), 1.0

    def _sum(self, expr: Expr) -> tuple[str, Error]:
        terms = self._grouped(expr.args, Add)
        minus = [
            term.as_coeff_Mul()[0] == -1
            and not term.is_number
            and (self.grid is None or term.free_symbols != {self.node})
            for term in terms
        ]
        terms = [-term if negated else term for term, negated in zip(terms, minus, strict=True)]
        values = [self.linear(term) for term in terms]
        total = self.emit(
            "".join(
                f"{'-' if negated else '+'}{name}" for (name, _), negated in zip(values, minus, strict=True)
            ).lstrip("+")
        )
        errors = [error for _, error in values]
        if not self.tracked or (len(terms) == 2 and errors == [0, 0]):
            return total, 1.0
        if not any(minus) and all(map(self.module.nonnegative, terms)):
            return total, self.bound(
                len(terms) - 1, *(errors if any(isinstance(e, str) for e in errors) else [max(map(float, errors))])
            )
        spread = self.bound(
            *((self.size(term, name), self.bound(error, 1)) for term, (name, error) in zip(terms, values, strict=True))
        )
        return total, self.emit(f"{spread}/(abs({total}) + 1e-300)")

    def logarithm(self, expr: Expr) -> tuple[str, Error]:
        """The logarithm of a positive value, and a bound on its absolute error."""
        if expr not in self._logs:
            self._logs[expr] = self._precomputed(expr, True) or self._log(expr)
        return self._logs[expr]

    def _log(self, expr: Expr) -> tuple[str, Error]:
        if isinstance(expr, fn.Held):
            return self.logarithm(expr.args[0])
        if expr.is_Rational and expr > 0 and max(expr.p, expr.q) >= 2**53:
            self.module.used.add("a constant in double precision")
            return repr(math.log(expr.p) - math.log(expr.q)), 4 * math.log(expr.p * expr.q)
        if isinstance(expr, sympy.exp):
            value, error = self.linear(expr.args[0])
            return value, self.bound((self.size(expr.args[0], value), self.bound(error, 1)))
        if expr.is_Mul:
            plain = [
                factor
                for factor in expr.args
                if _is_algebraic(factor) and (self.node is None or not factor.has(self.node))
            ]
            parts = (
                self._grouped([Mul(*plain)] * bool(plain) + [f for f in expr.args if f not in plain], Mul)
                if len(plain) < len(expr.args)
                else []
            )
            if len(parts) > 1:
                logs = [self.logarithm(part) for part in parts]
                return self.emit(" + ".join(name for name, _ in logs)), self.bound(*(error for _, error in logs))
        if expr.is_Pow and not self.tracked and _is_algebraic(expr) and self.module.nonnegative(expr.base):
            base = self.call("log", expr, self.linear(expr.base)[0])  # a small power needs no log1p, which is slow
            return self.emit(f"{float(expr.exp)!r}*{base}"), 0.0
        if expr.is_Pow and not (expr.exp.is_even and not self.module.nonnegative(expr.base)):
            (base, error), (count, count_error) = self.logarithm(expr.base), self.linear(expr.exp)
            value = self.emit(f"{count}*{base}")
            return value, self.bound(
                (self.size(expr.exp, count), error), (self.size(None, value), self.bound(count_error, 1))
            )
        if expr.is_Add and (forms := either_tail(expr)):
            (upper, upper_error), (lower, lower_error) = (self._log_of_sum(terms, expr) for terms in forms[1:])
            side = self.emit(f"{self.linear(forms[0])[0]} > 0")
            return self.call("where", expr, side, upper, lower), self.call(
                "where", expr, side, str(upper_error), str(lower_error)
            )
        if expr.is_Add and S.One in expr.args and (_is_algebraic(expr) or not expr.has(fn.Special, fn.Binder)):
            value, error = self.linear(expr - 1)
            result = self.call("log1p", expr, value)
            gain = self.emit(f"abs({value})/(1 + {value} + 1e-300)") if self.tracked else 0.0
            return result, self.bound((gain, error), self.size(None, result))
        if expr.is_Add and not _is_algebraic(expr):
            return self._log_of_sum(expr.args, expr)
        if expr.is_Function and not _is_algebraic(expr) and not isinstance(expr, sympy.log | sympy.erf):
            return self._special(expr)
        if isinstance(expr, fn.Binder):
            return self._binder(expr)
        value, error = self.linear(expr)
        result = self.call("log", expr, value)
        return result, self.bound(error, self.size(None, result))

    def _log_of_sum(self, terms: Sequence[Expr], expr: Expr) -> tuple[str, Error]:
        parts = []
        for term in terms:
            plain = Mul(*(factor for factor in Mul.make_args(term) if _is_algebraic(factor)))
            parts.append(
                (*self.linear(plain), *self.logarithm(Mul(*(f for f in Mul.make_args(term) if not _is_algebraic(f)))))
            )
        top = self.call("greatest", expr, *(log for _, _, log, _ in parts))
        scaled = [self.emit(f"{factor}*{self.call('exp', expr, f'{log} - {top}')}") for factor, _, log, _ in parts]
        total = self.emit(" + ".join(scaled))
        value = self.emit(f"{top} + {self.call('log', expr, total)}")
        spread = self.bound(
            *((self.size(None, name), self.bound(a, b, 2)) for name, (_, a, _, b) in zip(scaled, parts, strict=True))
        )
        return value, self.emit(f"{spread}/abs({total}) + abs({value})") if self.tracked else 0.0

    def _special(self, expr: Expr) -> tuple[str, Error]:
        if expr.func in _REWRITES:
            return self.logarithm(_REWRITES[expr.func](*expr.args))
        kind, args = type(expr).__name__.lower(), expr.args
        if isinstance(expr, fn.hyp3f2) and args[0] == args[5] == 1:
            kind, args = "hyp3f2_at_one", args[1:5]
        if kind in definitions() and (
            f"log_{kind}" not in float_functions.ARRAY or (self.module.careful and self.tracked and kind != "nctratio")
        ):
            options = [(d, dict(zip(d.arguments, args, strict=True))) for d in definitions()[kind]]
            definition, given = max(
                options, key=lambda o: sum(self.module.nonnegative(replace(c, o[1])) for c in o[0].positive)
            )
            fresh = {node.args[1]: sympy.Dummy("t", real=True) for node in definition.formula.atoms(fn.Binder)}
            value, error = self.logarithm(replace(definition.formula.xreplace(fresh), given))
            valid = " & ".join(f"({self.linear(replace(c, given))[0]} > 0)" for c in definition.positive)
            return self.call("where", expr, valid, value, "nan"), error
        if f"log_{kind}" not in float_functions.ARRAY:
            raise Unsupported(f"{kind} has no fast form")
        values = [self.linear(arg) for arg in args]
        value = self.call(f"log_{kind}", expr, *(name for name, _ in values))
        gain = (
            self.emit(float_functions.SENSITIVITY[kind].format(*(name for name, _ in values), v=value))
            if self.tracked
            else 0.0
        )
        return value, self.bound((gain, self.bound(1, *(error for _, error in values))))

    def _binder(self, expr: fn.Binder) -> tuple[str, Error]:
        if not isinstance(expr, fn.Integral | fn.Sum) or expr.args[0].has(
            sympy.Abs, sympy.Min, sympy.Max, fn.indicator
        ):
            raise Unsupported("floats have no safe method for this")
        node = sympy.Dummy("u", real=True)
        if isinstance(expr, fn.Sum):
            body, method, grid = replace(expr.args[0], {expr.args[1]: node}), "log_series", None
        else:
            body, on_grid = float_quadrature.on_the_line(expr, node)
            method, grid = (
                ("log_on_grid", float_quadrature.GRID)
                if on_grid and not self.module.careful
                else ("log_integral", None)
            )
        outside, body = body.as_independent(node, as_Add=False)
        parameters = sorted(body.free_symbols - {node}, key=sympy.default_sort_key)
        functions = [
            self._integrand(body, node, parameters, grid, tracked) for tracked in (False, True)[: 1 + (grid is None)]
        ]
        limits = [self.linear(end)[0] for end in expr.args[2:4]] if isinstance(expr, fn.Sum) else []
        found = self.call(method, expr, *functions, *limits, *(self.linear(x)[0] for x in parameters))
        if grid is None:
            value, noise = self.emit(f"{found}[0]"), self.bound(self.emit(f"{found}[1]"))
        else:  # on the fixed grid the integrand is smooth and wide, so its rounding at the centre is typical
            value, noise = found, self.logarithm(replace(body, {node: S.Zero}))[1] if self.tracked else 0.0
        factor, error = self.logarithm(outside)
        return self.emit(f"{value} + {factor}"), self.bound(error, noise, self.size(None, value), 1e5)

    def _integrand(self, body: Expr, node: Symbol, parameters: list[Symbol], grid: Any, tracked: bool) -> str:
        """A function that gives the integrand's logarithm or, if `tracked`, the bound on that logarithm's error."""
        if tracked and not self.tracked:
            return "None"
        inner, name = _Body(self.module, [node, *parameters], tracked, node, grid), f"f{next(self.module.numbers)}"
        inner.nested = self.node is not None
        result = inner.logarithm(body)[tracked]
        self.module.sources.append(inner.source(name, str(result)))
        return name


_REWRITES: dict[Any, Callable[..., Expr]] = {
    sympy.factorial: lambda n: fn.call(sympy.gamma, n + 1),
    sympy.binomial: lambda n, k: 1 / ((n + 1) * fn.beta(k + 1, n - k + 1)),
    sympy.erfc: lambda x: 2 * fn.Phi(-sympy.sqrt(2) * x),
}


def _is_algebraic(expr: Expr) -> bool:
    """Whether the value is of ordinary size, so that it needs no logarithm."""
    if expr.is_Pow:
        return bool(expr.exp.is_Rational and abs(expr.exp) <= 4 and expr.exp.q <= 2 and _is_algebraic(expr.base))
    if isinstance(expr, sympy.log | sympy.atan | fn.indicator) or expr.is_Atom:
        return True
    return isinstance(expr, Add | Mul | sympy.Abs | sympy.Min | sympy.Max | fn.Held) and all(
        map(_is_algebraic, expr.args)
    )
