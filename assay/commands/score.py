"""`assay score`: a file of predictions against a file of gold labels."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from assay.codebook.matching import parse_number
from assay.commands.shared import (
    EncodingOption,
    JsonOption,
    MissingOption,
    VariablesOption,
    parse_hints,
    parse_variables,
    print_notes,
    print_table,
    show,
)
from assay.errors import InputError
from assay.figures import DEFAULT_SEED
from assay.formatting import figure, format_cell
from assay.scoring.options import Reading
from assay.scoring.results import METRIC_TITLES, RunScore, VariableScore
from assay.tables import ReadOptions
from assay.validation import validate

READING = "Reading the predictions"
DESIGN = "Sampling design, as columns of the gold file"
MAX_SHOWN = 10


def score(
    gold: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="A row for each unit.")],
    predictions: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="The model's answers.")],
    unit: Annotated[str, typer.Option(metavar="COL", help="The column of unit ids, in both files.")],
    variable: VariablesOption = None,
    categories: Annotated[str, typer.Option(metavar="A,B,C", help="The codes, in order.")] = "",
    repetition: Annotated[
        str | None, typer.Option(metavar="COL", help="Numbers repeated runs.", rich_help_panel=READING)
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="RAW=CODE", help="Read a value as a code.", rich_help_panel=READING),
    ] = None,
    cuts: Annotated[
        str, typer.Option(metavar="X,Y", help="Cut numbers into the categories.", rich_help_panel=READING)
    ] = "",
    threshold: Annotated[
        float | None, typer.Option(help="The lowest probability that is a yes.", rich_help_panel=READING)
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=VALUE", help="Read only these rows.", rich_help_panel=READING),
    ] = None,
    missing: MissingOption = None,
    encoding: EncodingOption = None,
    probability: Annotated[
        str, typer.Option(metavar="COL", help="Of inclusion.", rich_help_panel=DESIGN)
    ] = "",
    stratum: Annotated[str, typer.Option(metavar="COL", rich_help_panel=DESIGN)] = "",
    cluster: Annotated[str, typer.Option(metavar="COL", rich_help_panel=DESIGN)] = "",
    seed: Annotated[int, typer.Option(min=0, help="For the resampling behind the intervals.")] = DEFAULT_SEED,
    as_json: JsonOption = False,
) -> None:
    """Score a model's predictions against gold labels, with 95% intervals."""
    from assay.scoring.files import score_tables
    from assay.tables.opening import open_table

    levels, reading = parse_variables(variable), _reading(mapping or [], cuts, threshold)
    if len(levels) > 1 and (categories or reading != Reading()):
        raise InputError("--categories, --map, --cuts and --threshold are for one --variable at a time.")
    hints = list(parse_hints(levels, categories).values())
    options = validate(ReadOptions, {"missing": missing or [], "encoding": encoding})
    result, notes = score_tables(
        open_table(gold, options),
        open_table(predictions, options),
        hints,
        unit=unit,
        repetition=repetition,
        where=_pairs(where or [], "--where takes COL=VALUE"),
        readings={hint.name: reading for hint in hints},
        design={"probability": probability, "stratum": stratum, "cluster": cluster},
        seed=seed,
        mapping_advice="Use --map RAW=CODE, or --cuts for numbers.",
    )
    as_typed = {name: result.variables[hint.name] for name, hint in zip(levels, hints, strict=True)}
    print_notes(notes)
    show(result.model_copy(update={"variables": as_typed}), as_json=as_json, readable=lambda: _print(result))


def _pairs(given: list[str], rule: str) -> dict[str, str]:
    if wrong := [pair for pair in given if "=" not in pair]:
        raise InputError(f"{rule}, and “{wrong[0]}” has no equals sign.")
    return dict(pair.rsplit("=", 1) for pair in given)


def _reading(mapping: list[str], cuts: str, threshold: float | None) -> Reading:
    try:
        return Reading(
            mapping=_pairs(mapping, "--map takes RAW=CODE"),
            cuts=[parse_number(cut) for cut in cuts.split(",")] if cuts else [],
            threshold=threshold,
        )
    except ValidationError as error:
        first = error.errors()[0]
        option = f"--{first['loc'][0]}: " if first["loc"] else ""
        raise InputError(option + first["msg"].removeprefix("Value error, ")) from None


def _print(result: RunScore) -> None:
    for name, each in result.variables.items():
        _print_variable(name, each)
    if result.unknown:
        first = ", ".join(result.unknown_ids[:MAX_SHOWN])
        typer.echo(f"Ids that are not in the gold file: {result.unknown:,}, starting with {first}.")
    if result.repetitions > 1:
        typer.echo(f"Figures are means over {result.repetitions} repetitions, and counts are sums.")
    weighted = " Figures are weighted by the sampling design." if result.weighted else ""
    typer.echo(f"Parentheses hold 95% intervals (seed {result.seed}).{weighted}")


def _print_variable(name: str, score: VariableScore) -> None:
    typer.echo(
        f"{name} ({score.type}): {score.units:,} units, {score.missing:,} missing, {score.invalid:,} invalid"
    )
    if score.headline:
        typer.echo(f"{score.headline.title}: {format_cell(score.headline.estimate)}\n")
    beside = {"Answered units": score.answered, "Where applicable": score.where_applicable}
    columns = {"Score": score} | {title: metrics for title, metrics in beside.items() if metrics}
    rows = [
        [METRIC_TITLES[metric], *(each.figure(metric) for each in columns.values())]
        for metric in score.overall
    ]
    print_table("", ["Metric", *columns], rows)
    if score.categories:
        print_table(
            "",
            ["Category", "Gold units", "Precision", "Recall", "F1"],
            [
                [code, each.support, each.precision, each.recall, each.f1]
                for code, each in score.categories.items()
            ],
        )
    if (matrix := score.confusion) and len(matrix.columns) <= 2 * MAX_SHOWN:
        counts = [[code, *row] for code, row in zip(matrix.rows, matrix.counts, strict=True)]
        print_table("", ["Gold \\ model", *matrix.columns], counts)
    for line in (*_remarks(score), *score.notes, ""):
        typer.echo(line)


def _remarks(score: VariableScore) -> list[str]:
    remarks = [score.unanswered_note] if score.unanswered_note else []
    if baseline := score.baseline:
        accuracy, macro_f1 = format_cell(baseline.accuracy.value), format_cell(baseline.macro_f1.value)
        remarks.append(
            f"Always answering “{baseline.answer}” gives accuracy {accuracy} and macro F1 {macro_f1}."
        )
    if score.invalid_values:
        values = ", ".join(
            f"{each.value[:40]!r} ({each.count:,})" for each in score.invalid_values[:MAX_SHOWN]
        )
        remarks.append(f"Invalid values: {values}.")
    if score.undecided or score.cannot_code:
        remarks.append(
            f"Gold units left out: {score.undecided:,} undecided, {score.cannot_code:,} uncodable."
        )
    if effect := score.undecided_effect:
        span = effect.accuracy
        remarks.append(f"They could put accuracy from {figure(span.worst)} to {figure(span.best)}.")
    if score.stability:
        remarks.append(
            f"Share of units with one answer throughout: {format_cell(score.stability.same_answer)}."
        )
    return remarks
