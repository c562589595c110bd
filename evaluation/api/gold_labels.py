from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from annotation.access import Can, enter
from assay.codebook import Answer, Answers
from assay.gold.rules import How
from evaluation.api.gold_sets import GOLD_SET
from evaluation.gold.adjudication import PastDecision, adjudicate, gold_units, past_decisions
from evaluation.gold.corrections import LabelChange, label_changes
from evaluation.gold.finding import gold_set_of
from evaluation.gold.options import Decision
from evaluation.models import GoldUnit

router = Router(tags=["Gold sets"])


class Label(Schema):
    label: Answer | None
    how: How


class LabelledUnit(Schema):
    unit: str = Field(alias="unit.key")
    text: str | None = Field(alias="unit.text")
    is_test: bool
    labels: dict[str, Label] = Field(alias="outcomes")
    votes: list[Answers] = Field(alias="nameless_votes", description="One entry a coder, sorted by answer.")


@router.get(GOLD_SET + "units/", response=list[LabelledUnit])
@paginate
def list_gold_units(
    request: HttpRequest, project_id: int, gold_set_id: int, undecided: bool = False
) -> QuerySet[GoldUnit]:
    """Labels with their votes. With `undecided`, this is the adjudication queue."""
    units = gold_units(gold_set_of(enter(request, project_id, Can.SEE_ANSWERS), gold_set_id))
    return units.filter(undecided=True) if undecided else units


@router.get(GOLD_SET + "adjudications/", response=list[PastDecision])
@paginate
def list_adjudications(request: HttpRequest, project_id: int, gold_set_id: int) -> list[PastDecision]:
    """Newest first, with those that were replaced."""
    return past_decisions(gold_set_of(enter(request, project_id, Can.SEE_ANSWERS), gold_set_id))


@router.post(GOLD_SET + "adjudications/", response={201: LabelledUnit})
def adjudicate_label(request: HttpRequest, project_id: int, gold_set_id: int, decision: Decision) -> GoldUnit:
    """Decides one label of a draft. A decision on a filter can open the variables behind it."""
    member = enter(request, project_id, Can.SEE_ANSWERS)
    return adjudicate(member=member, gold_set=gold_set_of(member, gold_set_id), decision=decision)


@router.get(GOLD_SET + "diff/", response=list[LabelChange])
@paginate
def diff_gold_set(request: HttpRequest, project_id: int, gold_set_id: int) -> list[LabelChange]:
    """The labels that differ from the version before."""
    return label_changes(gold_set_of(enter(request, project_id, Can.SEE_ANSWERS), gold_set_id))
