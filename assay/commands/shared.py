"""Options and output that the commands have in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer
from pydantic import BaseModel

from assay.codebook import Level
from assay.errors import InputError
from assay.formatting import format_cell
from assay.tables import VariableHint
from assay.tables.options import ExportFormat

if TYPE_CHECKING:
    import pandas as pd

InputFile = Annotated[Path, typer.Argument(exists=True, dir_okay=False, metavar="FILE")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
VariablesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--variable",
        metavar="NAME[:LEVEL]",
        help="A column, and its level: nominal (the default), ordinal, interval or ratio. Repeat for more.",
    ),
]

READING = "Reading the file"
MissingOption = Annotated[
    list[str] | None,
    typer.Option(metavar="VALUE", rich_help_panel=READING, help="Means not coded, such as 99."),
]
SheetOption = Annotated[
    str | None, typer.Option(metavar="NAME", rich_help_panel=READING, help="The sheet of a workbook.")
]
EncodingOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", rich_help_panel=READING, help="If it is not UTF-8, UTF-16 or cp1252."),
]


def parse_level(text: str) -> Level:
    levels: tuple[Level, ...] = get_args(Level)
    for level in levels:
        if level == text.strip().lower():
            return level
    raise InputError(f"'{text}' is not a level. Use one of: {', '.join(levels)}.")


def parse_variables(options: Sequence[str] | None) -> dict[str, Level]:
    """Levels by name as typed, from NAME[:LEVEL]. A name that contains a colon needs its level."""
    if not options:
        raise InputError("Name at least one column with --variable NAME[:LEVEL].")
    levels: dict[str, Level] = {}
    for option in options:
        name, level = option.rsplit(":", 1) if ":" in option else (option, "nominal")
        if name in levels:
            raise InputError(f"--variable names '{name}' twice.")
        levels[name] = parse_level(level)
    return levels


def parse_hints(levels: Mapping[str, Level], categories: str | None) -> dict[str, VariableHint]:
    """By the name as it was typed. `categories` is A,B,C."""
    codes = categories.split(",") if categories else []
    return {name: VariableHint.parse(f"{name}:{level}", codes) for name, level in levels.items()}


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        typer.echo(f"Note: {note}", err=True)


def show(result: BaseModel, *, as_json: bool, readable: Callable[[], None]) -> None:
    """Print the result as JSON, or call `readable` to print it for people."""
    if as_json:
        typer.echo(result.model_dump_json(indent=2))
    else:
        readable()


def save_table(frame: pd.DataFrame, out: Path, format: ExportFormat) -> None:
    from assay.tables.writing import write_table

    # Written whole first, so that a refusal leaves an earlier file as it was.
    write_table(frame, content := BytesIO(), format)
    save_bytes(content.getvalue(), out)


def save_bytes(content: bytes, out: Path) -> None:
    try:
        out.write_bytes(content)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from None


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table whose first column names the row. Cells are text, numbers, estimates or None."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title or None, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
    for position, name in enumerate(header):
        table.add_column(name, justify="right" if position else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(format_cell, row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000  # a pipe or file has no edge to wrap at
    console.print(table)
