"""Undoing a complete import, as long as nothing rests on what it made."""

from collections.abc import Iterator

from django.apps import apps
from django.db import transaction
from django.db.models import Min, Model

from annotation.imports.kinds import importer_for
from annotation.imports.leftovers import clear_leftovers
from annotation.locks import lock_project
from annotation.log import record
from annotation.models import Import, Imported, Member
from assay.errors import InputError
from assay_jobs.models import UNFINISHED, Job

# Tables whose rows go with an imported row, and the way to its import. Any other reference is an obstacle.
_PARTS = {
    "assignment": "round__source",
    "roundcoder": "round__source",
    "storedfigures": "round__source",
    "sampleunit": "sample__source",
    "samplebalance": "sample__source",
    "goldunit": "gold_set__source",
}
_NOUNS = {
    "assignment": "round",
    "roundcoder": "round",
    "sampleunit": "sample",
    "goldunit": "gold set",
    "goldround": "gold set",
    "link": "invitation",
}


def obstacle(source: Import) -> str | None:
    """Why the import cannot be undone."""
    return next(_obstacles(source), None)


def check_undoable(source: Import) -> None:
    if cause := obstacle(source):
        raise InputError(f"This import cannot be undone. {cause}")


def undo_import(*, member: Member, source: Import, job: Job) -> None:
    """Its rows vanish at once, and are then deleted in chunks as a failed import's are."""
    with transaction.atomic():
        lock_project(source.project_id)
        if source.complete:
            check_undoable(source)
            running = Job.objects.filter(project_id=source.project_id, status__in=UNFINISHED)
            if other := running.exclude(exclusive=job.exclusive).exclude(created_by=None).first():
                raise InputError(f"Wait until “{other.title}” has finished, since it may use this import.")
            noun = importer_for(source.kind).noun
            record(member, "import_undone", f"Undid the import of {noun} from {source.upload.name}.")
            # Without a kind it is in no list, and the same file can be sent again.
            source.complete, source.kind = False, ""
            source.save(update_fields=["complete", "kind"])
    clear_leftovers(source)
    source.delete()


def _turn(source: Import) -> tuple[int, int]:
    return (source.report or {}).get("turn", 0), source.pk


def _obstacles(source: Import) -> Iterator[str]:
    project = source.project
    if not source.complete:
        yield "It is not complete."
    if (source.report or {}).get("changed_units"):
        yield "It changed the texts or metadata of units that were there before."
    # A later one leaves no trace on the units and codings that it found here already.
    for later in project.imports.filter(complete=True).exclude(pk=source.pk):
        if _turn(later) > _turn(source):
            yield f"Undo the later import of {later.upload.name} first."
    first_unit = project.units.filter(source=source).aggregate(first=Min("pk"))["first"]
    drafted = project.codebook_versions.filter(source=source).first()
    if first_unit and project.samples.filter(frame_last_unit__gte=first_unit).exclude(source=source).exists():
        yield "A sample was drawn from a corpus that holds its units."
    if drafted and project.codebook_versions.filter(number__gt=drafted.number).exists():
        yield "A later codebook version follows the one that it drafted."
    if (first_unit or drafted) and project.runs.filter(uploaded_at__gte=source.created_at).exists():
        yield "Predictions were uploaded for its units or its codebook."
    if project.members.filter(source=source, user__isnull=False).exists():
        yield "Someone has taken the place of one of its coders."
    for model in _referring_to(source):
        name = str(model._meta.model_name)
        yield f"The project has a later {_NOUNS.get(name, model._meta.verbose_name)} that rests on it."


def _referring_to(source: Import) -> Iterator[type[Model]]:
    """Tables that hold a row from outside the import which refers to one of its rows."""
    for model in apps.get_models():
        own = "source" if issubclass(model, Imported) else _PARTS.get(str(model._meta.model_name))
        for field in model._meta.concrete_fields:
            if isinstance(target := field.related_model, type) and issubclass(target, Imported):
                rows = model._base_manager.filter(**{f"{field.name}__source": source})
                if (rows.exclude(**{own: source}) if own else rows).exists():
                    yield model
