"""A run's predictions in storage: one Parquet file, indexed by unit and repetition."""

import io
from collections.abc import Collection
from typing import Any

import pandas as pd
import pyarrow.parquet
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import QuerySet

from annotation.bulk import CHUNK_ROWS
from annotation.imports.uploads import project_folder
from annotation.models import Unit
from evaluation.models import Run

# A variable may be called "unit", so the index has names that no column can have.
_INDEX = [" unit", " repetition"]


def write_predictions(run: Run, predictions: pd.DataFrame) -> str:
    """The name of the stored file."""
    packed = io.BytesIO()
    predictions.rename_axis(_INDEX).reset_index().to_parquet(packed, compression="zstd", index=False)
    name = f"{project_folder(run.project_id)}/runs/{run.fingerprint}.parquet"
    return default_storage.save(name, ContentFile(packed.getvalue()))


def read_predictions(
    run: Run, names: Collection[str] | None = None, *, with_extras: bool = False
) -> pd.DataFrame:
    """The extras are the file's other columns, such as a confidence."""
    wanted = [name for name in run.variables if names is None or name in names]
    columns = None if with_extras else [*_INDEX, *wanted]
    with default_storage.open(run.file.name) as file:
        frame: pd.DataFrame = pyarrow.parquet.read_table(file, columns=columns).to_pandas()
    if run.repetitions == 1:
        return frame.drop(columns=_INDEX[1]).set_index(_INDEX[0]).rename_axis("unit")
    return frame.set_index(_INDEX).rename_axis(["unit", "repetition"])


def read_ids(units: QuerySet[Unit]) -> pd.Index[str]:
    return read_texts(units.order_by("pk").values_list("key"))[0]


def read_texts(values: QuerySet[Any, Any]) -> list[pd.Index[str]]:
    """The columns of a `values_list`. A million rows as Python objects would take ten times the room."""
    with connection.cursor() as cursor:
        cursor.execute(*values.query.sql_with_params())
        columns: list[list[pyarrow.Array]] = [[] for _ in cursor.description]
        while rows := cursor.fetchmany(CHUNK_ROWS):
            for chunks, cells in zip(columns, zip(*rows, strict=True), strict=True):
                chunks.append(pyarrow.array(cells, pyarrow.large_string()))
    return [
        pd.Index(pyarrow.chunked_array(chunks, pyarrow.large_string()), dtype="str") for chunks in columns
    ]
