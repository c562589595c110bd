from annotation.imports.kinds import Report
from annotation.imports.running import run_import
from annotation.imports.undoing import undo_import
from annotation.models import Import, Member
from assay_jobs.registry import task
from assay_jobs.running import current_job


@task()
def import_file(*, import_id: int, member_id: int) -> Report:
    member = Member.objects.select_related("project").get(pk=member_id)
    return run_import(member=member, source=Import.objects.get(pk=import_id))


@task()
def remove_import(*, import_id: int, member_id: int) -> None:
    if source := Import.objects.filter(pk=import_id).first():
        undo_import(member=Member.objects.get(pk=member_id), source=source, job=current_job())
