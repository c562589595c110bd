"""Responses that are files."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from assay.codebook import Variable
from assay.tables.options import MEDIA_TYPES, ExportFormat

if TYPE_CHECKING:
    from assay.charts.render import Chart
    from assay.tables.writing import Chunks

# "page" is the SVG that pages embed: it follows their light or dark theme.
ChartFormat = Literal["svg", "png", "page"]

# For a file that styles itself. It still cannot run a script or call a host.
SELF_CONTAINED = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"

BINARY = {"type": "string", "format": "binary"}


def gives_file(description: str, media_types: Iterable[str]) -> dict[str, Any]:
    """The `openapi_extra` of an endpoint that returns a file."""
    content = {media_type: {"schema": BINARY} for media_type in media_types}
    return {"responses": {200: {"description": description, "content": content}}}


GIVES_TABLE = gives_file("A file in the format asked for.", MEDIA_TYPES.values())


def file_name(name: str, extension: str) -> str:
    """For a download, from a name that users chose."""
    return f"{slugify(name, allow_unicode=True) or 'assay'}.{extension}"


def attachment(name: str, extension: str) -> dict[str, str]:
    return {"Content-Disposition": str(content_disposition_header(True, file_name(name, extension)))}


def chart_response(chart: Chart, name: str, format: ChartFormat) -> HttpResponse:
    from assay.charts.render import to_png, to_svg

    if format == "png":
        return HttpResponse(to_png(chart), content_type="image/png", headers=attachment(name, "png"))
    headers = {"Content-Security-Policy": SELF_CONTAINED} | (
        {} if format == "page" else attachment(name, "svg")
    )
    svg = to_svg(chart, follow_theme=format == "page")
    return HttpResponse(svg, content_type="image/svg+xml", headers=headers)


def table_response(
    chunks: Chunks, name: str, format: ExportFormat, variables: Sequence[Variable] = ()
) -> StreamingHttpResponse:
    """Streams a frame, or frames with the same columns. `variables` give SPSS its value labels."""
    from assay.tables.writing import stream_table

    blocks = stream_table(chunks, format, variables)
    # A table that the format cannot hold is refused here, while the status can still say so.
    first = next(blocks, b"")
    return StreamingHttpResponse(
        chain([first], blocks), content_type=MEDIA_TYPES[format], headers=attachment(name, format)
    )
