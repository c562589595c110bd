"""Writing assignments, and the lock that all changes to a round's work take."""

from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Max

from annotation.bulk import insert_rows, paced
from annotation.codings.public_ids import new_public_id
from annotation.models import Assignment, Round
from annotation.rounds.spread import Turn
from assay.errors import InputError


def lock_round(round_: Round) -> Round:
    """The round as it is now. No save or claim runs meanwhile, so none acts on a stale state."""
    return Round.with_incomplete.select_for_update(no_key=True).get(pk=round_.pk)


def lock_open_round(round_: Round) -> Round:
    round_ = lock_round(round_)
    if not round_.is_open:
        raise InputError(f"“{round_.name}” is closed, and a closed round does not change.")
    return round_


def append_turns(round_: Round, coder: int | None, turns: Sequence[Turn]) -> None:
    """Add turns to the end of a coder's order. Without a coder they are open places."""
    own = round_.assignments.filter(coder=coder)
    last = own.aggregate(last=Max("position"))["last"]
    start = 0 if last is None else last + 1
    if coder is None:
        # Coders only look onward in the pool, so a new place must lie beyond where any has looked.
        start = max(start, round_.coders.aggregate(far=Max("pool_position"))["far"] or 0)
    released = own.filter(state=Assignment.State.RELEASED).values_list("unit_id", "kind", "pk")
    earlier = {(unit, kind): pk for unit, kind, pk in released}
    placed = list(enumerate(turns, start))
    Assignment.objects.bulk_update(
        [
            Assignment(pk=pk, position=position, state=Assignment.State.WAITING)
            for position, turn in placed
            if (pk := earlier.get(turn[:2]))
        ],
        ["position", "state"],
        batch_size=200,
    )
    insert_turns(round_, {coder: [(position, turn) for position, turn in placed if turn[:2] not in earlier]})


def insert_turns(round_: Round, placed: Mapping[int | None, Iterable[tuple[int, Turn]]]) -> None:
    """By coder, each turn with its position. They are written in the order of the indexes on the unit."""
    rows = (
        (
            coder,
            position,
            turn.unit,
            str(turn.kind),
            turn.for_all,
            new_public_id(round_.pk, coder) if coder else None,
        )
        for coder, own in placed.items()
        for position, turn in sorted(own, key=lambda each: each[1].unit)
    )
    columns = ["coder_id", "position", "unit_id", "kind", "for_all", "public_id"]
    insert_rows(Assignment, columns, paced(rows), round_id=round_.pk)
