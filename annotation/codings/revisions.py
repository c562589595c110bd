"""Adding a revision to an assignment."""

from typing import NamedTuple
from uuid import UUID

from annotation.models import Assignment, Coding
from assay.codebook import Answers


class Revision(NamedTuple):
    answers: Answers
    comment: str = ""
    flagged: bool = False
    active_seconds: float | None = None
    request_id: UUID | None = None
    independent: bool = True
    late: bool = False


def add_revision(assignment: Assignment, revision: Revision) -> Coding:
    """The caller holds the round's lock. Active time adds up over revisions."""
    last = assignment.codings.order_by("revision").last()
    counts = revision.independent and not revision.late
    if last and counts:
        assignment.codings.filter(counts=True).update(counts=False)
    if last and last.active_seconds is not None:
        revision = revision._replace(active_seconds=last.active_seconds + (revision.active_seconds or 0))
    if assignment.state == Assignment.State.WAITING and not revision.late:
        Assignment.objects.filter(pk=assignment.pk).update(state=Assignment.State.DONE, held_until=None)
    return Coding.objects.create(
        assignment=assignment, revision=last.revision + 1 if last else 1, counts=counts, **revision._asdict()
    )
