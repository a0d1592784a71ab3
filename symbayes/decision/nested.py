"""Simultaneous tests of nested hypotheses: their incoherent decisions, and the swap that repairs them."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from symbayes.errors import InputError, suggestion
from symbayes.syntax.names import is_name

Rule = Mapping[str, Iterable[str]]  # for each cell of the sample space, the hypotheses that are accepted there


class Nesting:
    """Named hypotheses, and which lie inside which. Each chain runs from the innermost outwards."""

    def __init__(self, *chains: Sequence[str]) -> None:
        self.names = list(dict.fromkeys(name for chain in chains for name in chain))
        if any(isinstance(chain, str) for chain in chains) or not all(map(is_name, self.names)):
            raise InputError('give each chain as a list of names, as in ["H1", "H2"]')
        outers = {name: {b for chain in chains for a, b in pairwise(chain) if a == name} for name in self.names}
        try:
            for name in TopologicalSorter(outers).static_order():
                outers[name] = outers[name].union(*(outers[other] for other in outers[name]))
        except CycleError:
            raise InputError("the hypotheses lie inside each other in a circle") from None
        self.pairs = [(a, b) for a in self.names for b in self.names if b in outers[a]]

    def checked(self, rule: Rule) -> dict[str, frozenset[str]]:
        cells = {
            cell: frozenset([accepted] if isinstance(accepted, str) else accepted) for cell, accepted in rule.items()
        }
        for cell, accepted in cells.items():
            if not is_name(cell):
                raise InputError(f"the cell {cell!r} needs a name of letters, digits and underscores")
            for name in accepted - set(self.names):
                raise InputError(f"in the cell {cell}, {name} is not a hypothesis.{suggestion(name, self.names)}")
        return cells

    def _breaches(self, accepted: frozenset[str]) -> list[tuple[str, str]]:
        return [(inner, outer) for inner, outer in self.pairs if inner in accepted and outer not in accepted]

    def incoherent_cells(self, rule: Rule) -> dict[str, list[tuple[str, str]]]:
        """The cells where a hypothesis is accepted and one that contains it is rejected, with those pairs."""
        return {cell: found for cell, accepted in self.checked(rule).items() if (found := self._breaches(accepted))}

    def swaps(self, accepted: frozenset[str]) -> list[tuple[str, str]]:
        """The pairs whose decisions, swapped in turn, become coherent. Each swap moves an acceptance outwards."""
        swaps = []
        while breaches := self._breaches(accepted):
            swaps.append(breaches[0])
            accepted = accepted.symmetric_difference(breaches[0])
        return swaps

    def repaired(self, rule: Rule) -> dict[str, frozenset[str]]:
        cells = self.checked(rule)
        for cell, accepted in cells.items():
            for pair in self.swaps(accepted):
                cells[cell] = cells[cell].symmetric_difference(pair)
        return cells

    def loss(self, accepted: frozenset[str]) -> str:
        """The sum of the tests' losses. The second argument is 0 to accept and 1 to reject."""
        return " + ".join(f"L{i}(theta, {int(name not in accepted)})" for i, name in enumerate(self.names, 1))

    def assumptions(self) -> list[str]:
        """A wrong decision costs more than a right one, and as much more in two tests whose hypotheses agree."""
        gaps = {name: f"L{i}(theta, 1) - L{i}(theta, 0)" for i, name in enumerate(self.names, 1)}
        found = [f"({name} implies {gap} > 0) and (not {name} implies {gap} < 0)" for name, gap in gaps.items()]
        for inner, outer in self.pairs:
            found += [f"{inner} implies {outer}", f"{inner} or not {outer} implies {gaps[inner]} = {gaps[outer]}"]
        return found
