from datetime import datetime
from typing import Literal, get_args

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from annotation.access import Can, enter
from annotation.api.downloads import SELF_CONTAINED, file_name, gives_file
from annotation.api.jobs import Accepted, JobOut
from annotation.log import record
from assay.errors import InputError
from evaluation.models import Report
from evaluation.reports.requests import Extension, NewReport, reports_of, request_report

router = Router(tags=["Reports"])
REPORTS = "/projects/{int:project_id}/reports/"

FILES: dict[Extension, tuple[str, str]] = {
    "html": ("report", "text/html; charset=utf-8"),
    "docx": ("report", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
    "tex": ("report", "application/x-tex"),
    "zip": ("replication bundle", "application/zip"),
}


class ReportOut(Schema):
    id: int
    gold_set: int = Field(validation_alias="gold_set_id")
    run: int | None = Field(validation_alias="run_id")
    texts: bool
    as_of: datetime | None = Field(description="When its figures were read. Null until it is written.")
    methods: str = Field(description="The paragraph for a paper.")
    files: dict[str, str] = Field(description="By format, where to download it.")
    job: JobOut | None

    @staticmethod
    def resolve_files(report: Report) -> dict[str, str]:
        url = reverse("api:download_report", args=[report.project_id, report.pk])
        return {each: f"{url}?format={each}" for each in get_args(Extension) if report.as_of}


@router.post(REPORTS, response={202: Accepted})
def create_report(request: HttpRequest, project_id: int, wanted: NewReport) -> Report:
    """Write the report as HTML, Word and LaTeX, with its replication bundle."""
    return request_report(member=enter(request, project_id, Can.SEE_ANSWERS), wanted=wanted)


@router.get(REPORTS, response=list[ReportOut])
@paginate
def list_reports(request: HttpRequest, project_id: int) -> QuerySet[Report]:
    """Newest first."""
    return reports_of(enter(request, project_id, Can.SEE_ANSWERS).project)


@router.get(REPORTS + "{int:report_id}/", response=ReportOut)
def get_report(request: HttpRequest, project_id: int, report_id: int) -> Report:
    return get_object_or_404(reports_of(enter(request, project_id, Can.SEE_ANSWERS).project), pk=report_id)


@router.get(
    REPORTS + "{int:report_id}/file/",
    openapi_extra=gives_file("The file asked for.", (media_type for _, media_type in FILES.values())),
)
def download_report(
    request: HttpRequest, project_id: int, report_id: int, format: Literal[Extension, "page"] = "html"
) -> FileResponse:
    """zip is the replication bundle, and page is the HTML, to show rather than save."""
    member = enter(request, project_id, Can.SEE_ANSWERS)
    report = get_object_or_404(reports_of(member.project), pk=report_id)
    if report.as_of is None:
        raise InputError("This report has not been written. Its job says why.")
    extension: Extension = "html" if format == "page" else format
    what, media_type = FILES[extension]
    title, texts = report.gold_set.title, ", with texts" if report.texts else ""
    response = FileResponse(
        default_storage.open(report.path(extension)),
        content_type=media_type,
        as_attachment=format != "page",
        filename=file_name(f"{title} {what}", extension),
        headers={"Content-Security-Policy": SELF_CONTAINED},
    )
    record(member, "exported", f"Downloaded the {what} on “{title}” as {extension}{texts}.")
    return response
