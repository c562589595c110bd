from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import Can
from annotation.imports.columns import metadata_columns
from annotation.models import Member
from annotation.samples.deletion import is_unused
from annotation.samples.requests import request_balance
from annotation.samples.summary import stored_balance, strata_of, units_added_since
from assay.gold.fitness import MIN_UNITS
from frontend.pages import project_page, show


def samples(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    return show(
        request,
        member,
        "samples/list.html",
        samples=project.samples.order_by("-pk").prefetch_related("rounds"),
    )


def new_sample(request: HttpRequest, member: Member) -> HttpResponse:
    total = member.project.units.count()
    columns = metadata_columns(member.project)
    return show(request, member, "samples/new.html", total=total, columns=columns, advised=MIN_UNITS)


def sample(request: HttpRequest, member: Member, sample_id: int) -> HttpResponse:
    sample = get_object_or_404(member.project.samples, pk=sample_id)
    balance = stored_balance(sample)
    return show(
        request,
        member,
        "samples/detail.html",
        sample=sample,
        strata=strata_of(sample),
        added_since=units_added_since(sample),
        is_unused=is_unused(sample),
        balance=balance,
        job=None if balance else request_balance(sample),
    )


urlpatterns = [
    project_page("samples/", samples, Can.RESEARCH, "samples"),
    project_page("samples/new/", new_sample, Can.RESEARCH, "new-sample"),
    project_page("samples/<int:sample_id>/", sample, Can.RESEARCH, "sample"),
]
