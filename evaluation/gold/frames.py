"""A gold set as the frames that the library takes. Units are in the order in which they were imported."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic_core import from_json

from annotation.bulk import fetch_rows
from evaluation.models import GoldSet

Part = Literal["all", "development", "test"]


def read_labels(gold_set: GoldSet, part: Part = "all") -> pd.DataFrame:
    """None is undecided or not coded; CANNOT_CODE is uncodable; NOT_APPLICABLE is filtered out."""
    return _frames(gold_set, part).labels.copy(deep=False)


def read_outcomes(gold_set: GoldSet, part: Part = "all") -> tuple[pd.DataFrame, pd.DataFrame]:
    """The labels, and how each was decided."""
    frames = _frames(gold_set, part)
    return frames.labels.copy(deep=False), frames.how.copy(deep=False)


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
    return _frames(gold_set, part).design.copy(deep=False)


def cells_of(frame: pd.DataFrame) -> NDArray[Any]:
    """Plain Python values, with None for every kind of gap."""
    return np.where(frame.isna().to_numpy(), np.array(None), frame.to_numpy(dtype=object))


class _Frames(NamedTuple):
    labels: pd.DataFrame
    how: pd.DataFrame
    design: pd.DataFrame


def _frames(gold_set: GoldSet, part: Part) -> _Frames:
    """A frozen gold set never changes, and every analysis starts from it, so a process keeps the last two."""
    read = _read_frames if gold_set.frozen_at else _read_frames.__wrapped__
    return read(gold_set, gold_set.frozen_at, part)


@lru_cache(maxsize=2)
def _read_frames(gold_set: GoldSet, frozen_at: object, part: Part) -> _Frames:
    """SQLite may reuse an id, so the time is part of the key."""
    fields = ["probability", "stratum", "cluster", "is_test"]
    rows = _rows(gold_set, part, *fields, "outcome_data")
    design = pd.DataFrame([row[:-1] for row in rows], columns=["unit", *fields])
    design = design.astype({"probability": float, "is_test": bool}).set_index("unit")
    outcomes = from_json(f"[{','.join(row[-1] for row in rows)}]")
    names = [variable.name for variable in gold_set.variables]
    labels, how = (
        pd.DataFrame(
            {name: [unit[name][side] for unit in outcomes] for name in names}, design.index, dtype=object
        )
        for side in (0, 1)
    )
    return _Frames(labels, how, design)


def _rows(gold_set: GoldSet, part: Part, *fields: str) -> list[tuple[Any, ...]]:
    units = gold_set.units.all() if part == "all" else gold_set.units.filter(is_test=part == "test")
    return fetch_rows(units.order_by("unit_id").values_list("unit__key", *fields))
