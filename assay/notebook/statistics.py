"""The three commands, for DataFrames. Ids are in columns or in named index levels, and are read as text."""

import warnings
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from assay.codebook import Codebook, Level
from assay.errors import InputError
from assay.figures import DEFAULT_SEED
from assay.gold.decide import Gold
from assay.gold.reading import table_gold
from assay.gold.rules import Method
from assay.reliability.reading import read_rounds
from assay.reliability.results import DEFAULT_THRESHOLD, FileReliability
from assay.reliability.study import file_reliability
from assay.scoring.files import score_tables
from assay.scoring.options import Reading
from assay.scoring.results import RunScore
from assay.tables import CodingsLayout, ReadOptions, VariableHint
from assay.tables.cells import cell_text
from assay.tables.opening import table_from_frame
from assay.tables.table import Table

# One column, several that are nominal, their levels by name, or a codebook.
Variables = str | Sequence[str] | Mapping[str, Level] | Codebook
Categories = Mapping[str, Sequence[object]]


def reliability(
    codings: pd.DataFrame,
    variables: Variables,
    *,
    unit: str = "unit",
    coder: str = "coder",
    categories: Categories | None = None,
    missing: Sequence[object] = (),
    round: str = "",
    reference: str | None = None,
    probability: str | None = None,
    cluster: str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    seed: int = DEFAULT_SEED,
) -> FileReliability:
    """Agreement, from a row for each unit and coder. With a `round` column, within coders too."""
    if not 0 < threshold < 1:
        raise InputError("The threshold must be between 0 and 1, such as 0.7.")
    wanted = _wanted(variables, categories)
    layout = CodingsLayout(shape="long", unit=[unit], coder=coder, round=round, text="")
    table = _table(codings, "codings", missing)
    rounds = read_rounds([table], table.options, layout, wanted, probability=probability, cluster=cluster)
    return file_reliability(rounds, threshold=threshold, seed=seed, reference=reference)


def gold(
    codings: pd.DataFrame,
    variables: Variables,
    *,
    unit: str = "unit",
    coder: str = "coder",
    categories: Categories | None = None,
    missing: Sequence[object] = (),
    method: Method | None = None,
) -> Gold:
    """A label for each unit, from a row for each unit and coder. A tie is None, never broken."""
    table = _table(codings, "codings", missing)
    result, notes = table_gold(table, _wanted(variables, categories), unit=unit, coder=coder, method=method)
    _warn(notes)
    return result


def score(
    gold: pd.DataFrame | Gold,
    predictions: pd.DataFrame,
    variables: Variables,
    *,
    unit: str = "unit",
    categories: Categories | None = None,
    readings: Mapping[str, Reading] | None = None,
    repetition: str | None = None,
    probability: str = "",
    stratum: str = "",
    cluster: str = "",
    seed: int = DEFAULT_SEED,
) -> RunScore:
    """Predictions against gold labels. `probability`, `stratum` and `cluster` are columns of the gold."""
    result, notes = score_tables(
        _table(gold.labels.rename_axis(unit) if isinstance(gold, Gold) else gold, "gold"),
        _table(predictions, "predictions"),
        _wanted(variables, categories),
        unit=unit,
        repetition=repetition,
        readings=readings or {},
        design={"probability": probability, "stratum": stratum, "cluster": cluster},
        seed=seed,
        mapping_advice="Pass readings={name: Reading(mapping=...)}, or Reading(cuts=...) for numbers.",
    )
    _warn(notes)
    return result


def _table(frame: pd.DataFrame, what: str, missing: Sequence[object] = ()) -> Table:
    options = ReadOptions(missing=list(map(cell_text, missing)))
    return table_from_frame(frame, options, name=f"The {what} DataFrame")


def _wanted(variables: Variables, categories: Categories | None) -> Codebook | list[VariableHint]:
    categories = categories or {}
    if isinstance(variables, Codebook):
        if categories:
            raise InputError("A codebook takes the place of categories.")
        return variables
    names = [variables] if isinstance(variables, str) else list(variables)
    if not names:
        raise InputError("Name at least one variable.")
    if unknown := [name for name in categories if name not in names]:
        raise InputError(f"There are categories for “{unknown[0]}”, which is not among the variables.")
    levels = variables if isinstance(variables, Mapping) else dict.fromkeys(names, "nominal")
    return [
        VariableHint.parse(f"{name}:{levels[name]}", list(map(cell_text, categories.get(name, ()))))
        for name in names
    ]


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
