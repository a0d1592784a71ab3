"""Timing, and a row of the table."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any


def once(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def per_call(work: Callable[..., Any], inputs: Sequence[tuple[Any, ...]], rounds: int = 5) -> float:
    """The median over some rounds of the mean over varied inputs, after one call that loads and compiles."""
    work(*inputs[0])
    return median(once(lambda: [work(*args) for args in inputs]) for _ in range(rounds)) / len(inputs)


def side_by_side(
    ours: Callable[..., Any], theirs: Callable[..., Any] | None, inputs: Sequence[tuple[Any, ...]], rounds: int = 7
) -> tuple[float, float | None]:
    """The same for two, in alternating rounds, so that a slow spell of the machine falls on both."""
    if theirs is None:
        return per_call(ours, inputs, rounds), None
    times = [(per_call(ours, inputs, 1), per_call(theirs, inputs, 1)) for _ in range(rounds)]
    return median(mine for mine, _ in times), median(peer for _, peer in times)


def shown(seconds: float) -> str:
    unit, name = next((unit, name) for unit, name in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (0, "")) if seconds >= unit)
    return f"{seconds / unit:.3g} {name}" if unit else f"{seconds * 1e6:.2f} µs"


@dataclass(frozen=True)
class Row:
    """The ratio is their time over ours. `theirs` is None where the peer is not installed."""

    work: str
    beside: str
    ours: float
    theirs: float | None
    target: float | None = None
    gave_up: bool = False

    def __str__(self) -> str:
        if self.theirs is None:
            return f"| {self.work} | {self.beside} | {shown(self.ours)} | not installed | | |"
        ratio, over = self.theirs / self.ours, "over " * self.gave_up
        target = (
            "" if self.target is None else f"{round(self.target, 2):g}x, {'met' if ratio >= self.target else 'missed'}"
        )
        return (
            f"| {self.work} | {self.beside} | {shown(self.ours)} | {over}{shown(self.theirs)} | "
            f"{over}{ratio:,.{0 if ratio > 30 else 2}f}x | {target} |"
        )
