"""The tables of a coding study."""

from annotation.models.accounts import ApiToken, Link
from annotation.models.codebooks import CodebookDraft, CodebookVersion
from annotation.models.codings import Assignment, Coding
from annotation.models.corpus import Sample, SampleBalance, SampleFrame, SampleUnit, Unit
from annotation.models.imports import Import, Imported, UnitChange
from annotation.models.members import Event, Member, Role
from annotation.models.projects import Project
from annotation.models.reliability import Discussion, StoredFigures
from annotation.models.rounds import Round, RoundCoder

__all__ = [
    "ApiToken",
    "Assignment",
    "CodebookDraft",
    "CodebookVersion",
    "Coding",
    "Discussion",
    "Event",
    "Import",
    "Imported",
    "Link",
    "Member",
    "Project",
    "Role",
    "Round",
    "RoundCoder",
    "Sample",
    "SampleBalance",
    "SampleFrame",
    "SampleUnit",
    "StoredFigures",
    "Unit",
    "UnitChange",
]
