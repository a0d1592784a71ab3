import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from symbayes.cli import main

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=150, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "long", deadline=None, max_examples=5000, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def root():
    return Path(__file__).parents[1]


@pytest.fixture
def run(monkeypatch, capsys):
    """The command line, in this process: its exit status, output and errors."""

    def invoke(*args):
        monkeypatch.setattr(sys, "argv", ["symbayes", *map(str, args)])
        monkeypatch.setenv("COLUMNS", "100")
        with pytest.raises(SystemExit) as done:
            main()
        return done.value.code or 0, *capsys.readouterr()

    return invoke


@pytest.fixture
def needs():
    def program(name):
        return shutil.which(name) or pytest.skip(f"{name} is not installed")

    return program
