"""What a claim comes to."""

from dataclasses import dataclass, field
from typing import Literal, NoReturn

from sympy import Expr

from symbayes.algebra.proving.prover import Proof
from symbayes.claims.scope import Record
from symbayes.claims.statement import Rounding
from symbayes.symbolic.logic import Proposition
from symbayes.syntax import Node

Status = Literal["proved", "refuted", "undecided"]


@dataclass
class Verdict:
    """`verdict` is proved, refuted or undecided. The other fields are filled as they apply."""

    verdict: Status
    claim: Node
    proof: Proof | None = None
    counterexample: dict[str, Expr | tuple[Expr, ...]] = field(default_factory=dict)
    value: str | None = None
    diagnosis: str | None = None
    reason: str | None = None
    excluded: list[Proposition] = field(default_factory=list)  # where the claim is undefined
    sides: list[tuple[Node, str]] = field(default_factory=list)  # the values that were compared
    roundings: list[Rounding] = field(default_factory=list)
    record: Record = field(default_factory=Record)

    @property
    def relied_upon(self) -> list[str]:
        """The steps of a proof that the checker did not re-check."""
        return list(dict.fromkeys(self.record.relied))

    def __bool__(self) -> NoReturn:
        raise TypeError(
            'a verdict has three values, so it is not a bool: compare .verdict with "proved", "refuted" or "undecided"'
        )

    def __repr__(self) -> str:
        return f"<{self.verdict}: {self.claim.source.strip()[:200]}>"
