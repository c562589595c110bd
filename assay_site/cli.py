"""The `assay` command. Importing this module loads neither Django nor numpy."""

from typing import Any

import typer
from typer.core import TyperGroup

from assay.errors import InputError

FILES = "Work on files, with no server"


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(2) from None


app = typer.Typer(cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def assay() -> None:
    """Content analysis: blind coding, reliability, gold sets and model validation."""


def main() -> None:
    app(prog_name="assay")
