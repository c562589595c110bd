"""Restoring an archive in chunks. Nobody sees the project until the last step gives it an owner."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, DataError, IntegrityError, connections, models, transaction
from pydantic_core import to_json

from annotation.accounts.joining import free_name
from annotation.bulk import CHUNK_ROWS, insert_rows
from annotation.imports.pacing import give_way
from annotation.imports.uploads import project_folder
from annotation.log import record
from annotation.models import Import, Member, Project, Role
from assay_jobs.running import report_progress
from evaluation.archive import layout
from evaluation.archive.keys import reserve_keys
from evaluation.archive.layout import Column, Model, Row
from evaluation.archive.reading import Archive, damaged
from evaluation.archive.soundness import check_project, refusing, with_sealed_parts
from evaluation.models import Score

_CHUNK_BYTES = 8 * 2**20


def restore(archive: Archive, *, project_id: int, user: User, name: str | None) -> None:
    """The caller erases the project if this fails."""
    _Restorer(archive, project_id).insert()
    report_progress(0.95, "Checking the study")
    project = Project.objects.get(pk=project_id)
    check_project(project)
    with transaction.atomic():
        if name:
            project.name = name
            project.save(update_fields=["name"])
        owner = Member.objects.create(
            project=project, user=user, name=free_name(project_id, user), role=Role.OWNER
        )
        made = f"{archive.manifest.made_at:%Y-%m-%d %H:%M %Z}"
        record(owner, "project_restored", f"Restored all of the above from an archive dated {made}.")


class _Restorer:
    def __init__(self, archive: Archive, project_id: int) -> None:
        self.archive, self.project_id = archive, project_id
        self.keys: dict[Model, Sequence[int]] = {
            model: array("q", [project_id]) if model is Project else reserve_keys(model, archive.count(model))
            for model in layout.archived_models()
        }
        self.total, self.inserted = sum(map(len, self.keys.values())), 0
        self.last: list[tuple[Model, int, datetime]] = []

    def insert(self) -> None:
        for model in self.archive.tables:
            names = self.archive.tables[model].columns
            for chunk in self._chunks(model):
                try:
                    insert_rows(model, ["id", *names], chunk)
                except (IntegrityError, DataError):
                    plural = model._meta.verbose_name_plural
                    raise damaged(f"its {plural} repeat or contradict each other") from None
                self.inserted += len(chunk)
                report_progress(
                    0.9 * self.inserted / self.total, f"Restoring {model._meta.verbose_name_plural}"
                )
                if len(chunk) == CHUNK_ROWS:
                    give_way()
        for model, pk, moment in self.last:
            try:
                model._base_manager.filter(pk=pk).update(**{layout.SET_LAST[model]: moment})
            except IntegrityError:
                raise damaged(f"a {model._meta.verbose_name} is incomplete") from None

    def _chunks(self, model: Model) -> Iterator[list[tuple[Any, ...]]]:
        listed = self.archive.tables[model].columns
        columns = [column for column in layout.columns_of(model) if column.attname in listed]
        references = {c.attname: target for c in columns if (target := layout.target_of(c))}
        references |= {name: target for (owner, name), target in layout.BOUNDS.items() if owner is model}
        files = [column.attname for column in columns if isinstance(column, models.FileField)]
        encoders = {column.attname: encode for column in columns if (encode := _encoder(column))}
        chunk, chunk_bytes = [], 0
        for number, (row, size) in enumerate(self.archive.rows(model), 1):
            pk = self.keys[model][number - 1]
            for name, target in references.items():
                if row[name]:
                    if target is model and row[name] >= number:
                        raise damaged(f"a {model._meta.verbose_name} follows from itself or a later one")
                    row[name] = self.keys[target][row[name] - 1]
            for name in files:
                row[name] = self._store(layout.file_entry(model, name, number)) if row[name] else ""
            self._adapt(model, pk, row)
            for name, encode in encoders.items():
                if row[name] is not None:
                    row[name] = encode(row[name])
            chunk.append((pk, *row.values()))
            chunk_bytes += size
            if len(chunk) == CHUNK_ROWS or chunk_bytes > _CHUNK_BYTES:
                yield chunk
                chunk, chunk_bytes = [], 0
        yield chunk

    def _adapt(self, model: Model, pk: int, row: Row) -> None:
        layout.translate_json_keys(model, row, self._key)
        if (name := layout.SET_LAST.get(model)) and row.get(name):
            self.last.append((model, pk, row[name]))
            row[name] = None
        if model is Member and row["role"] == Role.OWNER:
            row["role"] = Role.RESEARCHER.value
        elif model is Import:
            if not row.get("complete") or "file" not in row:
                raise damaged("it holds an import that is not complete")
            # The upload is gone, and its old path could name another project's file here.
            row["file"]["path"] = self._new_path()
        elif model is Score:
            with refusing("a score"):
                row["figure_data"] = with_sealed_parts(Score(**row))

    def _key(self, model: Model, number: Any) -> int | None:
        keys = self.keys[model]
        return keys[number - 1] if isinstance(number, int) and 1 <= number <= len(keys) else None

    def _store(self, entry: str) -> str:
        with self.archive.open(entry) as content:
            return default_storage.save(self._new_path(), File(content))

    def _new_path(self) -> str:
        return f"{project_folder(self.project_id)}/restored/{uuid4().hex}"


def _encoder(column: "Column[Any, Any]") -> Callable[[Any], Any] | None:
    """To a value as `insert_rows` takes it."""
    if isinstance(column, models.JSONField):
        return lambda value: to_json(value).decode()
    if isinstance(column, models.UUIDField):
        # They are unique in an installation, which may hold the original too.
        return lambda _: uuid4().hex
    if isinstance(column, models.DateField):
        return partial(column.get_db_prep_value, connection=connections[DEFAULT_DB_ALIAS], prepared=True)
    return None
