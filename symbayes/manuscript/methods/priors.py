"""The priors that a t test or a correlation may have been run with."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from symbayes.standard.catalogue import TESTS

TEST_OF = {"t": "t", "r": "correlation"}
_SCALE_OF = {"t": "scale", "r": "kappa"}


@dataclass(frozen=True)
class Prior:
    """For the statistic `kind`. Without a `law` it is the test's own, which is symmetric about zero."""

    kind: str
    values: tuple[tuple[str, str], ...]
    law: str = ""

    @classmethod
    def scaled(cls, kind: str, scale: str) -> "Prior":
        return cls(kind, ((_SCALE_OF[kind], scale),))

    def mirrored(self) -> "Prior":
        """The same prior, had the groups been taken in the other order."""
        values = ((name, str(-Decimal(value)) if name == "location" else value) for name, value in self.values)
        return replace(self, values=tuple(values))

    def __str__(self) -> str:
        values = dict(self.values)
        if not self.law:
            return ", ".join(f"{name} = {value}" for name, value in self.values)
        if self.kind == "r":
            return f"(1 + rho)/2 ~ Beta({values['a']}, {values['b']})"
        return re.sub(r"\w+", lambda word: values.get(word[0], word[0]), self.law)


DEFAULT = {kind: Prior.scaled(kind, TESTS[test].defaults.split(" = ")[1]) for kind, test in TEST_OF.items()}
USUAL = {
    kind: [DEFAULT[kind], *(Prior.scaled(kind, scale) for scale in TESTS[test].other_scales)]
    for kind, test in TEST_OF.items()
}
SOFTWARE_DEFAULTS = [*DEFAULT.values(), Prior.scaled("r", "1/3")]  # JASP's, and that of R's BayesFactor
