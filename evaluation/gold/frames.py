"""A gold set as the frames that the library takes. Units are in the order in which they were imported."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pydantic_core import from_json

from annotation.bulk import fetch_rows
from annotation.packing import NAMES, answer_cells, answer_column, answer_columns, codings_index, pack, unpack
from evaluation.gold.options import Part
from evaluation.models import Analysis, GoldSet

# Raise it when the packed columns change. No variable's name starts with a space, as the other columns' do.
FORMAT = 1
_HOW = " how "
_DESIGN = {" probability": pa.float64(), " stratum": pa.string(), " cluster": pa.string()}


def read_labels(gold_set: GoldSet, part: Part = "all", names: Collection[str] | None = None) -> pd.DataFrame:
    """None is undecided or not coded; CANNOT_CODE is uncodable; NOT_APPLICABLE is filtered out."""
    wanted = [each.name for each in gold_set.variables if names is None or each.name in names]
    return _by_unit(_table(gold_set, part, _outcomes, wanted), wanted)


def read_outcomes(gold_set: GoldSet, part: Part = "all") -> tuple[pd.DataFrame, pd.DataFrame]:
    """The labels, and how each was decided."""
    names = [variable.name for variable in gold_set.variables]
    table = _table(gold_set, part, _outcomes, [*names, *(_HOW + name for name in names)])
    return _by_unit(table, names), _by_unit(table, names, prefix=_HOW)


def read_votes(
    gold_set: GoldSet, part: Part = "all", *, tie_breaks: bool = True, only: str | None = None
) -> pd.DataFrame:
    """The codings frame behind the labels. It is empty for an imported gold set."""
    names = [only] if only else [variable.name for variable in gold_set.variables]
    table = _table(gold_set, part, _votes, [" coder", " breaks_tie", *names])
    if not tie_breaks:
        table = table.filter(~table[" breaks_tie"].to_numpy())
    index = codings_index(table[" unit"], table[" coder"])
    return pd.DataFrame({name: answer_cells(table[name]) for name in names}, index, dtype=object)


def read_gold_design(gold_set: GoldSet, part: Part = "all") -> pd.DataFrame:
    """Each unit's `probability` (NaN throughout if it is not known), `stratum`, `cluster` and `is_test`."""
    design: pd.DataFrame = _table(gold_set, part, _outcomes, list(_DESIGN)).to_pandas()
    return design.rename(columns=str.strip).set_index("unit")


def pack_labels(gold_set: GoldSet) -> None:
    """So that the first score on a newly frozen gold set need not."""
    _table(gold_set, "all", _outcomes, [])


def cells_of(frame: pd.DataFrame) -> NDArray[Any]:
    """Plain Python values, with None for every kind of gap."""
    return np.where(frame.isna().to_numpy(), np.array(None), frame.to_numpy(dtype=object))


def _by_unit(table: pa.Table, names: list[str], prefix: str = "") -> pd.DataFrame:
    cells = {name: answer_cells(table[prefix + name], None) for name in names}
    return pd.DataFrame(cells, pd.Index(table[" unit"], dtype="str", name="unit"), dtype=object)


def _table(
    gold_set: GoldSet, part: Part, read: Callable[[GoldSet], pa.Table], columns: list[str]
) -> pa.Table:
    """A frozen gold set never changes, and every analysis starts from it, so its first reader packs it."""
    key = f"{Analysis.packed_prefix(gold_set)}{FORMAT}{read.__name__}-{gold_set.content_hash:.16}"
    columns = [" unit", *columns, " is_test"]
    if stored := Analysis.objects.filter(key=key).first():
        table = unpack(stored.figures, columns)
    else:
        table = read(gold_set)
        if gold_set.is_frozen:
            content = {"project_id": gold_set.project_id, "figures": pack(table)}
            Analysis.objects.get_or_create(key=key, defaults=content)
    table = table.select(columns)
    return table if part == "all" else table.filter(table[" is_test"].to_numpy() == (part == "test"))


def _outcomes(gold_set: GoldSet) -> pa.Table:
    keys, is_test, *design, texts = _columns(gold_set, *map(str.strip, _DESIGN), "outcome_data")
    columns = {" unit": pa.array(keys, pa.string()), " is_test": np.array(is_test, bool)}
    columns |= {name: pa.array(cells, _DESIGN[name]) for name, cells in zip(_DESIGN, design, strict=True)}
    outcomes = from_json(f"[{','.join(texts)}]")
    for name in (variable.name for variable in gold_set.variables):
        for side, prefix in enumerate(("", _HOW)):
            cells = pd.Series([unit[name][side] for unit in outcomes], dtype=object)
            columns[prefix + name] = answer_column(cells)
    return pa.table(columns)


def _votes(gold_set: GoldSet) -> pa.Table:
    keys, is_test, *texts = _columns(gold_set, "votes", "tie_breakers")
    votes, tie_breakers = (from_json(f"[{','.join(column)}]") for column in texts)
    unit = np.repeat(np.arange(len(keys), dtype=np.int32), list(map(len, votes)))
    breaks_tie = [coder in asked for cast, asked in zip(votes, tie_breakers, strict=True) for coder in cast]
    columns = {
        " unit": pa.DictionaryArray.from_arrays(unit, pa.array(keys, pa.string())),
        " coder": pa.array([coder for cast in votes for coder in cast], NAMES),
        " is_test": np.array(is_test, bool)[unit],
        " breaks_tie": np.array(breaks_tie, bool),
    }
    answers = [given for cast in votes for given in cast.values()]
    return pa.table(columns | answer_columns(answers, [variable.name for variable in gold_set.variables]))


def _columns(gold_set: GoldSet, *fields: str) -> list[tuple[Any, ...]]:
    rows = fetch_rows(gold_set.units.order_by("unit_id").values_list("unit__key", "is_test", *fields))
    return list(zip(*rows, strict=True)) or [()] * (len(fields) + 2)
