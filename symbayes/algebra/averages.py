"""Many masses as a few blocks.

Where masses only ever occur together, in sums p1 + p2 + ... and p1*f1 + p2*f2 + ..., the first sum is one
positive number P and the second is P times an average of the f's. The problem then no longer grows with
the number of masses. Averages keep whatever order all their members have.
"""

import itertools
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Any

import sympy
from sympy import Add, Expr, S

from symbayes.algebra.checker import is_chain
from symbayes.algebra.facts import Facts
from symbayes.symbolic.functions import symbol
from symbayes.symbolic.logic import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    Proposition,
    Relation,
    all_of,
    conjuncts,
    flipped,
    mapped,
    relations,
    symbols_of,
    within,
)
from symbayes.symbolic.values import rebuilt

_FEWEST = 6  # masses for which blocks are worth the loss of detail
Note = tuple[Any, ...]  # a sentence, as words and formulas
Steps = dict[tuple[Expr, Expr], int]


def with_averages(proposition: Proposition, facts: Facts) -> tuple[Proposition, tuple[Note, ...]]:
    """A proposition that has a solution if this one has, and a note on each new name in it."""
    symbols = symbols_of(proposition)
    masses = {s for s in symbols if facts.positive(s)} if len(symbols) >= _FEWEST else set()
    if len(masses) < _FEWEST:
        return proposition, ()
    sides = {S(side) for r in relations(proposition) for side in (r.left, r.right)}
    occurrences: dict[Expr, dict[Expr, Expr]] = defaultdict(dict)
    for total in {node for side in sides for node in side.atoms(Add)}:
        for term in total.args:
            if len(own := term.free_symbols & masses) == 1 and not (weight := term / next(iter(own))).has(*own):
                occurrences[own.pop()][total] = weight
    by_sums = defaultdict(list)
    for mass in sorted(occurrences, key=sympy.default_sort_key):
        by_sums[frozenset(occurrences[mass])].append(mass)
    blocks = [block for block in by_sums.values() if len(block) > 1]
    if sum(map(len, blocks)) < _FEWEST - 2:
        return proposition, ()

    taken, notes = {s.name for s in symbols}, list[Note]()
    changes: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    averages: dict[Expr, tuple[Expr, ...]] = {}
    extra = []
    for block in blocks:
        size = _fresh("P", taken)
        notes.append((size, " is the sum of ", *_abridged(block)))
        extra.append(Relation(size, POSITIVE))
        named: dict[tuple[Expr, ...], Expr] = {}
        for total in sorted(occurrences[block[0]], key=hash):
            weights = tuple(occurrences[mass][total] for mass in block)
            if len(set(weights)) > 1 and weights not in named:
                mean = named[weights] = _fresh("F", taken)
                averages[mean] = weights
                notes.append((mean, " is the average of ", *_abridged(weights), " under those masses"))
            changes[total] += size * named.get(weights, weights[0]) - Add(
                *(m * w for m, w in zip(block, weights, strict=True))
            )

    def restate(expr: Expr) -> Expr:
        expr = S(expr) + changes.get(expr, 0)
        return rebuilt(expr, [restate(arg) for arg in expr.args]) if expr.has(Add) else expr

    clauses = conjuncts(mapped(proposition, restate))
    hidden = {member for members in averages.values() for member in members if not member.is_number} | {
        m for b in blocks for m in b
    }
    kept = [c for c in clauses if not any(S(side).has(*hidden) for r in relations(c) for side in (r.left, r.right))]
    return all_of([*kept, *extra, *_orders(averages, clauses, facts)]), tuple(notes)


def _fresh(stem: str, taken: set[str]) -> Expr:
    name = next(f"{stem}{i}" for i in range(1, len(taken) + 2) if f"{stem}{i}" not in taken)
    taken.add(name)
    return symbol(name)


def _abridged(terms: Sequence[Expr]) -> Note:
    shown = terms if len(terms) < 5 else [*terms[:2], "...", terms[-1]]
    return tuple(part for term in shown for part in (", ", term))[1:]


def _orders(
    averages: dict[Expr, tuple[Expr, ...]], clauses: tuple[Proposition, ...], facts: Facts
) -> Iterator[Relation]:
    """An average is below whatever all its members are below, and above whatever they are all above."""
    steps: Steps = {}
    for clause in clauses:
        if isinstance(clause, Relation):
            a, b = S(clause.left), S(clause.right)
            for pair, signs in (((a, b), clause.signs), ((b, a), flipped(clause.signs))):
                if within(signs, NONPOSITIVE):
                    steps[pair] = steps.get(pair, NONPOSITIVE) & signs
    for node in {node for pair in list(steps) for node in pair if isinstance(node, sympy.Min | sympy.Max)}:
        for arg in node.args:
            steps.setdefault((node, arg) if isinstance(node, sympy.Min) else (arg, node), NONPOSITIVE)
    members = {member for group in averages.values() for member in group}
    numbers = sorted({node for node in [*members, *(n for pair in steps for n in pair)] if node.is_Rational})
    steps.update(dict.fromkeys(itertools.pairwise(numbers), NEGATIVE))
    mirrored = {(b, a): signs for (a, b), signs in steps.items()}
    bounds = {mean: (_common_bounds(group, steps), _common_bounds(group, mirrored)) for mean, group in averages.items()}
    for mean, (above, below) in bounds.items():
        yield from [Relation(mean, NONNEGATIVE)] * facts.nonnegative(*averages[mean])
        for side, turn in ((above, int), (below, flipped)):
            yield from (
                Relation(mean, turn(s), node) for node, s in side.items() if node.is_Rational or not node.has(*members)
            )
        for other, (_, below_other) in bounds.items():
            if shared := [
                above[node] & below_other[node] for node in above.keys() & below_other.keys() if other != mean
            ]:
                yield Relation(mean, min(shared), other)


def _common_bounds(members: tuple[Expr, ...], steps: Steps) -> dict[Expr, int]:
    """The nodes that a checked chain of steps reaches from every member; NEGATIVE where one of the chains is strict."""
    onward = defaultdict(list)
    for (a, b), signs in steps.items():
        onward[a].append((b, signs))
    trees = []
    for member in dict.fromkeys(members):
        parents: dict[tuple[Expr, bool], tuple[Expr, bool] | None] = {(member, False): None}
        queue = deque(parents)
        while queue:
            state = queue.popleft()
            for node, signs in onward[state[0]]:
                if (reached := (node, state[1] or not signs & ZERO)) not in parents:
                    parents[reached] = state
                    queue.append(reached)
        trees.append(parents)
    shared = set.intersection(*({node for node, _ in tree} for tree in trees))
    nearest = [node for node in dict.fromkeys(node for node, _ in trees[-1]) if node in shared]
    farthest = [node for node in nearest[4:] if node.is_Rational or not onward[node]][:4]
    result = {}
    for node in nearest[:4] + farthest:
        chains = [
            (_chain(tree, (node, (node, True) in tree)), NEGATIVE if (node, True) in tree else NONPOSITIVE)
            for tree in trees
        ]
        if all(is_chain(chain, steps, signs) for chain, signs in chains):
            result[node] = min(signs for _, signs in chains)
    return result


def _chain(parents: dict[tuple[Expr, bool], tuple[Expr, bool] | None], end: tuple[Expr, bool] | None) -> list[Expr]:
    chain = []
    while end is not None:
        chain.append(end[0])
        end = parents[end]
    return chain[::-1]
