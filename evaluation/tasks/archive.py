"""Writing and restoring project archives."""

from tempfile import TemporaryFile

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage

from annotation.imports.uploads import Upload, project_folder
from annotation.jobs import result_url
from annotation.models import Member
from annotation.tasks.deletion import erase_project
from assay.figures import Figures
from assay_jobs.faults import database_is_away
from assay_jobs.registry import task
from assay_jobs.running import JobCancelledError, current_job
from evaluation.archive.reading import open_archive
from evaluation.archive.writing import write_archive


class Written(Figures):
    url: str
    size: int


class Restored(Figures):
    project: int


def archive_path(project_id: int, job_id: int) -> str:
    return f"{project_folder(project_id)}/archives/{job_id}.zip"


@task(lane="long")
def write_project_archive(*, project_id: int) -> Written:
    """A project keeps its newest archive only."""
    job_id = current_job().pk
    path = archive_path(project_id, job_id)
    with TemporaryFile() as spool:
        write_archive(project_id, spool)
        if default_storage.exists(folder := path.rpartition("/")[0]):
            for name in default_storage.listdir(folder)[1]:
                default_storage.delete(f"{folder}/{name}")
        default_storage.save(path, File(spool))
    return Written(url=result_url(project_id, f"archives/{job_id}/"), size=default_storage.size(path))


@task(lane="long")
def restore_project_archive(*, project_id: int, user_id: int, upload: Upload, name: str | None) -> Restored:
    from evaluation.archive.restoring import restore

    # An earlier attempt may have got to the end, or part of the way.
    if not Member.objects.filter(project_id=project_id, user_id=user_id).exists():
        erase_project.function(project_id=project_id)
        try:
            with default_storage.open(upload.path) as file, open_archive(file) as archive:
                restore(archive, project_id=project_id, user=User.objects.get(pk=user_id), name=name)
        except Exception as error:
            if not (isinstance(error, JobCancelledError) or database_is_away(error)):
                upload.delete()
                erase_project.function(project_id=project_id)
            raise
    upload.delete()
    return Restored(project=project_id)
