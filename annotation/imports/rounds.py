"""Storing a planned round, and finding one that the project has already."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from django.db.models import QuerySet
from django.utils import timezone
from pydantic_core import from_json

from annotation.batches import fetch_in_batches
from annotation.bulk import fetch_rows, insert_rows, paced
from annotation.exports.columns import DETAILS
from annotation.imports.options import CodingsOptions
from annotation.imports.planning import TURN, PlannedRound
from annotation.models import Assignment, CodebookVersion, Coding, Import, Project, Round, RoundCoder, Sample


def same_round(project: Project, planned: PlannedRound, options: CodingsOptions) -> Round | None:
    """A round with just these codings, unless the user asks for something that it is not."""
    rounds = project.rounds.order_by("pk")
    if "purpose" in options.model_fields_set and not planned.retest_of:
        rounds = rounds.filter(purpose=planned.purpose)
    if options.codebook_version:
        rounds = rounds.filter(codebook_version__number=options.codebook_version)
    if options.sample:
        rounds = rounds.filter(sample=options.sample)
    if options.drawn_at_random:
        rounds = rounds.exclude(sample__design=Sample.Design.LIST)
    counting = planned.codings[planned.codings["counts"]]
    for round_ in rounds:
        stored = Coding.objects.filter(assignment__round=round_, counts=True)
        if stored[: len(counting) + 1].count() == len(counting) and _are_among(stored, counting):
            return round_
    return None


def _are_among(stored: QuerySet[Coding], planned: pd.DataFrame) -> bool:
    given = {
        (kind, unit, coder.casefold()): text for kind, unit, coder, text in _rows(planned, [*TURN, "answers"])
    }
    fields = ["assignment__kind", "assignment__unit__key", "assignment__coder__name", "answers"]
    return all(
        from_json(given.get((kind, unit, coder.casefold()), "null")) == answers
        for kind, unit, coder, answers in fetch_in_batches(stored, fields)
    )


def store_round(
    planned: PlannedRound,
    *,
    source: Import,
    version: CodebookVersion,
    sample: Sample,
    units: Mapping[str, int],
    coders: Mapping[str, int],
) -> Round:
    first = planned.retest_of
    round_ = Round.objects.create(
        project_id=source.project_id,
        source=source,
        name=planned.name,
        purpose=planned.purpose,
        sample=sample,
        codebook_version=version,
        retest_of=first.stored if isinstance(first, PlannedRound) else first,
    )
    codings = planned.codings
    codings = codings.assign(unit=codings["unit"].map(units), coder=codings["coder"].map(coders))
    _store_codings(round_, codings)
    round_.closed_at = timezone.now()
    references = set(codings.loc[codings["kind"] == Assignment.Kind.REFERENCE, "coder"].tolist())
    RoundCoder.objects.bulk_create(
        RoundCoder(
            round=round_, member_id=coder, is_reference=coder in references, finished_at=round_.closed_at
        )
        for coder in codings["coder"].unique().tolist()
    )
    round_.save(update_fields=["closed_at"])
    return round_


def _store_codings(round_: Round, codings: pd.DataFrame) -> None:
    turns = codings.drop_duplicates(TURN, keep="last")
    if "position" not in turns:
        turns = turns.assign(position=turns.groupby("coder").cumcount())
    insert_rows(
        Assignment,
        ["kind", "unit_id", "coder_id", "position"],
        paced(_rows(turns, [*TURN, "position"])),
        round=round_,
        state=Assignment.State.DONE,
    )
    stored = fetch_rows(round_.assignments.values_list("kind", "unit_id", "coder_id", "pk"))
    pks = {(kind, unit, coder): pk for kind, unit, coder, pk in stored}
    codings = codings.assign(assignment_id=[pks[turn] for turn in _rows(codings, TURN)])
    if "revision" not in codings:
        codings = codings.assign(revision=codings.groupby("assignment_id").cumcount() + 1)
    columns = [
        "assignment_id",
        "answers",
        *(name for name in DETAILS if name in codings and name != "position"),
    ]
    insert_rows(Coding, columns, paced(_rows(codings, columns)))


def _rows(frame: pd.DataFrame, columns: list[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(frame[column].tolist() for column in columns), strict=True)
