"""The worked studies, which the wheel carries and a checkout keeps in proofs/."""

import json as json_module
import tomllib
from pathlib import Path

import click

from symbayes.errors import InputError, suggestion
from symbayes.files import replacing

_PACKAGE = Path(__file__).parents[1]


def show_example(name: str | None, output: Path | None, json: bool) -> None:
    files = {path.stem: path for folder in (_PACKAGE.parent, _PACKAGE) for path in sorted(folder.glob("proofs/*.toml"))}
    if name is None:
        titles = {stem: tomllib.loads(path.read_text(encoding="utf-8"))["title"] for stem, path in files.items()}
        click.echo(
            json_module.dumps({"examples": titles}, indent=2)
            if json
            else "\n".join(f"{stem:22}{title}" for stem, title in titles.items())
        )
        return
    stem = name.removesuffix(".toml")
    if stem not in files:
        raise InputError(
            f"there is no example called {name!r}.{suggestion(stem, files)} 'symbayes example' lists them."
        )
    target = output or Path(f"{stem}.toml")
    if output is None and target.exists():
        raise InputError(f"{target} exists already. Choose another name with -o.")
    with replacing(target) as draft:
        draft.write_bytes(files[stem].read_bytes())
    click.echo(json_module.dumps({"output": str(target)}) if json else f"Wrote {target}. Next: symbayes check {target}")
