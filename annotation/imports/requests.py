"""What users ask of an import: to store it, correct its options, and start, discard or undo it."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.access import Can, blind_rounds, require
from annotation.imports.kinds import importer_for, importers
from annotation.imports.leftovers import clear_leftovers
from annotation.imports.undoing import check_undoable
from annotation.imports.uploads import Upload
from annotation.locks import lock_project, project_turn
from annotation.models import Import, Member, Project
from annotation.tasks.imports import import_file, remove_import
from assay.errors import InputError
from assay.tables import ReadOptions
from assay.validation import validate
from assay_jobs.models import Job
from assay_jobs.queue import enqueue

# How long a file that was not imported waits for corrections.
KEPT_FOR = timedelta(days=7)

# Options that decide which columns there are and what they mean, and the choices that rest on them.
_DECIDE_COLUMNS = {"format", "encoding", "separator", "quoted", "sheet", "first_row", "header", "shape"}
_NAME_COLUMNS = {"unit", "text", "metadata", "coder", "round", "answers", "variables", "ignore", "where"}


def visible_imports(member: Member) -> QuerySet[Import]:
    """Newest first. Those that hold answers are left out while the member codes blind."""
    is_blind = blind_rounds(member).exists()
    kinds = [
        name
        for name, importer in importers().items()
        if importer.can.allows(member) and not (is_blind and importer.can is Can.SEE_ANSWERS)
    ]
    return member.project.imports.filter(kind__in=kinds).select_related("job", "created_by").order_by("-pk")


def find_import(member: Member, import_id: int) -> Import:
    imports = member.project.imports.filter(kind__in=importers())
    source = get_object_or_404(imports.select_related("job", "created_by"), pk=import_id)
    require(member, importer_for(source.kind).can)
    return source


def create_import(*, member: Member, kind: str, upload: Upload, options: ReadOptions) -> Import:
    _discard_abandoned(member.project)
    return Import.objects.create(
        project=member.project,
        kind=kind,
        file=upload.model_dump(),
        options=_chosen(options),
        created_by=member.user,
    )


@transaction.atomic
def import_now(*, member: Member, kind: str, upload: Upload, options: ReadOptions) -> Import:
    """Store and start an import, with no preview."""
    source = create_import(member=member, kind=kind, upload=upload, options=options)
    return start_import(member=member, source=source)


@transaction.atomic
def change_options(*, source: Import, changes: Mapping[str, Any]) -> Import:
    """None gives an option back to the guess. So does a new way to read the file, for the columns."""
    source = _editable(source)
    stale = _NAME_COLUMNS if changes.keys() & _DECIDE_COLUMNS else set()
    merged = {name: value for name, value in source.options.items() if name not in stale} | dict(changes)
    given = {name: value for name, value in merged.items() if value is not None}
    source.options = _chosen(validate(importer_for(source.kind).options, given))
    source.job = None
    source.save(update_fields=["options", "job"])
    return source


@transaction.atomic
def start_import(*, member: Member, source: Import) -> Import:
    """Queue the import. If the same file was sent with the same options before, that import is returned."""
    source = _locked(source)
    if not source.is_editable:
        return source
    if earlier := _same_request(source):
        discard_import(source=source)
        return earlier
    source.job = _enqueue(member, source)
    source.save(update_fields=["job"])
    return source


@transaction.atomic
def discard_import(*, source: Import) -> None:
    source = _editable(source)
    clear_leftovers(source)
    transaction.on_commit(source.upload.delete)
    source.delete()


def request_undoing(*, member: Member, source: Import) -> Job:
    check_undoable(source)
    return enqueue(
        remove_import.given(import_id=source.pk, member_id=member.pk),
        title="Undo an import",
        project_id=source.project_id,
        user=member.user,
        exclusive=project_turn(source.project_id),
    )


def _discard_abandoned(project: Project) -> None:
    old = project.imports.filter(complete=False, created_at__lt=timezone.now() - KEPT_FOR)
    for source in old.exclude(kind=Import.OPENING).select_related("job"):
        if source.is_editable:
            discard_import(source=source)


def _enqueue(member: Member, source: Import) -> Job:
    return enqueue(
        import_file.given(import_id=source.pk, member_id=member.pk),
        title=f"Import {importer_for(source.kind).noun}",
        project_id=source.project_id,
        user=member.user,
        exclusive=project_turn(source.project_id),
    )


def _same_request(source: Import) -> Import | None:
    importer = importer_for(source.kind)
    can_repeat = importer.can_repeat(validate(importer.options, source.options))
    alike = source.project.imports.filter(kind=source.kind, file__fingerprint=source.upload.fingerprint)
    for other in alike.exclude(job=None).select_related("job"):
        if other.options == source.options and not other.is_editable and not (other.complete and can_repeat):
            return other
    return None


def _locked(source: Import) -> Import:
    lock_project(source.project_id)
    return Import.objects.select_related("job").get(pk=source.pk)


def _editable(source: Import) -> Import:
    source = _locked(source)
    if not source.is_editable:
        raise InputError("This import is complete." if source.complete else "This import has started.")
    return source


def _chosen(options: ReadOptions) -> dict[str, Any]:
    return options.model_dump(mode="json", exclude_unset=True, exclude_none=True)
