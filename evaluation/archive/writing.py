"""Writing a project as it is at one moment, while its coders keep saving."""

from array import array
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.sql.constants import MULTI
from django.utils import timezone
from pydantic_core import to_json

from annotation.batches import BATCH_ROWS, as_columns
from annotation.imports.uploads import check_size
from assay.errors import InputError
from assay.tables.limits import check_unpacked
from assay_jobs.models import UNFINISHED
from assay_jobs.running import report_progress
from evaluation.archive import layout
from evaluation.archive.layout import Batch, Column, Listing, Manifest, Model
from evaluation.models import GoldSet, Score
from evaluation.scores.view import open_parts


def write_archive(project_id: int, file: IO[bytes]) -> None:
    # On a connection of its own, the snapshot takes no lock, and progress can be written meanwhile.
    with (
        closing(connections.create_connection(DEFAULT_DB_ALIAS)) as snapshot,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        is_sqlite = snapshot.vendor == "sqlite"
        snapshot.cursor().execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        _Writer(project_id, snapshot, archive).write()
    try:
        check_size(file.tell())
        check_unpacked(sum(entry.file_size for entry in archive.infolist()), file.tell())
    except InputError as error:
        raise InputError(
            f"This archive could not be restored. {error} Ask an administrator for a backup instead, or "
            "download and delete any large word vectors first."
        ) from None


class _Writer:
    def __init__(self, project_id: int, snapshot: BaseDatabaseWrapper, archive: ZipFile) -> None:
        self.project_id, self.snapshot, self.archive = project_id, snapshot, archive
        self.keys = {
            model: array("q", (pk for (pks,) in self._read(model, "pk") for pk in pks))
            for model in layout.archived_models()
        }
        self.total, self.written = sum(map(len, self.keys.values())), 0
        self.files: dict[str, str] = {}
        self.open_parts = {}
        batches = self._read(GoldSet, "pk", "name", "test_share", "revealed_at", "job__status")
        for pk, name, share, revealed_at, job in (
            row for batch in batches for row in zip(*batch, strict=True)
        ):
            if job in UNFINISHED:
                raise InputError(f"The gold set “{name}” is being worked out. Try again when that is done.")
            self.open_parts[pk] = open_parts(GoldSet(test_share=share, revealed_at=revealed_at))

    def write(self) -> None:
        tables = {model._meta.label_lower: self._write_table(model) for model in self.keys}
        for entry, stored in self.files.items():
            self.archive.write(default_storage.path(stored), entry)
        manifest = Manifest(format=layout.FORMAT, made_at=timezone.now(), tables=tables)
        self.archive.writestr(layout.MANIFEST, manifest.model_dump_json(indent=2))

    def _read(self, model: Model, *names: str) -> Iterator[list[Sequence[Any]]]:
        """Batches of rows, as columns."""
        query = layout.rows_of(model, self.project_id).order_by("pk").values_list(*names).query
        compiler = query.get_compiler(connection=self.snapshot)
        for rows in compiler.execute_sql(MULTI, chunked_fetch=True, chunk_size=BATCH_ROWS):
            yield as_columns(rows, compiler)

    def _write_table(self, model: Model) -> Listing:
        names, done = [column.attname for column in layout.columns_of(model)], 0
        with self.archive.open(layout.table_entry(model), "w", force_zip64=True) as entry:
            for columns in self._read(model, *names):
                batch = dict(zip(names, columns, strict=True))
                self._encode(model, batch, first_number=done + 1)
                entry.write(b"\n".join(map(to_json, zip(*batch.values(), strict=True))) + b"\n")
                done += len(columns[0])
                message = f"Writing {model._meta.verbose_name_plural}"
                report_progress((self.written + done) / self.total, message)
        self.written += done
        return Listing(columns=names, rows=done)

    def _encode(self, model: Model, batch: Batch, first_number: int) -> None:
        if model is Score:
            batch["figure_data"] = list(
                map(self._unsealed, batch["gold_set_id"], batch["figure_data"], strict=True)
            )
        for column in layout.columns_of(model):
            name, values = column.attname, batch[column.attname]
            if encode := self._encoder(model, column):
                batch[name] = [None if value is None else encode(value) for value in values]
            elif isinstance(column, models.FileField):
                numbered = enumerate(values, first_number)
                self.files |= {layout.file_entry(model, name, at): path for at, path in numbered if path}
                batch[name] = list(map(bool, values))
        layout.translate_json_keys(model, batch, self._number)

    def _encoder(self, model: Model, column: Column[Any, Any]) -> Callable[[Any], Any] | None:
        if target := layout.target_of(column):
            return cache(partial(self._number, target))
        if bounded := layout.BOUNDS.get((model, column.attname)):
            return lambda pk: bisect_right(self.keys[bounded], pk)
        if isinstance(column, models.UUIDField):
            return bool
        if isinstance(column, models.BinaryField):
            return lambda packed: b64encode(packed).decode()
        return None

    def _number(self, model: Model, pk: int) -> int | None:
        """None for a row that is gone, such as a deleted round in an import's report."""
        keys = self.keys[model]
        number = bisect_right(keys, pk)
        return number if number and keys[number - 1] == pk else None

    def _unsealed(self, gold_set_id: int, figures: dict[str, str]) -> dict[str, str]:
        """Anyone can unzip an archive, so sealed figures stay out. Restoring computes them again."""
        return {part: figures[part] for part in self.open_parts[gold_set_id]}
