"""The incoherence of nested Bayes factors for all priors, with ever more hypotheses."""

from collections.abc import Iterator

import z3

import symbayes as sb
from benchmarks.timing import Row, once

Z3_SECONDS = 10


def blocks(count: int) -> tuple[range, range, range]:
    return range(count // 3), range(count // 3, 2 * count // 3), range(2 * count // 3, count)


def ours(count: int) -> None:
    inner, between, outside = blocks(count)
    model = sb.Model("f(theta)", "theta ~ Discrete({" + ", ".join(f"{i}: p{i}" for i in range(count)) + "})")
    low, high = (", ".join(f"f({i})" for i in part) for part in (between, [*inner, *outside]))
    verdict = model.prove(f"max([{low}]) < min([{high}]) implies BF(theta < {outside[0]}) < BF(theta < {between[0]})")
    assert verdict.verdict == "proved", verdict.reason


def theirs(count: int) -> bool:
    inner, between, outside = blocks(count)
    p, f = (z3.Reals([f"{name}{i}" for i in range(count)]) for name in "pf")
    (pa, wa), (pd, wd), (pc, wc) = (
        (z3.Sum([p[i] for i in part]), z3.Sum([p[i] * f[i] for i in part])) for part in (inner, between, outside)
    )
    solver = z3.Solver()
    solver.set(timeout=Z3_SECONDS * 1000)
    solver.add(
        z3.Sum(p) == 1,
        *(x > 0 for x in p),
        *(x >= 0 for x in f),
        *(f[i] < f[j] for i in between for j in [*inner, *outside]),
    )
    solver.add((wa + wd) * pc * (wd + wc) * pa >= wa * (pd + pc) * wc * (pa + pd))
    return bool(solver.check() == z3.unsat)


def rows() -> Iterator[Row]:
    ours(4)
    for count in (3, 5, 6, 20, 50, 200):
        if count <= 6:
            done: list[bool] = []
            peer = once(lambda count=count, done=done: done.append(theirs(count)))
        beside = "z3" if count <= 6 else "z3 on 6"
        yield Row(
            f"Proof for all priors, {count} hypotheses",
            beside,
            once(lambda count=count: ours(count)),
            peer,
            1 if count > 3 else None,
            not done[0],
        )
