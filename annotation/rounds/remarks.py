"""What a researcher should read in a round: comments, flags, and codings that were set aside."""

from django.db.models import QuerySet

from annotation.codings.revisions import newest_codings
from annotation.models import Assignment, Coding, Round
from annotation.models.codings import REMARKED


def remarks(round_: Round) -> QuerySet[Coding]:
    """Newest first, and of each assignment only the last revision, so a flag can be taken back."""
    return (
        newest_codings()
        .filter(REMARKED, assignment__round=round_)
        .exclude(assignment__kind=Assignment.Kind.REFERENCE)
        .select_related("assignment__coder")
        # Joined, SQLite would fetch the unit of every assignment before it looks for remarks.
        .prefetch_related("assignment__unit")
        .order_by("-pk")
    )
