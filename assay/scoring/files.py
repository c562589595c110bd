"""A table of predictions against a table of gold labels."""

from collections.abc import Mapping, Sequence

import pandas as pd

from assay.codebook import Codebook, Variable, fold
from assay.codebook.spec import NO, YES
from assay.errors import InputError
from assay.scoring.match import match_run
from assay.scoring.options import Reading
from assay.scoring.reading import read_numbers
from assay.scoring.results import RunScore
from assay.scoring.score import score_run
from assay.tables import AnswerColumn, GoldLayout, PredictionsLayout, VariableHint
from assay.tables.labels import read_gold, read_predictions
from assay.tables.table import Table
from assay.validation import validate


def score_tables(
    gold: Table,
    predictions: Table,
    wanted: Codebook | Sequence[VariableHint],
    *,
    unit: str,
    repetition: str | None,
    readings: Mapping[str, Reading],
    design: Mapping[str, str],
    seed: int,
    mapping_advice: str,
    where: Mapping[str, str] | None = None,
) -> tuple[RunScore, list[str]]:
    """The score, and notes on how the tables were read. `design` names columns of the gold by their role."""
    labels = read_gold(gold, GoldLayout(unit=[unit], text=""), wanted)
    layout = validate(PredictionsLayout, {"unit": [unit], "repetition": repetition, "where": where or {}})
    # Columns of probabilities are known by the categories, which the gold file may have supplied.
    answers = read_predictions(
        predictions, layout, wanted if isinstance(wanted, Codebook) else labels.variables
    )
    variables = [variable for variable in labels.variables if variable.is_scored]
    run = match_run(
        labels.frame,
        pd.concat(answers.repetitions).swaplevel(),
        variables if isinstance(wanted, Codebook) else list(map(_binary_if_yes_or_no, variables)),
        design=_design(gold, unit, design),
        readings=readings,
    )
    for pairs in run.variables.values():
        if pairs.problem:
            raise InputError(f"{pairs.problem} {mapping_advice}" if pairs.needs_mapping else pairs.problem)
    return score_run(run, seed=seed), [*labels.notes, *answers.notes]


def _binary_if_yes_or_no(variable: Variable) -> Variable:
    codes = {fold(code) for code in variable.codes}
    is_binary = variable.type == "nominal" and len(codes) == 2 and codes & set(YES) and codes & set(NO)
    return variable.model_copy(update={"type": "binary"}) if is_binary else variable


def _design(table: Table, unit: str, columns: Mapping[str, str]) -> pd.DataFrame | None:
    answers = [AnswerColumn(column=column, variable=role) for role, column in columns.items() if column]
    if not answers:
        return None
    frame: pd.DataFrame = read_predictions(
        table, PredictionsLayout(unit=[unit], repetition="", answers=answers)
    ).frame
    if "probability" in frame:
        frame["probability"] = read_numbers(frame["probability"], "An inclusion probability").numbers
    return frame
