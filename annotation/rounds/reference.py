"""The researcher's answers, which training and known-answer units are measured against."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, QuerySet
from pydantic import Field

from annotation.access import Can
from annotation.codings.revisions import Revision, add_revision
from annotation.models import Assignment, Coding, Member, Round, RoundCoder
from annotation.rounds.spread import Turn
from annotation.rounds.turns import append_turns, lock_open_round
from assay.codebook import check_answers
from assay.errors import InputError
from assay.inputs import Input, Name, Prose

REFERENCE = Assignment.Kind.REFERENCE


class ReferenceAnswer(Input):
    unit: Name = Field(description="The unit's id.")
    answers: dict[str, Any]
    explanation: Prose = ""


def reference_codings(round_: Round) -> QuerySet[Coding]:
    return Coding.objects.filter(assignment__round=round_, assignment__kind=REFERENCE, counts=True)


def reference_turns(round_: Round) -> QuerySet[Assignment]:
    """Each with its `answers` and `explanation`, if it has any."""
    given = Coding.objects.filter(assignment=OuterRef("pk"), counts=True)
    # The kind says as much, but has no index.
    researchers = list(round_.coders.filter(is_reference=True).values_list("member", flat=True))
    return (
        round_.assignments.filter(coder__in=researchers, kind=REFERENCE)
        .exclude(state=Assignment.State.RELEASED)
        .annotate(answers=given.values("answers"), explanation=given.values("comment"))
        .prefetch_related("unit")
        .order_by("pk")
    )


def appoint_reference(round_: Round, member: Member, units: Sequence[int]) -> RoundCoder:
    """Ask the member for answers to these units. What they gave under the same codebook is used again."""
    if not Can.RESEARCH.allows(member):
        raise InputError(f"{member.name} is no researcher, so cannot give the right answers.")
    if round_.coders.filter(member=member, is_reference=False).exists():
        raise InputError(
            f"{member.name} cannot both code this round blind and give its right answers. "
            "Take them off the coders, or choose another researcher for the answers."
        )
    part, _ = RoundCoder.objects.update_or_create(
        round=round_, member=member, defaults={"is_reference": True, "finished_at": None}
    )
    append_turns(round_, member.pk, [Turn(unit, REFERENCE) for unit in units])
    asked = round_.assignments.filter(coder=member, state=Assignment.State.WAITING)
    given = Coding.objects.filter(
        assignment__round__in=Round.objects.filter(codebook_version=round_.codebook_version),
        assignment__coder=member,
        assignment__kind=REFERENCE,
        assignment__unit__in=asked.values("unit"),
        counts=True,
    )
    newest = {c.assignment.unit_id: c for c in given.select_related("assignment__round").order_by("pk")}
    for assignment in asked.filter(unit__in=given.values("assignment__unit")):
        coding = newest[assignment.unit_id]
        # Outside training the comment was for researchers only, and here coders may read it.
        explanation = coding.comment if coding.assignment.round.is_training else ""
        add_revision(assignment, Revision(coding.answers, explanation))
    return part


@transaction.atomic
def give_reference_answers(*, member: Member, round_: Round, given: Sequence[ReferenceAnswer]) -> int:
    """Store all of them or none. Returns how many were new or changed."""
    round_ = lock_open_round(round_)
    if not round_.coders.filter(member=member, is_reference=True, finished_at=None).exists():
        raise InputError(f"You are not the researcher who gives the answers in “{round_.name}”.")
    own = round_.assignments.filter(coder=member).exclude(state=Assignment.State.RELEASED)
    asked = dict(own.values_list("unit__key", "pk"))
    turns = own.in_bulk([asked[answer.unit] for answer in given if answer.unit in asked])
    stored = reference_codings(round_).values_list("assignment__unit__key", "answers", "comment")
    current = {key: Revision(answers, comment) for key, answers, comment in stored}
    codebook = round_.codebook_version.codebook
    changed, listed = 0, set()
    for row, answer in enumerate(given, 1):
        try:
            if answer.unit in listed:
                raise InputError("It is listed twice.")
            if answer.unit not in asked and answer.unit not in current:
                raise InputError("The round asks for no answer to it.")
            revision = Revision(check_answers(codebook, answer.answers), answer.explanation)
            is_new = revision != current.get(answer.unit)
            if is_new and answer.unit not in asked:
                raise InputError("An earlier researcher gave its answer, which is final.")
        except InputError as error:
            raise InputError(f"Row {row}, unit “{answer.unit}”: {error}") from None
        listed.add(answer.unit)
        if is_new:
            add_revision(turns[asked[answer.unit]], revision)
            changed += 1
    return changed
