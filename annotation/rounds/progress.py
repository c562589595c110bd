"""How far a round and its coders are. Nothing here holds an answer."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from django.db.models import Count, Q

from annotation.models import Assignment, Coding, Member, Round, RoundCoder
from annotation.rounds.pace import paces
from annotation.rounds.remarks import remarked_in
from annotation.rounds.training import is_through_gate
from assay.figures import Figures

State = Assignment.State


class Tally(Figures):
    done: int
    total: int


class CoderProgress(Figures):
    id: int
    name: str
    is_reference: bool
    done: int
    total: int
    # Null before their first timed coding.
    seconds_per_unit: float | None
    minutes_left: float | None
    last_saved_at: datetime | None
    finished_at: datetime | None
    waits_at_gate: bool


class Progress(Tally):
    """`done` and `total` count the blind coders' assignments, with the open places."""

    open_places: int
    late: int
    not_independent: int
    coders: list[CoderProgress]


def tallies(rounds: Iterable[Round]) -> dict[int, Tally]:
    rounds = list(rounds)
    references = set(
        RoundCoder.objects.filter(round__in=rounds, is_reference=True).values_list("round", "member")
    )
    # By coder, not by kind, so that the index alone answers it.
    turns = Assignment.objects.filter(round__in=rounds).values_list("round", "coder", "state")
    counts: Counter[tuple[int, str]] = Counter()
    for pk, coder, state, n in turns.annotate(Count("pk")):
        if (pk, coder) not in references:
            counts[pk, state] += n
    done = {round_.pk: counts[round_.pk, State.DONE] for round_ in rounds}
    return {pk: Tally(done=n, total=n + counts[pk, State.WAITING]) for pk, n in done.items()}


class _Counts:
    def __init__(self, round_: Round, only: int | None = None) -> None:
        turns = round_.assignments
        parts = [turns.filter(coder=only), turns.filter(coder=None)] if only else [turns.all()]
        rows = (row for part in parts for row in part.values_list("coder", "state").annotate(Count("pk")))
        self.of = Counter({(coder, state): n for coder, state, n in rows})
        self.open_places = self.of[None, State.WAITING]
        self.takers = round_.coders.filter(is_reference=False, finished_at=None).count()

    def tally(self, part: RoundCoder) -> Tally:
        """In a first-come round the total is a guess: it holds an even share of the pool."""
        done = self.of[part.member_id, State.DONE]
        takes = part.round.is_first_come and not part.is_reference and not part.finished_at
        share = -(-self.open_places // self.takers) if takes else 0
        return Tally(done=done, total=done + self.of[part.member_id, State.WAITING] + share)


def own_tally(part: RoundCoder) -> Tally:
    return _Counts(part.round, part.member_id).tally(part)


def round_progress(round_: Round) -> Progress:
    counts = _Counts(round_)
    set_aside = Coding.objects.filter(remarked_in(round_.assignments.all())).aggregate(
        not_independent=Count("pk", filter=Q(independent=False, late=False, revision=1)),
        late=Count("pk", filter=Q(late=True)),
    )
    by_coder = paces(round_)
    coders = []
    for part in round_.coders.select_related("member").order_by("is_reference", "member__name"):
        tally, row = counts.tally(part), by_coder.get(part.member_id)
        pace = row.seconds_per_unit if row else None
        coders.append(
            CoderProgress(
                id=part.member_id,
                name=part.member.name,
                is_reference=part.is_reference,
                done=tally.done,
                total=tally.total,
                seconds_per_unit=pace,
                minutes_left=None if pace is None else pace * (tally.total - tally.done) / 60,
                last_saved_at=row.last_saved_at if row and round_.design else None,
                finished_at=part.finished_at,
                waits_at_gate=round_.is_open and not part.finished_at and not is_through_gate(part),
            )
        )
    blind = [coder.id for coder in coders if not coder.is_reference]
    done = sum(counts.of[coder, State.DONE] for coder in blind)
    return Progress(
        done=done,
        total=done + counts.open_places + sum(counts.of[coder, State.WAITING] for coder in blind),
        open_places=counts.open_places,
        **set_aside,
        coders=coders,
    )


class OwnRound(Tally):
    """A round as one of its coders sees it."""

    id: int
    name: str
    purpose: str
    is_reference: bool
    is_open: bool
    handed_in: bool
    # The name of the training round that they must pass first.
    waits_for: str | None
    has_feedback: bool


def own_rounds(member: Member) -> list[OwnRound]:
    """Those with work to do come first."""
    parts = member.round_parts.filter(round__in=Round.objects.all()).select_related("round__gate")
    rows = member.assignments.filter(round__in=parts.values("round")).values_list("round", "state")
    counts = Counter({(pk, state): n for pk, state, n in rows.annotate(Count("pk"))})
    rounds = []
    for part in parts.exclude(is_reference=True, round__closed_at__isnull=False).order_by("round_id"):
        round_, done = part.round, counts[part.round_id, State.DONE]
        given = Tally(done=done, total=done + counts[round_.pk, State.WAITING])
        tally = own_tally(part) if round_.is_first_come else given
        gate = round_.gate if round_.is_open and not is_through_gate(part) else None
        rounds.append(
            OwnRound(
                id=round_.pk,
                name=round_.name,
                purpose=round_.purpose,
                is_reference=part.is_reference,
                is_open=round_.is_open,
                handed_in=part.finished_at is not None,
                waits_for=gate.name if gate else None,
                has_feedback=round_.feedback_released_at is not None and not part.is_reference,
                done=tally.done,
                total=tally.total,
            )
        )
    return sorted(rounds, key=lambda own: (not own.is_open, own.handed_in))
