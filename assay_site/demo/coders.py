"""Simulated coders at work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from django.db import connection
from pydantic_core import to_json

from annotation.bulk import insert_rows
from annotation.codings.exposure import exposed_units
from annotation.models import Assignment, Coding, Member, Round
from annotation.rounds.reference import ReferenceAnswer, give_reference_answers
from assay.codebook import Answers, Codebook, check_answers
from assay_site.demo.errors import answer_with_error
from assay_site.demo.news import Item
from assay_site.demo.study import Study, next_working_day

UNITS_A_DAY = 70
# By coder: their errors, as a multiple of the team's, and their usual seconds a unit.
HABITS = {
    "coder-1": (0.8, 24),
    "coder-2": (1.0, 19),
    "coder-3": (1.3, 28),
    "coder-4": (0.9, 21),
    "coder-5": (1.1, 17),
    "researcher": (0.2, 32),
}
# By the variable on which a text is hard: what a coder remarks, and how the researcher explains it.
REMARKS = {
    "service": "A service is mentioned, but is it the subject?",
    "topic": "Two services come up here. I could see it going either way.",
    "tone": "The reaction pulls against the event, so I hesitated on tone.",
    "amount": "The sum is in millions. Please check my unit.",
    "voices": "Does the council count as a voice if it only pays?",
}
EXPLANATIONS = {
    "service": "The service is only mentioned in passing.",
    "topic": "Two services appear, so take the one that changes.",
    "tone": "Tone follows the event in the first sentence, whatever the reactions.",
    "amount": "The sum is in millions, and the answer is in thousands.",
    "voices": "The council is named with the sum but gives no reaction, so it is no voice.",
}


@dataclass(frozen=True)
class Drift:
    """Part of the way through a round, a coder starts to fall back on one answer."""

    coder: str
    variable: str
    answer: str
    after_share: float
    rate: float


def give_right_answers(study: Study, round_: Round) -> None:
    asked = round_.assignments.filter(kind=Assignment.Kind.REFERENCE).order_by("pk")
    given = [
        ReferenceAnswer(unit=key, answers=study.items[key].truth, explanation=_explain(study.items[key]))
        for key in asked.values_list("unit__key", flat=True)
    ]
    give_reference_answers(member=study.researcher, round_=round_, given=given)


def code_round(
    study: Study, round_: Round, coders: Sequence[Member], error_rate: float, drift: Drift | None = None
) -> None:
    """Each coder works through their own queue. It is stored in bulk, as single saves would take too long."""
    columns = ["assignment_id", "answers", "comment", "flagged", "active_seconds", "independent", "counts"]
    start = study.calendar.now
    for coder in coders:
        work = list(_work(study, round_, coder, error_rate, drift, start))
        rows = ((*row, connection.ops.adapt_datetimefield_value(at)) for row, at in work)
        insert_rows(Coding, [*columns, "saved_at"], rows)
        round_.assignments.filter(coder=coder).update(state=Assignment.State.DONE)
        study.calendar.now = max(study.calendar.now, work[-1][1])


def _work(
    study: Study, round_: Round, coder: Member, error_rate: float, drift: Drift | None, clock: datetime
) -> Iterator[tuple[tuple[object, ...], datetime]]:
    rng, codebook = study.rng, round_.codebook_version.codebook
    carelessness, pace = HABITS[coder.name]
    exposed = exposed_units(round_.coders.get(member=coder))
    queue = round_.assignments.filter(coder=coder).order_by("position").values_list("pk", "unit", "unit__key")
    for place, (assignment, unit, key) in enumerate(queue):
        if place % UNITS_A_DAY == 0:
            clock = next_working_day(clock) + timedelta(minutes=rng.randrange(360))
        item = study.items[key]
        answers = _answers(codebook, item, error_rate * carelessness, rng)
        drifts = drift and drift.coder == coder.name and place > drift.after_share * len(queue)
        if drift and drifts and drift.variable in answers and rng.random() < drift.rate:
            answers[drift.variable] = drift.answer
        seconds = pace * rng.lognormvariate(0, 0.3) * (1 if "topic" in answers else 0.35)
        comment = REMARKS[next(iter(item.lures))] if item.lures and rng.random() < error_rate * 2 else ""
        clock += timedelta(seconds=seconds + 1)
        stored, independent = to_json(check_answers(codebook, answers)).decode(), unit not in exposed
        flagged = bool(comment) and rng.random() < 0.2
        yield (assignment, stored, comment, flagged, round(seconds, 1), independent, independent), clock


def _answers(codebook: Codebook, item: Item, error_rate: float, rng: Random) -> Answers:
    answers: Answers = {}
    for variable in codebook.scored:
        if not variable.filter or variable.filter.passes(answers[variable.filter.variable]):
            answers[variable.name] = answer_with_error(variable, item, error_rate, rng)
    return answers


def _explain(item: Item) -> str:
    return " ".join(EXPLANATIONS[name] for name in item.lures if name in item.truth)
