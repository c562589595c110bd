"""Answers by column. Parsing a large round's JSON takes seconds, and unpacking it a hundredth of that."""

from base64 import b64decode, b64encode
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pydantic_core import from_json, to_json

from assay.reliability.frames import distinct_cells

NAMES = pa.dictionary(pa.int32(), pa.string())
_FEW_NAMES = pa.dictionary(pa.int8(), pa.string())


def answer_columns(answers: list[dict[str, object]], names: list[str]) -> dict[str, pa.Array]:
    frame = pd.DataFrame(answers, columns=names, dtype=object)
    return {name: answer_column(frame[name]) for name in names}


def answer_column(cells: pd.Series) -> pa.Array:
    """Each distinct answer is held once, as JSON, since a column can mix codes, numbers and lists."""
    places, distinct = distinct_cells(cells)
    spelt = pa.array([to_json(answer) for answer in distinct], pa.string())
    return pa.DictionaryArray.from_arrays(places.astype(np.int32), spelt, mask=places < 0)


def distinct_answers(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], list[Any]]:
    """Each row's place among the distinct answers, or -1 for a gap, and those answers."""
    whole = column.combine_chunks()
    return whole.indices.fill_null(-1).to_numpy(), from_json(f"[{','.join(whole.dictionary.to_pylist())}]")


def answer_cells(column: pa.ChunkedArray, gap: float | None = np.nan) -> NDArray[np.object_]:
    places, answers = distinct_answers(column)
    cells: NDArray[np.object_] = np.fromiter([*answers, gap], object)[places]
    return cells


def compact_cells(column: pa.ChunkedArray) -> pd.Categorical[str] | NDArray[np.object_]:
    """Codes as a categorical, which takes an eighth of the room. Numbers and lists stay as they are."""
    places, answers = distinct_answers(column)
    if all(isinstance(answer, str) for answer in answers):
        return pd.Categorical.from_codes(places, pd.Index(answers, dtype=object), validate=False)
    return answer_cells(column)


def codings_index(units: pa.ChunkedArray, coders: pa.ChunkedArray) -> pd.MultiIndex:
    """From two columns of NAMES, without a pass over their texts."""
    codes, levels = zip(_sorted_names(units), _sorted_names(coders), strict=True)
    return pd.MultiIndex(cast(Any, levels), cast(Any, codes), names=["unit", "coder"])


def _sorted_names(column: pa.ChunkedArray) -> tuple[NDArray[np.intp], pd.Index[str]]:
    whole = column.combine_chunks()
    places = whole.indices.to_numpy()
    used = np.bincount(places, minlength=len(whole.dictionary)) > 0
    ranks, names = pd.factorize(pd.Index(whole.dictionary, dtype="str").where(used), sort=True)
    return ranks[places], names


def pack(table: pa.Table) -> str:
    table = pa.table({name: _narrowed(table[name].combine_chunks()) for name in table.column_names})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    return b64encode(sink.getvalue()).decode()


def _narrowed(column: pa.Array) -> pa.Array:
    """A byte for each row unpacks in half the time."""
    return column.cast(_FEW_NAMES) if column.type == NAMES and len(column.dictionary) < 128 else column


def unpack(packed: str, names: list[str] | None = None) -> pa.Table:
    stream = b64decode(packed)
    columns = list(map(pa.ipc.open_stream(stream).schema.get_field_index, names or []))
    options = pa.ipc.IpcReadOptions(included_fields=columns, use_threads=False)
    table = pa.ipc.open_stream(stream, options=options).read_all()
    return table.cast(pa.schema(f.with_type(NAMES) if f.type == _FEW_NAMES else f for f in table.schema))
