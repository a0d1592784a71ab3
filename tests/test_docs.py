"""The manual's examples run, and print what it says. `...` stands for any output."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest

from symbayes import api

ROOT = Path(__file__).parents[1]
PAGES = [
    path
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if re.search("```(console|pycon)", path.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    for name, contents in re.findall(r"```\w+ (\S+)\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(contents, encoding="utf-8")
    for command, wanted in re.findall(r"^\$ symbayes (.*)\n((?:(?!\$ |```).*\n)*)", text, re.MULTILINE):
        _, output, errors = run(*shlex.split(command))
        assert doctest.OutputChecker().check_output(wanted.replace("...\n", "..."), output, doctest.ELLIPSIS), (
            output + errors
        )
    assert not doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed


def test_docstrings():
    results = doctest.testmod(api)
    assert results.attempted and not results.failed


def test_the_gallery_is_current():
    assert runpy.run_path(str(ROOT / "docs/gallery.py"))["page"]() == (ROOT / "docs/gallery.md").read_text(
        encoding="utf-8"
    )
