"""`assay reliability`: agreement between and within coders, from a file."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from pydantic import ValidationError

from assay.codebook import Codebook, Level
from assay.commands.reliability_tables import print_reliability
from assay.commands.shared import (
    READING,
    EncodingOption,
    InputFile,
    JsonOption,
    MissingOption,
    SheetOption,
    VariablesOption,
    parse_hints,
    parse_level,
    parse_variables,
    show,
)
from assay.errors import InputError
from assay.figures import DEFAULT_SEED
from assay.reliability.results import DEFAULT_THRESHOLD
from assay.tables import AnswerColumn, CodingsLayout, ReadOptions, VariableHint

Layout = Literal["long", "wide", "transposed", "per-coder"]
LAYOUT, COMPARE, FIGURES = READING, "Within coders, and against a reference", "Figures"


def _option(metavar: str, panel: str, text: str) -> object:
    return typer.Option(metavar=metavar, rich_help_panel=panel, help=text)


def reliability(
    file: InputFile,
    unit: Annotated[
        list[str] | None, _option("COL", LAYOUT, "The unit's id. Repeat for a longer key.")
    ] = None,
    coder: Annotated[str | None, _option("COL", LAYOUT, "The coder's name.")] = None,
    variable: VariablesOption = None,
    categories: Annotated[str | None, _option("A,B,C", LAYOUT, "The codes, in order.")] = None,
    codebook: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            rich_help_panel=LAYOUT,
            help="A YAML or JSON codebook in place of --variable, for filters and multi-label variables.",
        ),
    ] = None,
    layout: Annotated[
        Layout,
        typer.Option(
            case_sensitive=False,
            rich_help_panel=LAYOUT,
            help="long: a row per unit and coder. wide: a column per coder. transposed: a row per coder. "
            "per-coder: a sheet, or a file in a zip, per coder.",
        ),
    ] = "long",
    level: Annotated[str | None, _option("LEVEL", LAYOUT, "Of a wide or transposed file's variable.")] = None,
    no_header: Annotated[
        bool, typer.Option("--no-header", rich_help_panel=LAYOUT, help="The first row holds answers.")
    ] = False,
    ignore: Annotated[list[str] | None, _option("COL", LAYOUT, "A column that holds no answers.")] = None,
    missing: MissingOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    retest: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, rich_help_panel=COMPARE, help="A later coding, in the same layout."
        ),
    ] = None,
    round_column: Annotated[
        str, typer.Option("--round", metavar="COL", rich_help_panel=COMPARE, help="The round of each row.")
    ] = "",
    retest_column: Annotated[
        list[str] | None, _option("COL", COMPARE, "The later coding of each --variable, in the same row.")
    ] = None,
    repeats: Annotated[
        Literal["refuse", "retest", "correction"],
        typer.Option(rich_help_panel=COMPARE, help="What a coder's second row for a unit is."),
    ] = "refuse",
    reference: Annotated[str | None, _option("CODER", COMPARE, "Compare the others with this coder.")] = None,
    threshold: Annotated[float, _option("ALPHA", FIGURES, "What the verdict asks for.")] = DEFAULT_THRESHOLD,
    probability: Annotated[
        str | None, _option("COL", FIGURES, "Of the unit's inclusion, for weights.")
    ] = None,
    cluster: Annotated[
        str | None, _option("COL", FIGURES, "What the unit is part of, such as an article.")
    ] = None,
    second_opinion: Annotated[
        bool,
        typer.Option(
            "--second-opinion", rich_help_panel=FIGURES, help="Recheck with the krippendorff package."
        ),
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, rich_help_panel=FIGURES, help="Of the resampling.")
    ] = DEFAULT_SEED,
    as_json: JsonOption = False,
) -> None:
    """Krippendorff's alpha and other coefficients, with intervals, a verdict and where coders disagree."""
    if not 0 < threshold < 1:
        raise InputError("--threshold must be between 0 and 1, such as 0.7.")
    if codebook and (variable or level or categories):
        raise InputError("--codebook takes the place of --variable, --level and --categories.")
    hints = {} if codebook else parse_hints(_levels(layout, variable, level), categories)
    if len({hint.name.casefold() for hint in hints.values()}) < len(hints):
        raise InputError("--variable names one column twice.")
    if retest_column and (layout != "long" or round_column or len(retest_column) != len(hints)):
        raise InputError("Give one --retest-column for each --variable of a long file, and no --round.")
    try:
        options = ReadOptions(
            header=False if no_header else None, missing=missing or [], sheet=sheet, encoding=encoding
        )
        columns = CodingsLayout(
            shape=layout,
            unit=unit,
            # In a transposed file, the one column that holds no answers names the coders.
            coder=coder or (unit[0] if unit and layout == "transposed" else None),
            round=round_column,
            repeats=repeats,
            text="" if layout in ("long", "per-coder") else None,
            ignore=ignore or [],
            answers=_two_rounds(list(hints.values()), retest_column) if retest_column else None,
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--{problem['loc'][0]}: {problem['msg']}.") from None

    from assay.reliability.reading import read_rounds
    from assay.reliability.study import file_reliability

    paths = [file, retest] if retest else [file]
    wanted = _read_codebook(codebook) if codebook else list(hints.values())
    rounds = read_rounds(paths, options, columns, wanted, probability=probability, cluster=cluster)
    rounds = rounds.renamed({hint.name: typed for typed, hint in hints.items()})
    result = file_reliability(
        rounds, threshold=threshold, seed=seed, reference=reference, recheck=second_opinion
    )
    show(result, as_json=as_json, readable=lambda: print_reliability(result))


def _read_codebook(path: Path) -> Codebook:
    from assay.codebook.files import read_codebook

    return read_codebook(path.read_bytes())


def _levels(layout: Layout, variables: list[str] | None, level: str | None) -> dict[str, Level]:
    if layout in ("long", "per-coder"):
        if level:
            raise InputError(
                "--level is for --layout wide or transposed. Otherwise use --variable NAME:LEVEL."
            )
        return parse_variables(variables)
    if variables:
        raise InputError(f"A {layout} file holds one variable. Give its --level, and no --variable.")
    return {"value": parse_level(level or "nominal")}


def _two_rounds(hints: list[VariableHint], later: list[str]) -> list[AnswerColumn]:
    return [
        AnswerColumn(column=column, variable=hint.name, round=round_)
        for hint, second in zip(hints, later, strict=True)
        for column, round_ in ((hint.name, "1"), (second, "2"))
    ]
