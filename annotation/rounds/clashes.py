"""Keeping one round from spoiling another's units, so that nobody codes what cannot count."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import Assignment, Discussion, Project, Round
from annotation.rounds.spread import Turn
from annotation.rounds.staffing import MOVABLE, hand_on
from annotation.rounds.turns import lock_round
from assay.errors import InputError

Kind, State, Purpose = Assignment.Kind, Assignment.State, Round.Purpose

# Samples overlap a little by chance. A round can do without this share of its work, and no more.
CHANCE_OVERLAP = 0.02


def practice_turns(rounds: QuerySet[Round]) -> QuerySet[Assignment]:
    """Turns at units whose right answer coders may learn. Gold sets leave those units out."""
    return Assignment.objects.filter(
        Q(round__purpose=Purpose.TRAINING) | Q(kind=Kind.KNOWN), round__in=rounds
    )


def _measuring(project: Project) -> QuerySet[Round]:
    return project.rounds.filter(closed_at=None).exclude(purpose__in=[Purpose.TRAINING, Purpose.AUDIT])


def refuse_practice_on_busy_units(round_: Round, units: Collection[int]) -> None:
    """For units that are to serve in training or as known answers."""
    for other in _measuring(round_.project).exclude(pk=round_.pk) if units else ():
        busy = other.assignments.exclude(kind__in=[Kind.KNOWN, Kind.REFERENCE]).values_list("unit", flat=True)
        if shared := len(set(busy).intersection(units)):
            raise InputError(
                f"“{other.name}” is still open and has {shared:,} of these units. As training units or known "
                "answers they would lose their votes there. Draw a sample for training, or close that round."
            )


def countable_units(round_: Round, units: list[int]) -> list[int]:
    """The units without those that the team discussed. Refuses a round that would lose too many."""
    limit = CHANCE_OVERLAP * len(units)
    discussed = set(Discussion.objects.filter(round__project=round_.project).values_list("unit", flat=True))
    if (lost := len(discussed.intersection(units))) > limit:
        raise InputError(
            f"The team has discussed {lost:,} of these {len(units):,} units, so new codings of them would "
            "not count. The others are those on which coders agreed more, and alpha would come out too "
            "high. Draw a new sample."
        )
    if round_.purpose == Purpose.PRODUCTION:
        practised = set(practice_turns(round_.project.rounds.all()).values_list("unit", flat=True))
        if (lost := len(practised.intersection(units))) > limit:
            raise InputError(
                f"{lost:,} of these {len(units):,} units were used in training or as known answers, so no "
                "gold set would take their codings. Draw a new sample."
            )
    return [unit for unit in units if unit not in discussed]


def withdraw_turns_spoilt_by_feedback(released: Round) -> None:
    """Take the round's units out of its coders' other work, or refuse where that work depends on them."""
    coded = released.assignments.filter(state=State.DONE, unit=OuterRef("unit"))
    for other in map(lock_round, _measuring(released.project).order_by("pk")):
        waiting = other.assignments.filter(state=State.WAITING).exclude(kind=Kind.REFERENCE)
        spoilt = waiting.filter(Exists(coded.filter(coder=OuterRef("coder"))))
        at_risk = spoilt.count() + waiting.filter(Exists(coded), coder=None).count()
        if at_risk > CHANCE_OVERLAP * other.assignments.count() or spoilt.filter(kind=Kind.RETEST).exists():
            raise InputError(
                f"“{other.name}” still needs {at_risk:,} codings of this round's units, and after feedback "
                "they would not count. Release the feedback once they are done, or that round is closed."
            )
        movable = spoilt.filter(MOVABLE).order_by("coder__name", "position", "pk")
        turns = [Turn(*row) for row in movable.values_list("unit", "kind")]
        spoilt.update(state=State.RELEASED, held_until=None)
        hand_on(other, turns)
