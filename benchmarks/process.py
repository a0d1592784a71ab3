"""Whole processes, from start to exit."""

import compileall
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import symbayes
from benchmarks.timing import Row, per_call

COMMAND = str(Path(sys.executable).with_name("symbayes"))


def timed(*command: str) -> float:
    return per_call(lambda: subprocess.run(command, check=True, capture_output=True), [()])


def rows() -> Iterator[Row]:
    compileall.compile_dir(Path(symbayes.__file__).parent, quiet=1)  # as installing does, and did for the peers
    sympy = timed(sys.executable, "-c", "import sympy")
    pingouin = find_spec("pingouin") and timed(
        sys.executable, "-c", "import pingouin; print(pingouin.bayesfactor_ttest(2.5, 30))"
    )
    yield Row(
        "`symbayes test t`, whole process",
        "Python with pingouin",
        timed(COMMAND, "test", "t", "--at", "t = 2.5, n = 30"),
        pingouin,
        2,
    )
    derive = timed(
        COMMAND, "derive", "k ~ Binomial(n, theta)", "--for", "theta ~ Beta(a, b)", "--against", "theta = 1/2"
    )
    yield Row("`symbayes derive`, whole process", "`import sympy`", derive, sympy, 1 / 2)
    yield Row("`symbayes --help`", "`import sympy`", timed(COMMAND, "--help"), sympy, 3)
