from django.http import HttpRequest, StreamingHttpResponse
from ninja import Router

from annotation.access import Can, enter
from annotation.api.downloads import GIVES_TABLE, table_response
from annotation.api.imports import import_in_one_call
from annotation.api.jobs import Accepted
from annotation.api.uploads import takes_table
from annotation.log import record
from annotation.models import Import
from assay.errors import InputError
from assay.tables import ExportFormat
from evaluation.api.gold_sets import GOLD_SET
from evaluation.gold.finding import gold_set_of
from evaluation.importers import GoldOptions

router = Router(tags=["Gold sets"])


@router.post(
    "/projects/{int:project_id}/imports/gold/",
    response={202: Accepted},
    openapi_extra=takes_table(GoldOptions),
)
def import_gold(request: HttpRequest, project_id: int) -> Import:
    """Add settled labels as a frozen gold set. The job's result has its id under `gold_set`."""
    return import_in_one_call(request, project_id, "gold")


@router.get(GOLD_SET + "table/", openapi_extra=GIVES_TABLE)
def download_gold_table(
    request: HttpRequest, project_id: int, gold_set_id: int, format: ExportFormat = "csv"
) -> StreamingHttpResponse:
    """A row for each unit. An undecided label is an empty cell."""
    from evaluation.gold.tables import gold_table

    member = enter(request, project_id, Can.SEE_ANSWERS)
    gold_set = gold_set_of(member, gold_set_id)
    if not gold_set.counted_at:
        raise InputError("The votes of this gold set are not counted yet.")
    response = table_response(gold_table(gold_set), gold_set.title, format, gold_set.variables)
    record(member, "exported", f"Exported the labels of “{gold_set.title}” as {format}.")
    return response


@router.get(GOLD_SET + "ids/", openapi_extra=GIVES_TABLE)
def download_gold_ids(
    request: HttpRequest, project_id: int, gold_set_id: int, format: ExportFormat = "csv"
) -> StreamingHttpResponse:
    """The units to predict, and whether each is for development or test. It holds no label."""
    from evaluation.gold.tables import id_table

    gold_set = gold_set_of(enter(request, project_id, Can.MODEL), gold_set_id)
    return table_response(id_table(gold_set), f"{gold_set.title} ids", format)
