"""What a researcher should read in a round: comments, flags, and codings that were set aside."""

from django.db.models import Q, QuerySet

from annotation.codings.revisions import newest_codings
from annotation.models import Assignment, Coding, Round


def remarks(round_: Round) -> QuerySet[Coding]:
    """Newest first, and of each assignment only the last revision, so a flag can be taken back."""
    return (
        newest_codings()
        .filter(Q(flagged=True) | ~Q(comment="") | Q(counts=False), assignment__round=round_)
        .exclude(assignment__kind=Assignment.Kind.REFERENCE)
        .select_related("assignment__unit", "assignment__coder")
        .order_by("-pk")
    )
