"""Responses that are files."""

from typing import TYPE_CHECKING, Literal

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

if TYPE_CHECKING:
    from assay.charts.render import Chart

# "page" is the SVG that pages embed: it follows their light or dark theme.
ChartFormat = Literal["svg", "png", "page"]

# For a file that styles itself. It still cannot run a script or call a host.
SELF_CONTAINED = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


def attachment(name: str, extension: str) -> dict[str, str]:
    """The header that saves a response under a name that users chose."""
    filename = f"{slugify(name, allow_unicode=True) or 'assay'}.{extension}"
    return {"Content-Disposition": str(content_disposition_header(True, filename))}


def chart_response(chart: "Chart", name: str, format: ChartFormat) -> HttpResponse:
    from assay.charts.render import to_png, to_svg

    if format == "png":
        return HttpResponse(to_png(chart), content_type="image/png", headers=attachment(name, "png"))
    headers = {"Content-Security-Policy": SELF_CONTAINED} | (
        {} if format == "page" else attachment(name, "svg")
    )
    svg = to_svg(chart, follow_theme=format == "page")
    return HttpResponse(svg, content_type="image/svg+xml", headers=headers)
