"""A coder's next units, and the ones behind them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from threading import Lock
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Q
from django.http import Http404
from pydantic import TypeAdapter
from pydantic_core import from_json

from annotation.codings.exposure import due_for_retest
from annotation.codings.pool import hold_places, may_yet_get_places
from annotation.codings.revisions import newest_codings
from annotation.codings.shown import MAX_PREFETCH, Feedback, PastUnit, Queue, State, shown_unit
from annotation.models import Assignment, Member, Round, RoundCoder
from annotation.rounds.progress import own_tally
from annotation.rounds.reference import reference_codings
from annotation.rounds.training import TrainingResult, compare, is_through_gate, training_results
from annotation.sql import find, run
from assay.markup import markdown_to_html

WAITING, DONE = Assignment.State.WAITING, Assignment.State.DONE

# Threads that wait for SQLite's write lock sleep and poll, and an unlucky one waits for seconds.
_SQLITE_LINE = Lock()

# SQLite gives them as text.
_PUBLIC_IDS = TypeAdapter(dict[int, UUID])

_AHEAD = """
SELECT id, public_id FROM annotation_assignment a
WHERE round_id = %(round)s AND coder_id = %(coder)s AND state = 'waiting' {ready}
ORDER BY position, id LIMIT {count:d}
"""
_HAS_REFERENCE = """AND EXISTS (
    SELECT 1 FROM annotation_assignment
    WHERE round_id = a.round_id AND unit_id = a.unit_id AND kind = 'reference' AND state = 'done'
)"""
_TEXTS = """
SELECT a.id, text, metadata FROM annotation_assignment a JOIN annotation_unit u ON u.id = unit_id
WHERE a.id IN ({})
"""


class Work(Queue):
    state: State
    done: int
    total: int
    # In a training round, once they have coded all of it.
    training: TrainingResult | None


def own_part(member: Member, round_id: int, *, lock: bool = False) -> RoundCoder:
    if round_id >= 2**63:  # SQLite refuses to compare with such a number.
        raise Http404
    round_ = find(
        Round, "id = %s AND project_id = %s", round_id, member.project_id, lock="SHARE" if lock else None
    )
    # An import's rounds are closed, so an open one with a source is being written or deleted.
    if not round_ or (round_.is_open and round_.source_id):
        raise Http404
    if lock and round_.is_first_come:
        # Its coders share one pool, so they take turns. The first coder's row stands for the pool.
        find(RoundCoder, "round_id = %s ORDER BY id", round_id, lock="NO KEY UPDATE")
    own = "round_id = %s AND member_id = %s"
    if not (part := find(RoundCoder, own, round_id, member.pk, lock="NO KEY UPDATE" if lock else None)):
        raise Http404
    part.round, part.member = round_, member
    return part


@contextmanager
def locked_part(member: Member, round_id: int) -> Iterator[RoundCoder]:
    """A transaction that keeps out `lock_round` and the member's other requests, but not other coders."""
    with _SQLITE_LINE if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield own_part(member, round_id, lock=True)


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
    """The caller is within `locked_part`."""
    round_ = part.round
    if not count or _stopped(part):
        return Queue(queue=[], units=[])
    ready = ""
    if round_.is_training and not part.is_reference:
        ready = _HAS_REFERENCE
    elif round_.is_first_come and not part.is_reference and hold_places(part):
        # What is mixed in waits until the coder has come that far.
        ready = "AND position < %(taken)s"
    values = {"round": round_.pk, "coder": part.member_id, "taken": part.places_taken}
    ahead = run(_AHEAD.format(ready=ready, count=count), values)
    queue = _PUBLIC_IDS.validate_python(dict(ahead))
    units, held = [], set(have)
    if missing := [pk for pk, name in queue.items() if name not in held]:
        found = {pk: rest for pk, *rest in run(_TEXTS.format(", ".join(["%s"] * len(missing))), missing)}
        project = part.member.project
        units = [shown_unit(project, queue[pk], found[pk][0], from_json(found[pk][1])) for pk in missing]
    return Queue(queue=list(queue.values()), units=units)


def start_work(*, member: Member, round_id: int, count: int) -> Work:
    with locked_part(member, round_id) as part:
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
        done = done.filter(pk__in=newest_codings().filter(flagged=True).values("assignment"))
    page = list(done.select_related("unit").order_by("-position", "-pk")[:MAX_PREFETCH])
    last = {c.assignment_id: c for c in newest_codings().filter(assignment__in=page)}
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
