from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import Can, blind_rounds
from annotation.corpus import UnitFilter, find_units
from annotation.imports.columns import metadata_columns
from annotation.models import Member
from frontend.pages import PAGE_SIZE, asked, project_page, show


def units(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    wanted = asked(request, UnitFilter)
    # The form always sends a column, and an empty field beside it means no filter.
    applied = wanted if wanted.value else wanted.model_copy(update={"column": ""})
    found, following = find_units(project, applied, PAGE_SIZE)
    return show(
        request,
        member,
        "corpus/list.html",
        units=found,
        following=following,
        wanted=wanted,
        total=project.units.count(),
        columns=metadata_columns(project),
        samples=project.samples.order_by("pk"),
    )


def unit(request: HttpRequest, member: Member, unit_id: int) -> HttpResponse:
    unit = get_object_or_404(member.project.units, pk=unit_id)
    places = {place.sample_id: place for place in unit.samples.all()}
    samples = [(sample, places.get(sample.pk)) for sample in member.project.samples.order_by("pk")]
    # A probability tells the stratum, which can be a model's prediction.
    is_blind = blind_rounds(member).exists()
    return show(request, member, "corpus/unit.html", unit=unit, samples=samples, is_blind=is_blind)


urlpatterns = [
    project_page("texts/", units, Can.RESEARCH, "units"),
    project_page("texts/<int:unit_id>/", unit, Can.RESEARCH, "unit"),
]
