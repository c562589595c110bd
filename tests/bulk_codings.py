"""Writing many finished codings at once, which is faster than saving each."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic_core import to_json

from annotation.bulk import fetch_rows, insert_rows
from annotation.models import Assignment, Coding, Round
from assay.codebook import Answers


def store_codings(
    round_: Round,
    codings: Sequence[tuple[int, int, Answers]],
    kind: Assignment.Kind = Assignment.Kind.REGULAR,
) -> None:
    """Store (unit pk, member pk, checked answers) in an open round."""
    insert_rows(
        Assignment,
        ["unit_id", "coder_id", "position"],
        _in_sequence(codings),
        round_id=round_.pk,
        kind=kind,
        state=Assignment.State.DONE,
    )
    stored = fetch_rows(round_.assignments.filter(kind=kind).values_list("unit_id", "coder_id", "pk"))
    ids = {(unit, coder): pk for unit, coder, pk in stored}
    rows = ((ids[unit, coder], to_json(answers).decode()) for unit, coder, answers in codings)
    insert_rows(Coding, ["assignment_id", "answers"], rows)


def _in_sequence(codings: Sequence[tuple[int, int, Answers]]) -> Iterator[tuple[int, int, int]]:
    turns: Counter[int] = Counter()
    for unit, coder, _ in codings:
        yield unit, coder, turns[coder]
        turns[coder] += 1
