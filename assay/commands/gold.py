"""`assay gold`: from a file of codings to a file with one label per unit."""

from pathlib import Path
from typing import Annotated

import typer

from assay.commands.shared import (
    EncodingOption,
    InputFile,
    JsonOption,
    MissingOption,
    SheetOption,
    VariablesOption,
    parse_hints,
    parse_variables,
    print_notes,
    print_table,
    save_table,
    show,
)
from assay.errors import InputError
from assay.gold.rules import GoldSummary, Method
from assay.tables import ReadOptions
from assay.validation import validate


def gold(
    file: InputFile,
    unit: Annotated[str, typer.Option(metavar="COL", help="The column of unit ids.")],
    coder: Annotated[str, typer.Option(metavar="COL", help="The column of coders.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="A .csv, .xlsx, .jsonl, .sav or .parquet file.")],
    variable: VariablesOption = None,
    method: Annotated[
        Method | None,
        typer.Option(case_sensitive=False, help="By default majority, or the mean for numbers."),
    ] = None,
    categories: Annotated[str, typer.Option(metavar="A,B,C", help="The codes, in order.")] = "",
    details: Annotated[bool, typer.Option("--details", help="Add how each label was decided.")] = False,
    missing: MissingOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Decide a gold label for each unit from its coders' votes. A tie is left empty, never broken."""
    from assay.gold.reading import table_gold
    from assay.tables.opening import open_table
    from assay.tables.writing import export_format

    levels, out_format = parse_variables(variable), export_format(out.name)
    if out.exists() and out.samefile(file):
        raise InputError("--out names the file of codings, which would be lost. Choose another name.")
    hints = list(parse_hints(levels, categories).values())
    table = open_table(
        file, validate(ReadOptions, {"missing": missing or [], "sheet": sheet, "encoding": encoding})
    )
    result, notes = table_gold(table, hints, unit=unit, coder=coder, method=method)

    labels = result.table(details=details).rename(
        columns={hint.name: table.column(hint.name) for hint in hints}
    )
    save_table(labels.rename_axis(table.column(unit)), out, out_format)

    print_notes(notes)
    summary = GoldSummary(variables=dict(zip(levels, result.summary.variables.values(), strict=True)))
    show(summary, as_json=as_json, readable=lambda: _print(summary, out))


def _print(summary: GoldSummary, out: Path) -> None:
    counts = {
        "units": "Units",
        "labelled": "Labelled",
        "single_vote": "By one vote",
        "undecided": "Undecided",
        "uncodable": "Uncodable",
        "not_applicable": "Not applicable",
        "not_coded": "Not coded",
    }
    variables = summary.variables
    shown = [key for key in counts if key == "undecided" or any(getattr(v, key) for v in variables.values())]
    rows = [[name, each.method, *(getattr(each, key) for key in shown)] for name, each in variables.items()]
    print_table(f"Wrote {out}", ["Variable", "Rule", *(counts[key] for key in shown)], rows)
    if any(each.undecided for each in variables.values()):
        typer.echo(
            "Undecided cells are empty. Decide them before scoring: leaving them out flatters a model."
        )
