"""The hidden rows of imports that did not complete."""

from django.apps import apps
from django.db import models

from annotation.bulk import delete_in_chunks
from annotation.models import (
    Assignment,
    CodebookVersion,
    Coding,
    Import,
    Imported,
    Member,
    Round,
    Sample,
    SampleUnit,
    Unit,
    UnitChange,
)

# Each refers only to those after it.
_OWN = (Round, Sample, CodebookVersion, Member, Unit)


def clear_leftovers(source: Import) -> None:
    for rows in _rows(source):
        if rows.model in (Coding, Assignment, SampleUnit, UnitChange, Unit):
            delete_in_chunks(rows)
        else:
            rows.delete()


def _rows(source: Import) -> list[models.QuerySet[models.Model]]:
    """In an order in which they can be deleted."""
    higher = [model for model in apps.get_models() if issubclass(model, Imported) and model not in _OWN]
    return [
        *(model.with_incomplete.filter(source=source) for model in higher),
        Coding.objects.filter(assignment__round__source=source),
        Assignment.objects.filter(round__source=source),
        SampleUnit.objects.filter(sample__source=source),
        UnitChange.objects.filter(source=source),
        *(model.with_incomplete.filter(source=source) for model in _OWN),
    ]
