"""The `assay` command. Importing this module loads neither Django nor numpy."""

import sys

import typer

from assay.errors import InputError

FILES = "Work on files, with no server"

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def assay() -> None:
    """Content analysis: blind coding, reliability, gold sets and model validation."""


def main() -> None:
    try:
        app(prog_name="assay")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
