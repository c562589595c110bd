"""The look that all charts share, and their conversion to SVG and PNG."""

import re
from typing import Any

import altair as alt

# Altair uses NumPy and pandas if they are in sys.modules, even while another thread is still importing them.
import pandas  # noqa: F401
import vl_convert

from assay.formatting import printable

INK, MUTED, GRID, PAPER = "#1d2530", "#5a6575", "#e2e6ec", "#ffffff"
ACCENT, GOOD, WARN, BAD = "#2458c5", "#1a7548", "#966000", "#bb3030"
SERIES = [ACCENT, "#d9730d", "#0f8b8d", "#9750c4", "#c9407a", "#6b8a14", "#7a8699", "#a0662e"]

_DARK = {
    INK: "#e7ebf1",
    MUTED: "#9ba6b6",
    GRID: "#2d3542",
    PAPER: "#191e27",
    ACCENT: "#86abff",
    GOOD: "#5fcf97",
    WARN: "#e8b556",
    BAD: "#ff8d8d",
}
_TEXT = {"labelColor": MUTED, "titleColor": MUTED, "labelFontSize": 12, "titleFontSize": 12}
_THEME: dict[str, Any] = {
    # Vega-Lite pastes titles into the code that describes each mark. Pages and reports describe the chart.
    "aria": False,
    "background": PAPER,
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "axis": {**_TEXT, "titleFontWeight": 400, "gridColor": GRID, "domainColor": GRID, "tickColor": GRID},
    "legend": {**_TEXT, "titleFontWeight": 400},
    "header": {**_TEXT, "labelColor": INK},
    "title": {"color": INK, "fontSize": 13, "anchor": "start"},
    "mark": {"color": ACCENT},
    "text": {"color": INK},
    "range": {"category": SERIES},
}
# Vega looks labels up in JavaScript objects, which all have these keys.
_INHERITED = re.compile(
    r"constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf|__\w+__"
)

Chart = alt.TopLevelMixin


def to_svg(chart: Chart, *, follow_theme: bool = False) -> str:
    """With `follow_theme`, the picture turns dark inside a dark page."""
    svg = vl_convert.vegalite_to_svg(_themed(chart), allowed_base_urls=[])
    if not follow_theme:
        return svg
    rules = "".join(
        f'[{part}="{light}"]{{{part}:{dark}}}' for light, dark in _DARK.items() for part in ("fill", "stroke")
    )
    return svg.removesuffix("</svg>") + f"<style>@media (prefers-color-scheme:dark){{{rules}}}</style></svg>"


def to_png(chart: Chart) -> bytes:
    return vl_convert.vegalite_to_png(_themed(chart), scale=3, allowed_base_urls=[])


def _themed(chart: Chart) -> dict[str, Any]:
    spec: dict[str, Any] = _drawable(chart.to_dict(validate=False))
    return spec | {"config": _THEME}


def _drawable(part: Any) -> Any:
    """A control character in a label would abort the whole process, inside the converter."""
    if isinstance(part, dict):
        return {key: _drawable(value) for key, value in part.items()}
    if isinstance(part, list):
        return [_drawable(item) for item in part]
    if not isinstance(part, str):
        return part
    return f"{part} " if _INHERITED.fullmatch(part) else " ".join(printable(part).splitlines())
