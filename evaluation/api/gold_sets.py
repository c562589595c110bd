from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from annotation.access import Can, enter
from annotation.api.jobs import Accepted
from annotation.models import Round
from assay.gold.fitness import Fitness, Sampling
from assay.gold.rules import VariableSummary
from assay.scoring.options import Target
from evaluation.gold import commitments, drafts
from evaluation.gold.finding import gold_set_of, visible_gold_sets
from evaluation.gold.options import Correction, Freezing, NewGoldSet, TieBreak, VariableTarget
from evaluation.gold.records import Evidence
from evaluation.models import GoldSet

router = Router(tags=["Gold sets"])

GOLD_SETS = "/projects/{int:project_id}/gold-sets/"
GOLD_SET = GOLD_SETS + "{int:gold_set_id}/"


class GoldSetOut(Schema):
    """Counts and figures, and no unit's label."""

    id: int
    name: str
    version: int
    corrects: int | None = Field(alias="corrects_id")
    codebook_version: int = Field(alias="codebook_version.number")
    rounds: list[int]
    created_at: datetime
    counted_at: datetime | None
    frozen_at: datetime | None
    content_hash: str
    units: int = Field(alias="size")
    undecided_units: int
    sampling: Sampling
    variables: dict[str, VariableSummary] = Field(alias="summary")
    evidence: dict[str, Evidence]
    fitness: dict[str, Fitness]
    notes: list[str]
    targets: dict[str, Target]
    first_scored_at: datetime | None
    test_share: float | None
    split_seed: int | None
    revealed_at: datetime | None

    @staticmethod
    def resolve_rounds(gold_set: GoldSet) -> list[int]:
        return sorted(link.round_id for link in gold_set.round_links.all())


class TieBreakOut(Schema):
    round: int = Field(alias="pk")
    name: str


@router.get(GOLD_SETS, response=list[GoldSetOut])
@paginate
def list_gold_sets(request: HttpRequest, project_id: int) -> QuerySet[GoldSet]:
    """Every version. Modellers see the frozen ones."""
    return (
        visible_gold_sets(enter(request, project_id, Can.MODEL))
        .prefetch_related("round_links")
        .order_by("pk")
    )


@router.post(GOLD_SETS, response={202: Accepted})
def create_gold_set(request: HttpRequest, project_id: int, gold_set: NewGoldSet) -> GoldSet:
    """Counts the votes of the rounds into a draft."""
    return drafts.create_gold_set(member=enter(request, project_id, Can.SEE_ANSWERS), request=gold_set)


@router.get(GOLD_SET, response=GoldSetOut)
def get_gold_set(request: HttpRequest, project_id: int, gold_set_id: int) -> GoldSet:
    return gold_set_of(enter(request, project_id, Can.MODEL), gold_set_id)


@router.delete(GOLD_SET, response={204: None})
def discard_gold_set(request: HttpRequest, project_id: int, gold_set_id: int) -> None:
    """Only a draft can be discarded."""
    member = enter(request, project_id, Can.SEE_ANSWERS)
    drafts.discard_draft(member=member, gold_set=gold_set_of(member, gold_set_id))


@router.post(GOLD_SET + "count/", response={202: Accepted})
def count_gold_set(request: HttpRequest, project_id: int, gold_set_id: int) -> GoldSet:
    """Takes in the votes that were cast since the last count. Decisions stand."""
    member = enter(request, project_id, Can.SEE_ANSWERS)
    return drafts.count_again(member=member, gold_set=gold_set_of(member, gold_set_id))


@router.post(GOLD_SET + "tie-breaks/", response={201: TieBreakOut})
def request_gold_votes(request: HttpRequest, project_id: int, gold_set_id: int, ask: TieBreak) -> Round:
    """Opens a round for one more vote on each undecided unit. Count again once it is closed."""
    member = enter(request, project_id, Can.SEE_ANSWERS)
    return drafts.request_votes(member=member, gold_set=gold_set_of(member, gold_set_id), coders=ask.coders)


@router.post(GOLD_SET + "freeze/", response={202: Accepted})
def freeze_gold_set(request: HttpRequest, project_id: int, gold_set_id: int, options: Freezing) -> GoldSet:
    """Its rounds must be closed. Freezing a correction scores the runs again."""
    member = enter(request, project_id, Can.SEE_ANSWERS)
    return drafts.request_freeze(member=member, gold_set=gold_set_of(member, gold_set_id), options=options)


@router.post(GOLD_SET + "corrections/", response={202: Accepted})
def correct_gold_set(
    request: HttpRequest, project_id: int, gold_set_id: int, correction: Correction
) -> GoldSet:
    """Starts the next version as a draft. The answer's `id` is that draft's."""
    member = enter(request, project_id, Can.SEE_ANSWERS)
    return drafts.start_correction(
        member=member, gold_set=gold_set_of(member, gold_set_id), note=correction.note
    )


@router.post(GOLD_SET + "targets/", response=GoldSetOut)
def set_gold_target(
    request: HttpRequest, project_id: int, gold_set_id: int, target: VariableTarget
) -> GoldSet:
    """What a model must reach on one variable. It can be set until the first run is scored."""
    member = enter(request, project_id, Can.RESEARCH)
    gold_set = gold_set_of(member, gold_set_id)
    wanted = Target(**target.model_dump(exclude={"variable"}))
    commitments.set_target(member=member, gold_set=gold_set, name=target.variable, target=wanted)
    return gold_set


@router.post(GOLD_SET + "reveal/", response=GoldSetOut)
def reveal_test_scores(request: HttpRequest, project_id: int, gold_set_id: int) -> GoldSet:
    """Unseals the scores on the test part, for good. The log records who did it."""
    member = enter(request, project_id, Can.RESEARCH)
    gold_set = gold_set_of(member, gold_set_id)
    commitments.reveal_test_scores(member=member, gold_set=gold_set)
    return gold_set
