from annotation.imports.kinds import Report
from annotation.imports.running import run_import
from annotation.models import Import, Member
from assay_jobs.registry import task


@task()
def import_file(*, import_id: int, member_id: int) -> Report:
    member = Member.objects.select_related("project").get(pk=member_id)
    return run_import(member=member, source=Import.objects.get(pk=import_id))
