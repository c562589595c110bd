"""What an archive holds. The tables and columns follow from the models; the exceptions are listed here.

Rows are numbered from 1 in the order of their primary keys, and refer to each other by those numbers. So a
reference can name nothing outside the archive, and the order that samples depend on is kept.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from django.apps import apps
from django.db import models
from pydantic import NonNegativeInt

from annotation.models import (
    ApiToken,
    Import,
    Link,
    Project,
    Round,
    Sample,
    StoredFigures,
    Unit,
    UnitChange,
)
from assay.figures import Figures
from evaluation.models import Analysis, GoldSet, Report, SimulationBatch

# Raise it when a stored value changes its meaning, but not for a new table or a column with a default.
FORMAT = 1
MANIFEST = "assay-archive.json"

Model = type[models.Model]
Column = models.Field
# Some rows of a table, by column.
Batch = dict[str, Sequence[Any]]

LEFT_OUT: dict[Model, str] = {
    ApiToken: "a secret",
    Link: "a secret",
    UnitChange: "part of an import that is not complete",
    StoredFigures: "computed again when it is needed",
    Analysis: "computed again when it is needed",
    SimulationBatch: "part of a simulation that is not complete",
    Report: "written again on request, since documents from an archive could hold anything",
}
# Integer columns that mean "the rows of that table up to this primary key".
BOUNDS: dict[tuple[Model, str], Model] = {(Sample, "frame_last_unit"): Unit}
# Primary keys inside JSON, by their path. A list on the way stands for each of its items.
KEYS_IN_JSON: dict[Model, dict[str, Model]] = {
    Import: {"options.sample": Sample, "report.rounds.id": Round, "report.gold_set": GoldSet}
}
# Once these are set, guards refuse the rows that belong to them.
SET_LAST: dict[Model, str] = {Round: "closed_at", GoldSet: "frozen_at"}


class Listing(Figures):
    columns: list[str]
    rows: NonNegativeInt


class Manifest(Figures):
    format: int
    made_at: datetime
    tables: dict[str, Listing]


@cache
def archived_models() -> list[Model]:
    """The project and all that belongs to it, each after those that it refers to."""
    ordered: list[Model] = []

    def add(model: Model) -> None:
        for column in columns_of(model):
            if (parent := target_of(column)) and parent is not model and parent not in ordered:
                add(parent)
        ordered.append(model)

    for model in apps.get_models():
        if model not in ordered and _is_archived(model):
            add(model)
    return ordered


def columns_of(model: Model) -> list[Column[Any, Any]]:
    """Without the primary key, and without references to accounts and jobs."""
    return [
        column
        for column in model._meta.concrete_fields
        if not column.primary_key and ((parent := target_of(column)) is None or _is_archived(parent))
    ]


def target_of(column: Column[Any, Any]) -> Model | None:
    return column.related_model if isinstance(column.related_model, type) else None


def rows_of(model: Model, project_id: int) -> models.QuerySet[Any]:
    """Default managers hide what is not complete, and so all that belongs to it stays out too."""
    if (owner := _owner(model)) is None:
        return Project.objects.filter(pk=project_id)
    name, parent = owner
    rows = model._default_manager.filter(**{f"{name}__in": rows_of(parent, project_id)})
    return rows.filter(complete=True) if model is Import else rows


def table_entry(model: Model) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"


def file_entry(model: Model, column: str, number: int) -> str:
    return f"files/{model._meta.label_lower}/{column}-{number}"


def translate_json_keys(model: Model, batch: Batch, translate: Callable[[Model, Any], int | None]) -> None:
    def visit(holder: Any, path: Sequence[str], target: Model) -> None:
        if isinstance(holder, list):
            for item in holder:
                visit(item, path, target)
        elif isinstance(holder, dict) and holder.get(path[0]) is not None:
            if path[1:]:
                visit(holder[path[0]], path[1:], target)
            else:
                holder[path[0]] = translate(target, holder[path[0]])

    for path, target in KEYS_IN_JSON.get(model, {}).items():
        name, *inside = path.split(".")
        visit(list(batch.get(name, ())), inside, target)


def _is_archived(model: Model) -> bool:
    return model is Project or (model not in LEFT_OUT and _owner(model) is not None)


@cache
def _owner(model: Model) -> tuple[str, Model] | None:
    """The first required reference that leads to a project."""
    for column in model._meta.concrete_fields:
        if (parent := target_of(column)) and not column.null and _is_archived(parent):
            return column.name, parent
    return None
