from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.guards import Guard
from annotation.models.corpus import Unit
from annotation.models.members import Member
from annotation.models.rounds import Round

_IN_CLOSED_ROUND = (
    "EXISTS (SELECT 1 FROM annotation_assignment a JOIN annotation_round r ON r.id = a.round_id "
    "WHERE a.id = NEW.assignment_id AND r.closed_at IS NOT NULL)"
)

# A coding that a researcher should look at.
REMARKED = Q(flagged=True) | Q(comment__gt="") | Q(counts=False)


class Assignment(models.Model):
    """One coder's turn at one unit in one round."""

    class Kind(models.TextChoices):
        # Only these count towards inter-coder reliability and votes.
        REGULAR = "regular"
        # The coder's second turn at a unit; compared with their first and nothing else.
        RETEST = "retest"
        # A unit with a known answer, mixed in as a check.
        KNOWN = "known"
        # A vote asked for because a unit was undecided. Not a random overlap, so never in alpha.
        TIE_BREAK = "tie_break"
        # The researcher's answer. Its coding's comment is the explanation.
        REFERENCE = "reference"

    class State(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        # Handed on to someone else.
        RELEASED = "released"

    round = models.ForeignKey(Round, models.CASCADE, related_name="assignments", db_index=False)
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="assignments")
    # Null for an open place, which any coder of the round can take.
    coder = models.ForeignKey(Member, models.CASCADE, null=True, related_name="assignments")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REGULAR)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    # The place in the coder's own order.
    position = models.IntegerField()
    # What the coder's browser calls it. It tells nothing of the unit or the kind. Null if imported.
    public_id = models.UUIDField(null=True)
    held_until = models.DateTimeField(null=True)
    # Every coder of the round gets this unit, so it is given to those who join and never handed on.
    for_all = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "unit", "coder", "kind"], name="one_turn_each"),
            models.UniqueConstraint(
                fields=["public_id"], condition=Q(public_id__isnull=False), name="public_id_once"
            ),
        ]
        indexes = [models.Index(fields=["round", "coder", "state", "position"], name="coder_queue")]


class Coding(models.Model):
    """One revision of a coder's answers. A correction is a new row."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="codings", db_index=False)
    revision = models.PositiveIntegerField(default=1)
    # By variable name, as `check_answers` returns them.
    answers = models.JSONField()
    comment = models.TextField(blank=True)
    flagged = models.BooleanField(default=False)
    active_seconds = models.FloatField(null=True)
    # False where the answer was given after feedback or discussion.
    independent = models.BooleanField(default=True)
    # True where it came after its place was filled or its round closed.
    late = models.BooleanField(default=False)
    # Marks the newest revision that is independent and not late. Figures read these rows only.
    counts = models.BooleanField(default=True)
    # Chosen by the browser, so that a repeated save has the effect of one.
    request_id = models.UUIDField(null=True)
    saved_at = models.DateTimeField(default=timezone.now)

    guards = [
        Guard(
            "UPDATE OF assignment_id, revision, answers, comment, flagged, independent, late, saved_at",
            "A coding does not change.",
        ),
        Guard("UPDATE OF counts", "A closed round does not change.", when=_IN_CLOSED_ROUND),
        Guard("INSERT", "A closed round does not change.", when=f"NEW.counts AND {_IN_CLOSED_ROUND}"),
    ]

    class Meta:
        indexes = [models.Index(fields=["assignment"], condition=REMARKED, name="remarked_codings")]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "revision"], name="revision_once"),
            models.UniqueConstraint(
                fields=["assignment"], condition=Q(counts=True), name="one_coding_counts"
            ),
            models.UniqueConstraint(
                fields=["request_id"], condition=Q(request_id__isnull=False), name="request_once"
            ),
            models.CheckConstraint(
                condition=Q(counts=False) | Q(independent=True, late=False), name="only_independent_counts"
            ),
        ]
