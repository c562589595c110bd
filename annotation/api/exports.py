from django.http import HttpRequest, StreamingHttpResponse
from ninja import Query, Router

from annotation.access import Can, enter
from annotation.api.downloads import GIVES_TABLE, table_response
from annotation.exports.options import CodingsExport
from annotation.log import record
from assay.tables import ExportFormat

router = Router(tags=["Exports"])


@router.get("/projects/{int:project_id}/exports/units/", openapi_extra=GIVES_TABLE)
def export_units(
    request: HttpRequest, project_id: int, format: ExportFormat = "csv"
) -> StreamingHttpResponse:
    """Every unit's id, text and metadata. A modeller gets the metadata that coders see."""
    from annotation.exports.units import unit_frames

    member = enter(request, project_id, Can.MODEL)
    response = table_response(unit_frames(member), f"{member.project.name} units", format)
    record(member, "exported", f"Exported the units as {format}.")
    return response


@router.get("/projects/{int:project_id}/exports/codings/", openapi_extra=GIVES_TABLE)
def export_codings(
    request: HttpRequest, project_id: int, options: Query[CodingsExport]
) -> StreamingHttpResponse:
    """Not coded is an empty cell. The other kinds of missing read [not applicable] and [cannot code]."""
    from annotation.exports.codings import CodingsTable

    member = enter(request, project_id, Can.SEE_ANSWERS)
    table = CodingsTable(member.project, options)
    scope = table.rounds[0].name if options.round else member.project.name
    response = table_response(table.frames(), f"{scope} codings", options.format, table.variables)
    record(member, "exported", f"Exported the codings of “{scope}” as {options.format}.")
    return response
