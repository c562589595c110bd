from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from annotation.access import Can, enter
from annotation.models import Assignment, Coding, Member, Round, RoundCoder
from annotation.rounds import opening, staffing, training
from annotation.rounds.options import NewRound
from annotation.rounds.progress import Progress, round_progress
from annotation.rounds.reference import ReferenceAnswer, give_reference_answers, reference_turns
from annotation.rounds.remarks import remarks
from annotation.rounds.training import TrainingResult
from assay.codebook import Answers
from assay.inputs import Id, Input

router = Router(tags=["Rounds"])

ROUNDS = "/projects/{int:project_id}/rounds/"
ROUND = ROUNDS + "{int:round_id}/"


class RoundOut(Schema):
    id: int
    name: str
    purpose: Round.Purpose
    sample_id: int
    codebook_version: int = Field(alias="codebook_version.number")
    design: dict[str, Any]
    seed: int | None
    pass_mark: float | None
    gate_id: int | None
    retest_of_id: int | None
    exposed_units: int = Field(description="Units on which some coder cannot be independent any more.")
    created_at: datetime
    closed_at: datetime | None


class NewCoder(Input):
    member: Id
    as_reference: bool = False


class ReferenceOut(Schema):
    unit: str = Field(alias="unit.key")
    text: str | None = Field(alias="unit.text")
    answers: Answers | None
    explanation: str | None


class Changed(Schema):
    changed: int


class RemarkOut(Schema):
    unit: str = Field(alias="assignment.unit.key")
    coder: str = Field(alias="assignment.coder.name")
    answers: Answers
    comment: str
    flagged: bool
    late: bool
    independent: bool
    saved_at: datetime


def _enter_round(
    request: HttpRequest, project_id: int, round_id: int, can: Can = Can.RESEARCH
) -> tuple[Member, Round]:
    member = enter(request, project_id, can)
    return member, get_object_or_404(member.project.rounds, pk=round_id)


def _part(round_: Round, member_id: int) -> RoundCoder:
    return get_object_or_404(round_.coders, member_id=member_id)


@router.get(ROUNDS, response=list[RoundOut])
@paginate
def list_rounds(request: HttpRequest, project_id: int) -> QuerySet[Round]:
    rounds = enter(request, project_id, Can.RESEARCH).project.rounds
    return rounds.select_related("codebook_version").defer("codebook_version__content").order_by("pk")


@router.post(ROUNDS, response={201: RoundOut})
def open_round(request: HttpRequest, project_id: int, options: NewRound) -> Round:
    """`{"units": 100}` is enough: all coders then code 100 random units with the latest codebook."""
    return opening.open_round(member=enter(request, project_id, Can.RESEARCH), options=options)


@router.get(ROUND, response=RoundOut)
def get_round(request: HttpRequest, project_id: int, round_id: int) -> Round:
    return _enter_round(request, project_id, round_id)[1]


@router.delete(ROUND, response={204: None})
def delete_round(request: HttpRequest, project_id: int, round_id: int) -> None:
    """Only an open round with no codings can be deleted."""
    member, round_ = _enter_round(request, project_id, round_id)
    opening.delete_round(member=member, round_=round_)


@router.post(ROUND + "close/", response=RoundOut)
def close_round(request: HttpRequest, project_id: int, round_id: int) -> Round:
    """Final. Answers that still arrive are kept as late, and enter no figure."""
    member, round_ = _enter_round(request, project_id, round_id)
    return opening.close_round(member=member, round_=round_)


@router.get(ROUND + "progress/", response=Progress)
def get_round_progress(request: HttpRequest, project_id: int, round_id: int) -> Progress:
    return round_progress(_enter_round(request, project_id, round_id)[1])


@router.post(ROUND + "coders/", response=Progress)
def add_round_coder(request: HttpRequest, project_id: int, round_id: int, new: NewCoder) -> Progress:
    member, round_ = _enter_round(request, project_id, round_id)
    coder = staffing.members_who_code(member.project, [new.member])[0]
    staffing.add_coder(member=member, round_=round_, coder=coder, as_reference=new.as_reference)
    return round_progress(round_)


@router.delete(ROUND + "coders/{int:member_id}/", response=Progress)
def remove_round_coder(request: HttpRequest, project_id: int, round_id: int, member_id: int) -> Progress:
    """Their codings stay, and their unfinished units go to the other coders."""
    member, round_ = _enter_round(request, project_id, round_id)
    staffing.finish_part(member=member, part=_part(round_, member_id))
    return round_progress(round_)


@router.post(ROUND + "coders/{int:member_id}/admit/", response=Progress)
def admit_round_coder(request: HttpRequest, project_id: int, round_id: int, member_id: int) -> Progress:
    """Let a coder in who has not passed the training. Their training record says so."""
    member, round_ = _enter_round(request, project_id, round_id)
    training.waive_gate(member=member, part=_part(round_, member_id))
    return round_progress(round_)


@router.get(ROUND + "reference/", response=list[ReferenceOut])
@paginate
def list_reference_answers(request: HttpRequest, project_id: int, round_id: int) -> QuerySet[Assignment]:
    """The units that need the researcher's answer, with that answer where it is given."""
    round_ = _enter_round(request, project_id, round_id, Can.SEE_ANSWERS)[1]
    return reference_turns(round_)


@router.put(ROUND + "reference/", response=Changed)
def put_reference_answers(
    request: HttpRequest, project_id: int, round_id: int, given: list[ReferenceAnswer]
) -> Changed:
    """Give or correct the right answers. Units that are not listed keep theirs."""
    member, round_ = _enter_round(request, project_id, round_id)
    return Changed(changed=give_reference_answers(member=member, round_=round_, given=given))


@router.get(ROUND + "remarks/", response=list[RemarkOut])
@paginate
def list_remarks(request: HttpRequest, project_id: int, round_id: int) -> QuerySet[Coding]:
    """Codings with a comment or a flag, and those that are late or not independent."""
    return remarks(_enter_round(request, project_id, round_id, Can.SEE_ANSWERS)[1])


@router.get("/projects/{int:project_id}/training/", response=list[TrainingResult])
def get_training_record(request: HttpRequest, project_id: int) -> list[TrainingResult]:
    """Each coder's result in each training round."""
    return training.training_record(enter(request, project_id, Can.RESEARCH).project)
