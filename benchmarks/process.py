"""Whole processes, from start to exit."""

import compileall
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import symbayes
from benchmarks.timing import Row, side_by_side

COMMAND = str(Path(sys.executable).with_name("symbayes"))


def process(*command: str) -> Callable[[], Any]:
    return lambda: subprocess.run(command, check=True, capture_output=True)


def rows() -> Iterator[Row]:
    compileall.compile_dir(Path(symbayes.__file__).parent, quiet=1)  # as installing does, and did for the peers
    sympy = process(sys.executable, "-c", "import sympy")
    pingouin = process(sys.executable, "-c", "import pingouin; print(pingouin.bayesfactor_ttest(2.5, 30))")
    test = process(COMMAND, "test", "t", "--at", "t = 2.5, n = 30")
    derive = process(COMMAND, "derive", "k ~ Binomial(n, p)", "--for", "p ~ Beta(a, b)", "--against", "p = 1/2")
    for work, beside, ours, theirs, target in (
        ("`symbayes test t`, whole process", "Python with pingouin", test, find_spec("pingouin") and pingouin, 2),
        ("`symbayes derive`, whole process", "`import sympy`", derive, sympy, 1 / 2),
        ("`symbayes --help`", "`import sympy`", process(COMMAND, "--help"), sympy, 3),
    ):
        yield Row(work, beside, *side_by_side(ours, theirs, [()], 5), target)
