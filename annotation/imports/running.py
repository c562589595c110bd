"""Running an import so that it appears whole or not at all."""

from django.db import connection, transaction

from annotation.bulk import delete_in_chunks
from annotation.imports.kinds import Report, importer_for
from annotation.imports.leftovers import clear_leftovers
from annotation.log import record
from annotation.models import Import, Member, UnitChange
from assay.validation import validate
from assay_jobs.running import JobCancelledError, holds_job


def run_import(*, member: Member, source: Import) -> Report:
    """Called in a job, of which a project runs one at a time. A second attempt starts afresh."""
    _settle_earlier_attempts(source.project_id)
    if not source.complete:
        try:
            _write(member, source)
        except Exception:
            # The commit may have gone through although its answer was lost.
            source.refresh_from_db(fields=["complete"])
            if not source.complete and holds_job():
                clear_leftovers(source)
            raise
        delete_in_chunks(source.unit_changes.all())
    source.upload.delete()
    return Report.model_validate(source.report)


def _write(member: Member, source: Import) -> None:
    importer = importer_for(source.kind)
    options = validate(importer.options, source.options)
    report = importer.run(member, source.upload.open_table(options), options, source)
    facts = {
        "changed_units": source.unit_changes.exclude(unit__source=source).count(),
        "turn": member.project.imports.filter(complete=True).count() + 1,
    }
    with transaction.atomic():
        if not holds_job():
            raise JobCancelledError
        _apply_unit_changes(source)
        source.report, source.complete = report.model_dump(mode="json") | facts, True
        source.save(update_fields=["report", "complete", "metadata_columns"])
        record(member, "imported", f"Imported {importer.noun} from {source.upload.name}.")
        importer.finish(member, source)


def _settle_earlier_attempts(project_id: int) -> None:
    """A killed worker leaves hidden rows, or changes that were applied and not yet deleted."""
    for broken in Import.objects.filter(project_id=project_id, complete=False).exclude(kind=Import.OPENING):
        clear_leftovers(broken)
    delete_in_chunks(UnitChange.objects.filter(source__project_id=project_id))


def _apply_unit_changes(source: Import) -> None:
    """All at once, though SQLite's other writers wait: in chunks, a score by group could see half of them."""
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE annotation_unit AS u "
            "SET text = COALESCE(c.text, u.text), metadata = COALESCE(c.metadata, u.metadata) "
            "FROM annotation_unitchange AS c WHERE c.unit_id = u.id AND c.source_id = %s",
            [source.pk],
        )
