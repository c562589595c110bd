"""Adding a revision to an assignment."""

from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Coding
from annotation.sql import execute, find, insert
from assay.codebook import Answers


class Revision(NamedTuple):
    answers: Answers
    comment: str = ""
    flagged: bool = False
    active_seconds: float | None = None
    request_id: UUID | None = None
    independent: bool = True
    late: bool = False


def newest_codings() -> QuerySet[Coding]:
    """The last revision of each assignment, whether it counts or not."""
    newer = Coding.objects.filter(assignment=OuterRef("assignment"), revision__gt=OuterRef("revision"))
    return Coding.objects.exclude(Exists(newer))


def last_revision(assignment: Assignment) -> Coding | None:
    return find(Coding, "assignment_id = %s ORDER BY revision DESC", assignment.pk)


def add_revision(assignment: Assignment, revision: Revision) -> Coding:
    """The caller holds the round's or the coder's lock. Active time adds up over revisions."""
    last = last_revision(assignment)
    counts = revision.independent and not revision.late
    if last and counts:
        assignment.codings.filter(counts=True).update(counts=False)
    if last and last.active_seconds is not None:
        revision = revision._replace(active_seconds=last.active_seconds + (revision.active_seconds or 0))
    if assignment.state == Assignment.State.WAITING and not revision.late:
        execute(
            "UPDATE annotation_assignment SET state = 'done', held_until = NULL WHERE id = %s",
            [assignment.pk],
        )
    coding = Coding(
        assignment=assignment, revision=last.revision + 1 if last else 1, counts=counts, **revision._asdict()
    )
    insert(coding)
    return coding
