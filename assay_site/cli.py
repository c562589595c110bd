"""The `assay` command. Importing this module loads neither Django nor numpy."""

import sys
from typing import Any

import typer
from typer.core import TyperGroup

from assay.commands.analogies import analogies
from assay.commands.gold import gold
from assay.commands.reliability import reliability
from assay.commands.score import score
from assay.commands.simulate import simulate
from assay.errors import InputError
from assay_site import commands
from assay_site.demo.command import demo

INSTALLATION = "Run an installation"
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


for command in (
    demo,
    commands.serve,
    commands.worker,
    commands.token,
    commands.reset_link,
    commands.backup,
    commands.restore,
):
    app.command(rich_help_panel=INSTALLATION)(command)
app.command(rich_help_panel=FILES)(reliability)
app.command(rich_help_panel=FILES)(gold)
app.command(rich_help_panel=FILES)(score)
app.command(rich_help_panel=FILES)(analogies)
app.command(rich_help_panel=FILES)(simulate)


def main() -> None:
    # Output that is not UTF-8, as in a pipe on Windows, cannot hold every label.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    app(prog_name="assay")
