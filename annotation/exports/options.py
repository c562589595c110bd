from typing import Literal

from pydantic import Field

from annotation.models import Assignment
from assay.inputs import Id, Input
from assay.tables import ExportFormat


class CodingsExport(Input):
    format: ExportFormat = "csv"
    layout: Literal["long", "wide"] = Field(
        default="long", description="long: a row per coding. wide: a row per unit, a column per answer."
    )
    round: Id | None = Field(default=None, description="A round's id. By default all.")
    kind: Assignment.Kind | None = Field(default=None, description="Only regular codings, say.")
    revisions: bool = Field(
        default=False, description="Also codings that enter no figure: corrected, late or not independent."
    )
    texts: bool = Field(default=False, description="Add each unit's text.")
