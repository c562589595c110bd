"""The names of a project's metadata columns, without reading a million units for them."""

from itertools import chain

from annotation.models import Project, Unit
from assay.errors import InputError

_UNITS_TO_LOOK_AT = 200


def metadata_columns(project: Project) -> list[str]:
    """In the order in which they came. A unit has only the columns whose cells were filled."""
    recorded = project.imports.filter(complete=True).order_by("pk").values_list("metadata_columns", flat=True)
    # Units that no import made, as in a restored project, have no record.
    others = Unit.with_incomplete.filter(project=project).values("pk")[:_UNITS_TO_LOOK_AT]
    found = Unit.with_incomplete.filter(pk__in=others, source=None).values_list("metadata", flat=True)
    return list(dict.fromkeys(chain(*found, *recorded)))


def require_column(project: Project, column: str) -> None:
    if column not in metadata_columns(project):
        raise InputError(f"The texts have no metadata column “{column}”.")
