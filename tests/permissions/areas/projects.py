from annotation.accounts.links import create_link
from annotation.models import Link
from assay_jobs.models import Job
from tests.permissions.table import (
    ANYONE,
    API,
    MEMBERS,
    MODELLERS,
    OWNERS,
    PAGE,
    RESEARCHERS,
    SECRET,
    SIGNED_IN,
    Route,
)


def prepare(study):
    Job.objects.create(project_id=study.project.pk, created_by=study.owner.user, error=SECRET)
    return {
        "job": Job.objects.create(project_id=study.project.pk, created_by=study.modeller.user).pk,
        "invitation": create_link(Link.Kind.INVITATION, project=study.project, role="coder")[1],
        "reset": create_link(Link.Kind.RESET, user=study.coders[0].user)[1],
    }


ROUTES = [
    Route("GET", "/", SIGNED_IN),
    Route("GET", "/sign-in/", ANYONE),
    Route("POST", "/sign-out/", ANYONE),
    Route("GET", "{invitation}", ANYONE),
    Route("GET", "{reset}", ANYONE),
    Route("GET", "/setup/spent/", ANYONE),
    Route("GET", "/healthz", ANYONE),
    Route("GET", "/account/", SIGNED_IN),
    Route("GET", "/api/v1/schema/", ANYONE),
    Route("GET", "/api/v1/docs/", ANYONE),
    Route("GET", "/api/v1/projects/", SIGNED_IN),
    Route("POST", "/api/v1/projects/", RESEARCHERS | {"outsider"}, {"name": "New"}),
    Route("GET", PAGE, MEMBERS),
    Route("GET", API, MEMBERS),
    Route("PATCH", API, RESEARCHERS, {"name": "Renamed"}),
    Route("DELETE", API, OWNERS, {"name": "Economic news"}),
    Route("GET", PAGE + "settings/", RESEARCHERS),
    Route("GET", PAGE + "log/", RESEARCHERS),
    Route("GET", API + "log/", RESEARCHERS),
    Route("PUT", API + "archived/", OWNERS),
    Route("DELETE", API + "archived/", OWNERS),
    Route("GET", API + "jobs/", MODELLERS),
    Route("GET", API + "jobs/{job}/", MODELLERS),
    Route("POST", API + "jobs/{job}/cancel/", MODELLERS),
]
