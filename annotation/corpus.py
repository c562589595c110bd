"""Finding units in a corpus of any size."""

import re
from typing import Any

from django.db import connection
from django.db.models import F, Func, Lookup, QuerySet, TextField, Value
from django.db.models.functions import Coalesce
from pydantic import Field

from annotation.models import Project, Unit
from assay.errors import InputError
from assay.inputs import Input, Prose


class UnitFilter(Input):
    search: Prose = Field(
        default="",
        max_length=500,
        description="Words in the text. A unit with this id comes first, as an extra.",
    )
    column: Prose = Field(default="", description="A metadata column, which must equal `value`.")
    value: Prose = ""
    sample: int | None = None
    after: int = Field(default=0, ge=0, lt=2**63, description="The `next` of the previous page.")


def find_units(project: Project, wanted: UnitFilter, limit: int) -> tuple[list[Unit], int | None]:
    """A page of units in corpus order, and where the next page starts. No count: it would read every text."""
    units = project.units.filter(pk__gt=wanted.after).order_by("pk")
    if wanted.sample is not None:
        units = units.filter(samples__sample=wanted.sample)
    if wanted.value and not wanted.column:
        raise InputError(f"Choose the column that must equal “{wanted.value[:80]}”.")
    if wanted.column:
        units = units.alias(cell=metadata_value(wanted.column)).filter(cell=wanted.value)
    by_id = []
    if words := wanted.search.split():
        # Ids are often numbers, and the id 2020 must not hide the texts that name the year.
        by_id = [] if wanted.after else list(units.filter(key=wanted.search.strip()))
        units = units.exclude(key=wanted.search.strip())
        for word in words:
            units = _containing(units, word)
    found = list(units[: limit + 1])
    return by_id + found[:limit], found[limit - 1].pk if len(found) > limit else None


def shown_columns(project: Project) -> list[str]:
    """The metadata that people other than researchers may see. The rest can hold labels."""
    return [name for name in (project.title_column, project.context_column, *project.shown_columns) if name]


def metadata_value(column: str) -> Coalesce:
    """A unit's value in a metadata column, or "". Django's look-up takes the name 2020 for an index."""
    if connection.vendor == "sqlite":
        template, joiner = "(SELECT value FROM json_each(%(expressions)s)", ") WHERE key = "
    else:
        template, joiner = "(%(expressions)s::text)", " ->> "
    cell = Func("metadata", Value(column), template=template, arg_joiner=joiner, output_field=TextField())
    return Coalesce(cell, Value(""), output_field=TextField())


def _containing(units: QuerySet[Unit], word: str) -> QuerySet[Unit]:
    if word.isascii():
        return units.filter(text__icontains=word)
    # LIKE knows the case of ASCII letters only, on SQLite and under PostgreSQL's C locale.
    cases = (
        {letter, *(case for case in (letter.lower(), letter.upper()) if len(case) == 1)} for letter in word
    )
    if connection.vendor == "sqlite":
        pattern = "".join("^" if "^" in both else f"[{''.join(both)}]" for both in cases)
        return units.filter(_Glob(F("text"), f"*{pattern}*"))
    return units.filter(text__regex="".join(f"(?:{'|'.join(map(re.escape, both))})" for both in cases))


class _Glob(Lookup):
    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        text, text_params = self.process_lhs(compiler, connection)
        pattern, pattern_params = self.process_rhs(compiler, connection)
        return f"{text} GLOB {pattern}", (*text_params, *pattern_params)
