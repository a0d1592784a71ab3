"""The command line."""

import gc
import io
import sys

import click

from symbayes.cli.commands import commands
from symbayes.errors import InputError, Unsupported


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, since tables and claims hold any text
    gc.set_threshold(50_000)  # importing SymPy makes many objects, and none of them is garbage
    status = _run()
    gc.freeze()  # nor is it worth collecting them at exit
    sys.exit(status)


def _run() -> int:
    try:
        # On Windows, Click would expand the * of a formula as a pattern of file names.
        return commands.main(prog_name="symbayes", standalone_mode=False, windows_expand_args=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        return 130
    except (InputError, Unsupported) as error:
        message = "".join(c if c.isprintable() or c == "\n" else " " for c in str(error))
        click.echo(f"{'Error' if isinstance(error, InputError) else 'No answer'}: {message}", err=True)
        return 2 if isinstance(error, InputError) else 3
