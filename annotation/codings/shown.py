"""All that a coder is sent. A unit comes without its id, its kind or any other's answer."""

from typing import Any, Literal
from uuid import UUID

from annotation.models import Project
from assay.codebook import Answers
from assay.figures import Figures

MAX_PREFETCH = 20


class ShownUnit(Figures):
    assignment: UUID
    text: str
    title: str
    context: str
    metadata: dict[str, str]


class Feedback(Figures):
    """The researcher's answers to a training unit, sent once the coder's own are saved."""

    answers: Answers
    explanation_html: str
    matches: dict[str, bool]


class Queue(Figures):
    """`queue` has the coder's next assignments in order, and `units` those that they did not have yet."""

    queue: list[UUID]
    units: list[ShownUnit]


class Saved(Queue):
    revision: int
    # False where it came late or is not independent. It is kept, but enters no figure.
    counts: bool
    late: bool
    feedback: Feedback | None


class PastUnit(Figures):
    unit: ShownUnit
    answers: Answers
    comment: str
    flagged: bool
    feedback: Feedback | None


State = Literal["coding", "gated", "awaiting_answers", "held_by_others", "done", "handed_in", "closed"]


def shown_unit(project: Project, assignment: UUID, text: str | None, metadata: dict[str, Any]) -> ShownUnit:
    def value(column: str) -> str:
        found = metadata.get(column) if column else None
        return "" if found is None else str(found)

    return ShownUnit(
        assignment=assignment,
        text=text or "",
        title=value(project.title_column),
        context=value(project.context_column),
        metadata={column: value(column) for column in project.shown_columns if value(column)},
    )
