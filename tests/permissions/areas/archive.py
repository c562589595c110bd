from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from assay_jobs.models import Job
from evaluation.tasks.archive import archive_path
from tests.permissions.table import API, OWNERS, RESEARCHERS, SECRET, SIGNED_IN, Route


def prepare(study):
    written = Job.objects.create(project_id=study.project.pk, status="done")
    default_storage.save(archive_path(study.project.pk, written.pk), ContentFile(SECRET.encode()))
    restore = Job.objects.create(kind="restore_project_archive", created_by=study.owner.user)
    return {"archive": written.pk, "restore": restore.pk}


ROUTES = [
    Route("POST", API + "archives/", RESEARCHERS, shows_answers=True),
    Route("GET", API + "archives/{archive}/", RESEARCHERS, shows_answers=True),
    Route("POST", "/api/v1/restores/", RESEARCHERS | {"outsider"}, multipart=True),
    Route("GET", "/api/v1/restores/{restore}/", OWNERS, hidden_from=SIGNED_IN - OWNERS),
]
