"""Restoring an archive in chunks. Nobody sees the project until the last step gives it an owner."""

from array import array
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, partial
from secrets import token_hex
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, DataError, IntegrityError, connections, models, transaction
from pydantic_core import to_json

from annotation.accounts.joining import free_name
from annotation.bulk import insert_rows
from annotation.codings.public_ids import new_public_id
from annotation.imports.uploads import project_folder
from annotation.log import record
from annotation.models import Assignment, Import, Member, Project, Role
from assay_jobs.running import report_progress
from evaluation.archive import layout
from evaluation.archive.keys import reserve_keys
from evaluation.archive.layout import Batch, Column, Model
from evaluation.archive.reading import Archive, damaged
from evaluation.archive.soundness import check_project, refusing, with_sealed_parts
from evaluation.models import Score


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
            self._insert_table(model)
        for model, pk, moment in self.last:
            try:
                model._base_manager.filter(pk=pk).update(**{layout.SET_LAST[model]: moment})
            except IntegrityError:
                raise damaged(f"a {model._meta.verbose_name} is incomplete") from None

    def _insert_table(self, model: Model) -> None:
        plural, done = model._meta.verbose_name_plural, 0
        listed = self.archive.tables[model].columns
        columns = [column for column in layout.columns_of(model) if column.attname in listed]
        for batch in self.archive.batches(model):
            numbers = range(done + 1, done + 1 + len(next(iter(batch.values()))))
            batch["id"] = self.keys[model][done : numbers[-1]]
            for column in columns:
                batch[column.attname] = self._resolved(model, column, numbers, batch[column.attname])
            self._adapt(model, batch)
            for column in columns:
                if encode := _encoder(column):
                    batch[column.attname] = [None if x is None else encode(x) for x in batch[column.attname]]
            try:
                insert_rows(model, list(batch), zip(*batch.values(), strict=True))
            except IntegrityError, DataError:
                raise damaged(f"its {plural} repeat or contradict each other") from None
            done = numbers[-1]
            report_progress(0.9 * (self.inserted + done) / self.total, f"Restoring {plural}")
        self.inserted += done

    def _resolved(
        self, model: Model, column: Column[Any, Any], numbers: range, values: Sequence[Any]
    ) -> Sequence[Any]:
        """With new keys and stored files in place of the archive's references to them."""
        numbered = zip(numbers, values, strict=True)
        if isinstance(column, models.FileField):
            entry = partial(layout.file_entry, model, column.attname)
            return [self._store(entry(number)) if has_file else "" for number, has_file in numbered]
        if isinstance(column, models.UUIDField):
            # They are unique in an installation, which may hold the original too.
            return [None if value is None else token_hex(16) for value in values]
        target = layout.target_of(column) or layout.BOUNDS.get((model, column.attname))
        if target is None:
            return values
        if target is model and any(value and value >= number for number, value in numbered):
            raise damaged(f"a {model._meta.verbose_name} follows from itself or a later one")
        keys = self.keys[target]
        return [value and keys[value - 1] for value in values]

    def _adapt(self, model: Model, batch: Batch) -> None:
        layout.translate_json_keys(model, batch, self._key)
        if (name := layout.SET_LAST.get(model)) and name in batch:
            self.last += [(model, pk, at) for pk, at in zip(batch["id"], batch[name], strict=True) if at]
            batch[name] = [None] * len(batch[name])
        if model is Member:
            batch["role"] = [Role.RESEARCHER.value if role == Role.OWNER else role for role in batch["role"]]
        elif model is Assignment and "public_id" in batch and "coder_id" in batch:
            turns = zip(batch["public_id"], batch["round_id"], batch["coder_id"], strict=True)
            batch["public_id"] = [
                new_public_id(round_, coder) if has and coder else None for has, round_, coder in turns
            ]
        elif model is Import:
            if not all(batch.get("complete", [False])) or "file" not in batch:
                raise damaged("it holds an import that is not complete")
            # The upload is gone, and its old path could name another project's file here.
            batch["file"] = [file | {"path": self._new_path()} for file in batch["file"]]
        elif model is Score:
            rows = (dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True))
            with refusing("a score"):
                batch["figure_data"] = [with_sealed_parts(Score(**row)) for row in rows]

    def _key(self, model: Model, number: Any) -> int | None:
        keys = self.keys[model]
        return keys[number - 1] if isinstance(number, int) and 1 <= number <= len(keys) else None

    def _store(self, entry: str) -> str:
        with self.archive.open(entry) as content:
            return default_storage.save(self._new_path(), File(content))

    def _new_path(self) -> str:
        return f"{project_folder(self.project_id)}/restored/{uuid4().hex}"


def _encoder(column: Column[Any, Any]) -> Callable[[Any], Any] | None:
    """To a value as `insert_rows` takes it."""
    if isinstance(column, models.JSONField):
        return lambda value: to_json(value).decode()
    if isinstance(column, models.DateField):
        return cache(
            partial(column.get_db_prep_value, connection=connections[DEFAULT_DB_ALIAS], prepared=True)
        )
    return None
