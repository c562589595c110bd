"""Coders joining and leaving a round, and the work that moves when they do."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.access import Can
from annotation.codings.exposure import exposed_units
from annotation.codings.shown import MAX_PREFETCH
from annotation.log import record
from annotation.models import Assignment, Coding, Member, Project, Role, Round, RoundCoder
from annotation.rounds.reference import appoint_reference, reference_codings
from annotation.rounds.spread import Turn, deal, shuffled
from annotation.rounds.turns import append_turns, insert_turns, lock_open_round, lock_round
from assay.errors import InputError

Kind, State = Assignment.Kind, Assignment.State

# Turns that anyone could take. The rest belong to one coder, or every coder has their own.
MOVABLE = Q(state=State.WAITING, for_all=False, kind__in=[Kind.REGULAR, Kind.TIE_BREAK])


def active_members(project: Project) -> QuerySet[Member]:
    return project.members.filter(removed_at=None).exclude(user=None).order_by("name")


def may_code(project: Project) -> QuerySet[Member]:
    return active_members(project).filter(role__in=Can.CODE.roles)


def all_coders(project: Project) -> QuerySet[Member]:
    """Those who code a round that names nobody. Researchers code only where they are chosen."""
    return active_members(project).filter(role=Role.CODER)


def members_who_code(project: Project, ids: Sequence[int]) -> list[Member]:
    members = list(active_members(project).filter(pk__in=ids))
    if missing := set(ids) - {member.pk for member in members}:
        raise InputError(f"This project has no member {min(missing)} who can sign in.")
    for member in members:
        if not Can.CODE.allows(member):
            raise InputError(f"{member.name} is a {member.role}, and cannot code.")
    return members


@transaction.atomic
def add_coder(*, member: Member, round_: Round, coder: Member, as_reference: bool = False) -> RoundCoder:
    """A new coder gets the units that everyone codes, and a fair part of the work that is left."""
    round_ = lock_open_round(round_)
    present = round_.coders.filter(member=coder, is_reference=as_reference, finished_at=None).first()
    if present:
        return present
    part = _new_reference(round_, coder) if as_reference else _new_coder(round_, coder)
    record(member, "coder_joined", f"Added {coder.name} to “{round_.name}”.")
    return part


def _new_reference(round_: Round, coder: Member) -> RoundCoder:
    if current := round_.coders.filter(is_reference=True, finished_at=None).first():
        raise InputError(f"{current.member.name} gives the answers in this round already.")
    asked = round_.assignments.filter(kind=Kind.REFERENCE)
    if not asked.exists():
        asked = round_.assignments.filter(kind=Kind.REGULAR)
    unanswered = asked.exclude(unit__in=reference_codings(round_).values("assignment__unit"))
    return appoint_reference(round_, coder, sorted(set(unanswered.values_list("unit_id", flat=True))))


def _new_coder(round_: Round, coder: Member) -> RoundCoder:
    if round_.purpose in (Round.Purpose.RETEST, Round.Purpose.AUDIT) or not round_.design:
        raise InputError("Nobody can join a retest, an audit or an imported round. Open a new round instead.")
    if round_.coders.filter(member=coder, is_reference=True).exists():
        raise InputError(f"{coder.name} gave this round's right answers, so cannot code it blind.")
    if Can.SEE_ANSWERS.allows(coder) and Coding.objects.filter(assignment__round=round_).exists():
        raise InputError(f"{coder.name} could already see this round's answers, so cannot code it blind.")
    part, _ = RoundCoder.objects.update_or_create(
        round=round_, member=coder, defaults={"finished_at": None, "pool_position": 0}
    )
    rng = Random(f"{round_.seed} {coder.name}")
    done = set(round_.assignments.filter(coder=coder, state=State.DONE).values_list("unit_id", flat=True))
    seen = exposed_units(part)
    common = round_.assignments.filter(for_all=True).values_list("unit_id", "kind").distinct()
    turns = [
        Turn(unit, kind, for_all=True)
        for unit, kind in sorted(common)
        if unit not in done and (round_.is_training or unit not in seen)
    ]
    if round_.is_first_come and not round_.assignments.filter(coder=coder).exists():
        share = round_.assignments.filter(coder=None).count() // round_.coders.count() + 1
        insert_turns(round_, {coder.pk: [(rng.randrange(share), turn) for turn in turns]})
    else:
        if not round_.is_first_come:
            turns += _take_fair_share(round_, coder, seen | {unit for unit, _ in _barred(round_, [coder.pk])})
        append_turns(round_, coder.pk, shuffled(turns, rng))
    return part


def _take_fair_share(round_: Round, coder: Member, barred: set[int]) -> list[Turn]:
    """All open places, then turns from the far end of the longest queues."""
    queues: dict[int | None, list[tuple[int, Turn]]] = {}
    retest = round_.assignments.filter(unit=OuterRef("unit"), coder=OuterRef("coder"), kind=Kind.RETEST)
    movable = round_.assignments.filter(MOVABLE).exclude(Exists(retest)).order_by("position")
    for pk, holder, unit, kind in movable.values_list("pk", "coder_id", "unit_id", "kind"):
        queues.setdefault(holder, []).append((pk, Turn(unit, kind)))
    taken: dict[int, Turn] = {}

    def take(pk: int, turn: Turn) -> bool:
        if free := turn.unit not in barred:
            barred.add(turn.unit)
            taken[pk] = turn
        return free

    for place in queues.pop(None, []):
        take(*place)
    loads = Counter({holder: len(queue) for holder, queue in queues.items()})
    # The start of a queue may be in the browser of a coder who has begun.
    begun = set(round_.assignments.filter(state=State.DONE).values_list("coder_id", flat=True).distinct())
    spare = {holder: queue[MAX_PREFETCH if holder in begun else 0 :] for holder, queue in queues.items()}
    while givers := [holder for holder in spare if spare[holder] and loads[holder] > len(taken) + 1]:
        giver = max(givers, key=loads.__getitem__)
        loads[giver] -= take(*spare[giver].pop())
    ids = list(taken)
    for start in range(0, len(ids), 900):
        moved = Assignment.objects.filter(pk__in=ids[start : start + 900])
        moved.filter(coder=None).delete()
        moved.update(state=State.RELEASED)
    return list(taken.values())


def _barred(round_: Round, coders: Sequence[int]) -> set[tuple[int, int]]:
    """The (unit, coder) pairs that would give a coder a second vote."""
    held = round_.assignments.filter(coder__in=coders).exclude(state=State.RELEASED)
    pairs = set(held.values_list("unit_id", "coder_id"))
    if round_.design.get("kind") == "tie_break":
        pairs |= votes_on(round_.sample.units.values("unit"))
    return pairs


def votes_on(units: QuerySet[Any, Any]) -> set[tuple[int, int]]:
    """Who has answered each unit in any round, or is about to."""
    turns = Assignment.objects.filter(
        Q(state=State.DONE) | Q(state=State.WAITING, round__closed_at=None),
        unit__in=units,
        round__in=Round.objects.all(),
    )
    return set(turns.exclude(coder=None).values_list("unit_id", "coder_id"))


@transaction.atomic
def finish_part(*, member: Member, part: RoundCoder) -> None:
    """End a coder's part in a round. Their answers become final, and what is left goes to the others."""
    round_ = lock_round(part.round)
    ongoing = RoundCoder.objects.filter(pk=part.pk, finished_at=None)
    if not round_.is_open or not ongoing.update(finished_at=timezone.now()):
        return
    waiting = round_.assignments.filter(coder=part.member, state=State.WAITING)
    movable = waiting.filter(MOVABLE).order_by("position", "pk")
    turns = [Turn(*row) for row in movable.values_list("unit_id", "kind")]
    left = waiting.update(state=State.RELEASED, held_until=None)
    hand_on(round_, turns)
    what = "handed in" if member == part.member else "was taken off"
    record(member, "coder_finished", f"{part.member.name} {what} “{round_.name}” with {left:,} units left.")


def hand_on(round_: Round, turns: Sequence[Turn]) -> None:
    if round_.is_first_come:
        append_turns(round_, None, turns)
    elif turns:
        share_out(round_, turns)


def share_out(round_: Round, turns: Sequence[Turn]) -> None:
    """What no coder of the round may take stays as open places, for one who joins."""
    parts = list(round_.coders.filter(is_reference=False, finished_at=None).order_by("pk"))
    waiting = round_.assignments.filter(state=State.WAITING).values_list("coder").annotate(Count("pk"))
    queued = dict(waiting)
    loads = {part.member_id: queued.get(part.member_id, 0) for part in parts}
    barred = _barred(round_, list(loads))
    barred |= {(unit, part.member_id) for part in parts for unit in exposed_units(part)}
    rng = Random(round_.seed)
    for coder, dealt in deal(turns, loads, barred).items():
        append_turns(round_, coder, shuffled(dealt, rng))


def release_work(member: Member) -> None:
    """Hand on the unfinished work of a member who is removed, or may no longer code."""
    ongoing = member.round_parts.filter(finished_at=None, round__in=Round.objects.filter(closed_at=None))
    for part in ongoing.order_by("round_id"):
        finish_part(member=member, part=part)
