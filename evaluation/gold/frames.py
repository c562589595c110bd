"""A gold set as the frames that the library takes. Units are in the order in which they were imported."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from django.db.models import Func
from numpy.typing import NDArray
from pydantic_core import from_json

from annotation.bulk import fetch_rows, json_member
from evaluation.models import GoldSet

Part = Literal["all", "development", "test"]


def read_labels(gold_set: GoldSet, part: Part = "all", names: Sequence[str] | None = None) -> pd.DataFrame:
    """None is undecided or not coded; CANNOT_CODE is uncodable; NOT_APPLICABLE is filtered out."""
    if names is None:
        return read_outcomes(gold_set, part)[0]
    rows = _rows(gold_set, part, *(json_member("outcome_data", name) for name in names))
    labels = {
        name: [label for label, *_ in from_json(f"[{','.join(row[at] for row in rows)}]")]
        for at, name in enumerate(names, start=1)
    }
    return pd.DataFrame(labels, pd.Index([row[0] for row in rows], name="unit"), dtype=object)


def read_outcomes(gold_set: GoldSet, part: Part = "all") -> tuple[pd.DataFrame, pd.DataFrame]:
    """The labels, and how each was decided."""
    rows = _rows(gold_set, part, "outcome_data")
    index = pd.Index([key for key, _ in rows], name="unit")
    outcomes = from_json(f"[{','.join(text for _, text in rows)}]")
    names = [variable.name for variable in gold_set.variables]
    labels, how = (
        pd.DataFrame({name: [unit[name][side] for unit in outcomes] for name in names}, index, dtype=object)
        for side in (0, 1)
    )
    return labels, how


def read_votes(
    gold_set: GoldSet, part: Part = "all", *, tie_breaks: bool = True, only: str | None = None
) -> pd.DataFrame:
    """The codings frame behind the labels. It is empty for an imported gold set."""
    names = [only] if only else [variable.name for variable in gold_set.variables]
    keys, answers = [], []
    for key, votes, tie_breakers in _rows(gold_set, part, "votes", "tie_breakers"):
        unwanted = () if tie_breaks else from_json(tie_breakers)
        for coder, given in from_json(votes).items():
            if coder not in unwanted:
                keys.append((key, coder))
                answers.append([given.get(name, np.nan) for name in names])
    index = pd.MultiIndex.from_tuples(keys, names=["unit", "coder"])
    return pd.DataFrame(answers, index, names, dtype=object)


def read_gold_design(gold_set: GoldSet, part: Part = "all") -> pd.DataFrame:
    """Each unit's `probability` (NaN throughout if it is not known), `stratum`, `cluster` and `is_test`."""
    fields = ["probability", "stratum", "cluster", "is_test"]
    design = pd.DataFrame(_rows(gold_set, part, *fields), columns=["unit", *fields])
    return design.astype({"probability": float, "is_test": bool}).set_index("unit")


def cells_of(frame: pd.DataFrame) -> NDArray[Any]:
    """Plain Python values, with None for every kind of gap."""
    return np.where(frame.isna().to_numpy(), np.array(None), frame.to_numpy(dtype=object))


def _rows(gold_set: GoldSet, part: Part, *fields: str | Func) -> list[tuple[Any, ...]]:
    units = gold_set.units.all() if part == "all" else gold_set.units.filter(is_test=part == "test")
    return fetch_rows(units.order_by("unit_id").values_list("unit__key", *fields))
