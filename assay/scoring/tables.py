"""A row for each unit: for the error browser, and for inference packages."""

import numpy as np
import pandas as pd

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from assay.errors import InputError
from assay.scoring.design import mean_defined
from assay.scoring.match import MatchedRun, Pairs
from assay.scoring.reading import INAPPLICABLE, INVALID, MISSING, UNCODABLE, Column, distinct_values
from assay.scoring.results import NO_ANSWER


def unit_table(run: MatchedRun, name: str) -> pd.DataFrame:
    """Each gold unit in each repetition, with the columns unit, repetition, gold, predicted, raw and outcome.

    `gold` and `predicted` are spelt as the confusion matrix's rows and columns. The outcomes right, wrong,
    missing and invalid are in the matrix; seen, undecided and cannot code are not.
    """
    pairs = run.scorable(name)
    gold, parts = pairs.gold, []
    for repetition, column, rows in zip(
        run.repetitions, pairs.predicted, run.rows_of(run.units), strict=True
    ):
        outcomes = {
            "seen": ~pairs.unseen,
            "undecided": gold.answers == MISSING,
            "cannot code": gold.answers == UNCODABLE,
            "missing": column.answers == MISSING,
            "invalid": column.answers == INVALID,
            "right": column.same_as(gold),
        }
        places, values = distinct_values(pd.Series(pairs.raw.array.take(rows, allow_fill=True)))
        columns = {
            "unit": run.units,
            "repetition": repetition,
            "gold": _spelt(pairs, gold, None),
            "predicted": _spelt(pairs, column, NO_ANSWER),
            "raw": pd.Series(values, dtype="str").array.take(places, allow_fill=True),
            "outcome": np.select(list(outcomes.values()), list(outcomes), "wrong"),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def differing_units(run: MatchedRun, other: MatchedRun, name: str) -> pd.DataFrame:
    """Where the runs' first repetitions differ: `unit_table`, plus other_predicted, _raw and _outcome."""
    if not run.units.equals(other.units):
        raise InputError("Runs can be compared only on the same gold set.")
    first, second = (unit_table(each, name).iloc[: len(run.units)] for each in (run, other))
    both = first.join(second[["predicted", "raw", "outcome"]].add_prefix("other_"))
    return both[both["predicted"] != both["other_predicted"]].reset_index(drop=True)


def inference_table(run: MatchedRun, name: str, *, probability_sample: bool = True) -> pd.DataFrame:
    """Every unit of the corpus, as packages for DSL and PPI take it.

    Columns: labelled (0 or 1), the probability of being labelled, and gold and predicted for each category
    (0 or 1, a mean over repetitions). Gold is empty for the other units, as is an unequal probability.
    Predicted is empty where the model gave no valid answer, and the probability where none is known.
    """
    pairs, units = run.scorable(name), run.population
    rows = np.full(len(units), -1)
    rows[: len(run.units)] = np.where(pairs.scored, np.arange(len(run.units)), -1)
    gold, predicted = pairs.gold.take(rows), run.predictions(name, units)
    weights = run.design.weights
    chances = np.append(weights[pairs.scored].sum() / len(units) / weights, np.nan)[rows].clip(max=1)
    if not run.design.is_weighted:
        chances[:] = pairs.scored.sum() / len(units) if probability_sample else np.nan
    columns = {"labelled": (rows >= 0).astype(int), "probability": chances}
    if pairs.variable.is_numeric:
        columns |= {"gold": gold.numbers, "predicted": mean_defined(each.numbers for each in predicted)}
    for code in pairs.variable.codes:
        columns[f"gold_{code}"] = pairs.vocabulary.indicator(gold, code)
        columns[f"predicted_{code}"] = mean_defined(
            pairs.vocabulary.indicator(each, code) for each in predicted
        )
    return pd.DataFrame(columns, index=units.rename("unit"))


def _spelt(pairs: Pairs, column: Column, no_answer: str | None) -> pd.Series:
    if pairs.variable.is_numeric:
        spelt = pd.Series(column.numbers).astype("str").str.removesuffix(".0")
    else:
        spelt = pd.Series(
            pd.array(pairs.vocabulary.spelt(), "str").take(column.answers.clip(-1), allow_fill=True)
        )
    spelt[column.answers < 0] = no_answer
    spelt[column.answers == INAPPLICABLE] = NOT_APPLICABLE
    spelt[column.answers == UNCODABLE] = CANNOT_CODE
    return spelt
