"""What a researcher should read in a round: comments, flags, and codings that were set aside."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import Assignment, Coding, Round


def remarks(round_: Round) -> QuerySet[Coding]:
    """Newest first, and of each assignment only the last revision, so a flag can be taken back."""
    newer = Coding.objects.filter(assignment=OuterRef("assignment"), revision__gt=OuterRef("revision"))
    return (
        Coding.objects.filter(Q(flagged=True) | ~Q(comment="") | Q(counts=False), assignment__round=round_)
        .exclude(assignment__kind=Assignment.Kind.REFERENCE)
        .exclude(Exists(newer))
        .select_related("assignment__unit", "assignment__coder")
        .order_by("-pk")
    )
