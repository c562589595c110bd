"""A coder's next units, and the ones behind them."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Q, Subquery
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.codings.exposure import due_for_retest
from annotation.codings.pool import hold_places, may_yet_get_places
from annotation.codings.shown import MAX_PREFETCH, Feedback, PastUnit, Queue, State, shown_unit
from annotation.models import Assignment, Coding, Member, RoundCoder
from annotation.rounds.progress import own_tally
from annotation.rounds.reference import reference_codings
from annotation.rounds.training import TrainingResult, compare, is_through_gate, training_results
from assay.markup import markdown_to_html

WAITING, DONE = Assignment.State.WAITING, Assignment.State.DONE


class Work(Queue):
    state: State
    done: int
    total: int
    # In a training round, once they have coded all of it.
    training: TrainingResult | None


def own_part(member: Member, round_id: int, *, lock: bool = False) -> RoundCoder:
    """With `lock` this takes the round's lock, as `lock_round` does, in the same query."""
    parts = RoundCoder.objects.select_related("round")
    if lock:
        parts = parts.select_for_update(no_key=True, of=("round", "self"))
    part = get_object_or_404(parts, member=member, round_id=round_id)
    part.member = member
    return part


def _stopped(part: RoundCoder) -> State | None:
    if not part.round.is_open:
        return "closed"
    if part.finished_at:
        return "handed_in"
    if part.round.gate_id and not part.admitted:
        if not is_through_gate(part):
            return "gated"
        part.admitted = True
        part.save(update_fields=["admitted"])
    return None


def next_units(part: RoundCoder, count: int, have: Collection[UUID]) -> Queue:
    """The caller holds the round's lock."""
    round_ = part.round
    if not count or _stopped(part):
        return Queue(queue=[], units=[])
    waiting = Assignment.objects.filter(round=round_.pk, coder=part.member_id, state=WAITING)
    if not part.is_reference:
        if round_.is_training:
            waiting = waiting.filter(unit__in=reference_codings(round_).values("assignment__unit"))
        elif round_.is_first_come and hold_places(part):
            # What is mixed in waits until the coder has come that far.
            waiting = waiting.filter(position__lt=part.places_taken)
    ahead = waiting.order_by("position", "pk").values_list("pk", "public_id")[:count]
    queue = {pk: public_id for pk, public_id in ahead if public_id}
    missing = Assignment.objects.filter(pk__in=[pk for pk, name in queue.items() if name not in have])
    found = {pk: rest for pk, *rest in missing.values_list("pk", "unit__text", "unit__metadata")}
    project = part.member.project
    units = [shown_unit(project, name, *found[pk]) for pk, name in queue.items() if pk in found]
    return Queue(queue=list(queue.values()), units=units)


def start_work(*, member: Member, round_id: int, count: int) -> Work:
    with transaction.atomic():
        part = own_part(member, round_id, lock=True)
        ahead = next_units(part, count, ())
        state = "coding" if ahead.queue else _stopped(part) or _why_nothing(part)
    tally = own_tally(part)
    trained = part.round.is_training and not part.is_reference and state in ("done", "handed_in", "closed")
    return Work(
        queue=ahead.queue,
        units=ahead.units,
        state=state,
        done=tally.done,
        total=tally.total if state != "done" else tally.done,
        training=training_results(part.round, member)[0] if trained else None,
    )


def _why_nothing(part: RoundCoder) -> State:
    if part.round.assignments.filter(coder=part.member_id, state=WAITING).exists():
        return "awaiting_answers"
    if part.round.is_first_come and not part.is_reference and may_yet_get_places(part):
        return "held_by_others"
    return "done"


def feedback_on(part: RoundCoder, assignment: Assignment) -> Feedback | None:
    """Only for a training unit that the coder has answered, and against their first answer."""
    if not part.round.is_training or part.is_reference:
        return None
    own = assignment.codings.order_by("revision").first()
    right = reference_codings(part.round).filter(assignment__unit=assignment.unit_id).first()
    if own is None or right is None or own.late:
        return None
    return Feedback(
        answers=right.answers,
        explanation_html=markdown_to_html(right.comment),
        matches=compare(part.round.codebook_version.codebook, own.answers, right.answers),
    )


def past_units(part: RoundCoder, *, before: UUID | None, flagged: bool) -> list[PastUnit]:
    """What the coder has answered in a round that they still work on, the latest first."""
    if not part.round.is_open or part.finished_at:
        return []
    own = part.round.assignments.filter(coder=part.member_id)
    done = own.filter(state=DONE).exclude(due_for_retest(part))
    if before:
        if (edge := own.filter(public_id=before).first()) is None:
            raise Http404
        done = done.filter(Q(position__lt=edge.position) | Q(position=edge.position, pk__lt=edge.pk))
    if flagged:
        newest = Coding.objects.filter(assignment=OuterRef("pk")).order_by("-revision")
        done = done.alias(is_flagged=Subquery(newest.values("flagged")[:1])).filter(is_flagged=True)
    page = list(done.select_related("unit").order_by("-position", "-pk")[:MAX_PREFETCH])
    last = {c.assignment_id: c for c in Coding.objects.filter(assignment__in=page).order_by("revision")}
    return [
        PastUnit(
            unit=shown_unit(part.member.project, turn.public_id, turn.unit.text, turn.unit.metadata),
            answers=last[turn.pk].answers,
            comment=last[turn.pk].comment,
            flagged=last[turn.pk].flagged,
            feedback=feedback_on(part, turn),
        )
        for turn in page
        if turn.public_id
    ]
