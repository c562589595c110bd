"""Writing a project as it is at one moment, while its coders keep saving."""

from array import array
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone
from pydantic_core import to_json

from annotation.imports.uploads import check_size
from assay.errors import InputError
from assay.tables.limits import check_unpacked
from assay_jobs.models import UNFINISHED
from assay_jobs.running import report_progress
from evaluation.archive import layout
from evaluation.archive.layout import Column, Listing, Manifest, Model, Row
from evaluation.models import GoldSet, Score
from evaluation.scores.view import open_parts

_BATCH_ROWS = 200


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
            model: array("q", (pk for (pk,) in self._read(model, "pk"))) for model in layout.archived_models()
        }
        self.total, self.written = sum(map(len, self.keys.values())), 0
        self.files: dict[str, str] = {}
        self.open_parts = {}
        for pk, name, share, revealed_at, job in self._read(
            GoldSet, "pk", "name", "test_share", "revealed_at", "job__status"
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

    def _read(self, model: Model, *columns: str) -> Iterator[Any]:
        query = layout.rows_of(model, self.project_id).order_by("pk").values_list(*columns).query
        yield from query.get_compiler(connection=self.snapshot).results_iter(chunked_fetch=True)

    def _write_table(self, model: Model) -> Listing:
        names = [column.attname for column in layout.columns_of(model)]
        lines = self._lines(model, names)
        with self.archive.open(layout.table_entry(model), "w", force_zip64=True) as entry:
            while batch := list(islice(lines, _BATCH_ROWS)):
                entry.write(b"\n".join(batch) + b"\n")
                self.written += len(batch)
                report_progress(self.written / self.total, f"Writing {model._meta.verbose_name_plural}")
        return Listing(columns=names, rows=len(self.keys[model]))

    def _lines(self, model: Model, names: list[str]) -> Iterator[bytes]:
        columns = layout.columns_of(model)
        encoders = {column.attname: encode for column in columns if (encode := self._encoder(model, column))}
        files = [column.attname for column in columns if isinstance(column, models.FileField)]
        for number, values in enumerate(self._read(model, *names), 1):
            row = dict(zip(names, values, strict=True))
            if model is Score:
                self._keep_seal(row)
            for name, encode in encoders.items():
                if row[name] is not None:
                    row[name] = encode(row[name])
            for name in files:
                if row[name]:
                    self.files[layout.file_entry(model, name, number)] = row[name]
                row[name] = bool(row[name])
            layout.translate_json_keys(model, row, self._number)
            yield to_json(list(row.values()))

    def _encoder(self, model: Model, column: "Column[Any, Any]") -> Callable[[Any], Any] | None:
        if target := layout.target_of(column):
            return lambda pk: self._number(target, pk)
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

    def _keep_seal(self, score: Row) -> None:
        """Anyone can unzip an archive, so sealed figures stay out. Restoring computes them again."""
        parts = self.open_parts[score["gold_set_id"]]
        score["figure_data"] = {part: score["figure_data"][part] for part in parts}
