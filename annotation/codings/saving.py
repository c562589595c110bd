"""Saving one coding."""

from functools import lru_cache
from typing import Annotated, Any
from uuid import UUID

from django.http import Http404
from pydantic import Field

from annotation.codings.exposure import due_for_retest, exposed_units
from annotation.codings.queue import feedback_on, locked_part, next_units
from annotation.codings.revisions import Revision, add_revision, last_revision
from annotation.codings.shown import MAX_PREFETCH, Saved
from annotation.models import Assignment, CodebookVersion, Coding, Member, RoundCoder
from annotation.reliability.stored import outdate
from annotation.sql import find
from assay.codebook import check_answers
from assay.errors import InputError
from assay.inputs import Input, Prose


class NewCoding(Input):
    assignment: UUID
    answers: dict[str, Any] = Field(description="By variable. Leave out what a filter hides.")
    comment: Annotated[Prose, Field(max_length=10_000)] = ""
    flagged: bool = False
    active_seconds: Annotated[float, Field(ge=0, le=86_400)] | None = None
    request_id: UUID | None = Field(default=None, description="Sending the same one again saves nothing.")
    prefetch: int = Field(default=1, ge=0, le=MAX_PREFETCH, description="How many next units to list.")
    have: list[UUID] = Field(default=[], max_length=100, description="Assignments whose texts you hold.")


def save_coding(*, member: Member, round_id: int, given: NewCoding) -> Saved:
    with locked_part(member, round_id) as part:
        return _save(part, given)


def _save(part: RoundCoder, given: NewCoding) -> Saved:
    assignment = find(Assignment, "public_id = %s", given.assignment.hex)
    if not assignment or (assignment.round_id, assignment.coder_id) != (part.round_id, part.member_id):
        raise Http404
    version = part.round.codebook_version = _version(part.round.codebook_version_id, part.round.created_at)
    answers = check_answers(version.codebook, given.answers)
    revision = Revision(answers, given.comment, given.flagged, given.active_seconds, given.request_id)
    coding = _saved_before(assignment, revision) or add_revision(
        assignment,
        revision._replace(
            independent=_is_independent(part, assignment),
            late=not part.round.is_open or assignment.state == Assignment.State.RELEASED,
        ),
    )
    if not part.round.is_open:
        outdate(part.round)
    ahead = next_units(part, given.prefetch, given.have)
    return Saved(
        revision=coding.revision,
        counts=coding.independent and not coding.late,
        late=coding.late,
        feedback=feedback_on(part, assignment),
        queue=ahead.queue,
        units=ahead.units,
    )


@lru_cache(maxsize=32)
def _version(pk: int, round_created_at: object) -> CodebookVersion:
    """A published version never changes. SQLite may reuse an id, so the time is part of the key."""
    return CodebookVersion.with_incomplete.get(pk=pk)


def _saved_before(assignment: Assignment, revision: Revision) -> Coding | None:
    if revision.request_id:
        earlier = find(Coding, "request_id = %s", revision.request_id.hex)
        if earlier and (earlier.assignment_id != assignment.pk or not _same(earlier, revision)):
            raise InputError("This request_id was used for another coding. Choose a new one for each save.")
        return earlier
    last = last_revision(assignment)
    return last if last and _same(last, revision) else None


def _same(coding: Coding, revision: Revision) -> bool:
    return (coding.answers, coding.comment, coding.flagged) == revision[:3]


def _is_independent(part: RoundCoder, assignment: Assignment) -> bool:
    if part.finished_at:
        return False
    if part.is_reference:
        return True
    if exposed_units(part, assignment.kind, only=assignment.unit_id):
        return False
    if assignment.state != Assignment.State.DONE:
        return True
    # What set their first answer aside may have been deleted since, but they still know it.
    counted = Assignment.objects.filter(pk=assignment.pk, codings__counts=True)
    return counted.exclude(due_for_retest(part)).exists()
