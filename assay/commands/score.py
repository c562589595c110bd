"""`assay score`: a file of predictions against a file of gold labels."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import ValidationError

from assay.codebook import Variable, fold
from assay.codebook.matching import parse_number
from assay.codebook.spec import NO, YES
from assay.commands.shared import JsonOption, VariablesOption, format_cell, parse_variables, print_table, show
from assay.errors import InputError
from assay.figures import DEFAULT_SEED
from assay.scoring.options import Reading
from assay.scoring.results import METRIC_TITLES, RunScore, VariableScore

if TYPE_CHECKING:
    import pandas as pd

    from assay.tables.table import Table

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
    probability: Annotated[
        str, typer.Option(metavar="COL", help="Of inclusion.", rich_help_panel=DESIGN)
    ] = "",
    stratum: Annotated[str, typer.Option(metavar="COL", rich_help_panel=DESIGN)] = "",
    cluster: Annotated[str, typer.Option(metavar="COL", rich_help_panel=DESIGN)] = "",
    seed: Annotated[int, typer.Option(min=0, help="For the resampling behind the intervals.")] = DEFAULT_SEED,
    as_json: JsonOption = False,
) -> None:
    """Score a model's predictions against gold labels, with 95% intervals."""
    import pandas as pd

    from assay.scoring.match import match_run
    from assay.scoring.score import score_run
    from assay.tables import GoldLayout, PredictionsLayout, VariableHint
    from assay.tables.labels import read_gold, read_predictions
    from assay.tables.opening import open_table

    levels, reading = parse_variables(variable), _reading(mapping or [], cuts, threshold)
    if len(levels) > 1 and (categories or reading != Reading()):
        raise InputError("--categories, --map, --cuts and --threshold are for one --variable at a time.")
    codes = categories.split(",") if categories else []
    hints = [VariableHint.parse(f"{name}:{level}", codes) for name, level in levels.items()]
    gold_table = open_table(gold)
    labels = read_gold(gold_table, GoldLayout(unit=[unit], text=""), hints)
    answers = read_predictions(
        open_table(predictions), PredictionsLayout(unit=[unit], repetition=repetition), hints
    )
    run = match_run(
        labels.frame,
        pd.concat(answers.repetitions).swaplevel(),
        [_binary_if_yes_or_no(each) for each in labels.variables],
        design=_design(gold_table, unit, probability=probability, stratum=stratum, cluster=cluster),
        readings={hint.name: reading for hint in hints},
    )
    for pairs in run.variables.values():
        if pairs.problem:
            advice = " Use --map RAW=CODE, or --cuts for numbers." if pairs.needs_mapping else ""
            raise InputError(pairs.problem + advice)
    result = score_run(run, seed=seed)
    as_typed = {name: result.variables[hint.name] for name, hint in zip(levels, hints, strict=True)}
    for note in (*labels.notes, *answers.notes):
        typer.echo(f"Note: {note}", err=True)
    show(result.model_copy(update={"variables": as_typed}), as_json=as_json, readable=lambda: _print(result))


def _reading(mapping: list[str], cuts: str, threshold: float | None) -> Reading:
    if wrong := [pair for pair in mapping if "=" not in pair]:
        raise InputError(f"--map takes RAW=CODE, and “{wrong[0]}” has no equals sign.")
    try:
        return Reading(
            mapping=dict(pair.rsplit("=", 1) for pair in mapping),
            cuts=[parse_number(cut) for cut in cuts.split(",")] if cuts else [],
            threshold=threshold,
        )
    except ValidationError as error:
        first = error.errors()[0]
        option = f"--{first['loc'][0]}: " if first["loc"] else ""
        raise InputError(option + first["msg"].removeprefix("Value error, ")) from None


def _binary_if_yes_or_no(variable: Variable) -> Variable:
    codes = {fold(code) for code in variable.codes}
    is_binary = variable.type == "nominal" and len(codes) == 2 and codes & set(YES) and codes & set(NO)
    return variable.model_copy(update={"type": "binary"}) if is_binary else variable


def _design(table: "Table", unit: str, **columns: str) -> "pd.DataFrame | None":
    from assay.scoring.reading import read_numbers
    from assay.tables import AnswerColumn, PredictionsLayout
    from assay.tables.labels import read_predictions

    answers = [AnswerColumn(column=column, variable=role) for role, column in columns.items() if column]
    if not answers:
        return None
    frame: pd.DataFrame = read_predictions(
        table, PredictionsLayout(unit=[unit], repetition="", answers=answers)
    ).frame
    if "probability" in frame:
        frame["probability"] = read_numbers(frame["probability"], "An inclusion probability").numbers
    return frame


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
    remarks = []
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
        remarks.append(
            f"They could put accuracy from {effect.accuracy.worst:.3f} to {effect.accuracy.best:.3f}."
        )
    if score.stability:
        remarks.append(
            f"Share of units with one answer throughout: {format_cell(score.stability.same_answer)}."
        )
    return remarks
