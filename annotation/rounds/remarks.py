"""What a researcher should read in a round: comments, flags, and codings that were set aside."""

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from annotation.codings.revisions import newest_codings
from annotation.models import Assignment, Coding, Round
from annotation.models.codings import REMARKED


def remarked_in(turns: QuerySet[Assignment]) -> Q:
    """With a join, the database would visit every assignment. This reads the index of remarks."""
    return REMARKED & Q(Exists(turns.filter(pk=OuterRef("assignment"))))


def remarks(round_: Round) -> QuerySet[Coding]:
    """Newest first, and of each assignment only the last revision, so a flag can be taken back."""
    return (
        newest_codings()
        .filter(remarked_in(round_.assignments.exclude(kind=Assignment.Kind.REFERENCE)))
        .prefetch_related(Prefetch("assignment", Assignment.objects.select_related("coder", "unit")))
        .order_by("-pk")
    )
