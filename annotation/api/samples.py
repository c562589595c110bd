from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from annotation.access import Can, enter
from annotation.api.downloads import ChartFormat, chart_response
from annotation.api.jobs import Accepted
from annotation.models import Sample
from annotation.samples import deletion
from annotation.samples.design import Enlargement, SampleDesign
from annotation.samples.requests import request_balance
from annotation.samples.summary import Stratum, stored_balance, strata_of, units_added_since
from assay.sampling.results import Balance

router = Router(tags=["Samples"])
SAMPLES = "/projects/{int:project_id}/samples/"
SAMPLE = SAMPLES + "{int:sample_id}/"


class SampleOut(Schema):
    id: int
    name: str
    design: str
    is_random: bool
    options: dict[str, Any]
    seed: int | None
    size: int
    frame_size: int
    for_training: bool
    enlarges_id: int | None
    created_at: datetime


class SampleDetail(SampleOut):
    strata: list[Stratum]
    added_since: int = Field(description="Units that came after the draw, and are outside the frame.")

    @staticmethod
    def resolve_strata(sample: Sample) -> list[Stratum]:
        return strata_of(sample)

    @staticmethod
    def resolve_added_since(sample: Sample) -> int:
        return units_added_since(sample)


class SampledUnit(Schema):
    id: str = Field(validation_alias="key")
    stratum: str
    probability: float | None


def _sample(request: HttpRequest, project_id: int, sample_id: int, can: Can = Can.RESEARCH) -> Sample:
    return get_object_or_404(enter(request, project_id, can).project.samples, pk=sample_id)


@router.get(SAMPLES, response=list[SampleOut])
@paginate
def list_samples(request: HttpRequest, project_id: int) -> QuerySet[Sample]:
    return enter(request, project_id, Can.RESEARCH).project.samples.order_by("pk")


@router.post(SAMPLES, response={201: SampleDetail})
def draw_sample(request: HttpRequest, project_id: int, design: SampleDesign) -> Sample:
    from annotation.samples import draw

    return draw.draw_sample(member=enter(request, project_id, Can.RESEARCH), design=design)


@router.get(SAMPLE, response=SampleDetail)
def get_sample(request: HttpRequest, project_id: int, sample_id: int) -> Sample:
    return _sample(request, project_id, sample_id)


@router.delete(SAMPLE, response={204: None})
def delete_sample(request: HttpRequest, project_id: int, sample_id: int) -> None:
    """Only a sample that no round, import or larger sample uses."""
    member = enter(request, project_id, Can.RESEARCH)
    deletion.delete_sample(member=member, sample=get_object_or_404(member.project.samples, pk=sample_id))


@router.post(SAMPLE + "enlargements/", response={201: SampleDetail})
def enlarge_sample(request: HttpRequest, project_id: int, sample_id: int, enlargement: Enlargement) -> Sample:
    """Makes a new sample that holds this one, with new inclusion probabilities."""
    from annotation.samples import draw

    member = enter(request, project_id, Can.RESEARCH)
    sample = get_object_or_404(member.project.samples, pk=sample_id)
    return draw.enlarge_sample(member=member, sample=sample, enlargement=enlargement)


@router.get(SAMPLE + "units/", response=list[SampledUnit])
@paginate
def list_sampled_units(request: HttpRequest, project_id: int, sample_id: int) -> QuerySet[Any]:
    """Refused while you code blind, since a stratum can be a model's prediction."""
    sample = _sample(request, project_id, sample_id, Can.SEE_ANSWERS)
    return sample.units.annotate(key=F("unit__key")).order_by("unit_id")


@router.get(SAMPLE + "balance/", response={200: Balance, 202: Accepted})
def get_sample_balance(request: HttpRequest, project_id: int, sample_id: int) -> Balance | Status[Any]:
    """The sample against the corpus. The first call starts the job that compares them."""
    sample = _sample(request, project_id, sample_id)
    return stored_balance(sample) or Status(202, {"id": sample.pk, "job": request_balance(sample)})


@router.get(SAMPLE + "balance/chart/")
def get_sample_chart(
    request: HttpRequest, project_id: int, sample_id: int, by: str, format: ChartFormat = "svg"
) -> HttpResponse:
    from assay.charts.sampling import balance_chart

    sample = _sample(request, project_id, sample_id)
    balance = stored_balance(sample)
    for comparison in balance.comparisons if balance else []:
        if comparison.by == by:
            return chart_response(balance_chart(comparison), f"{sample.name} by {by}", format)
    raise Http404
