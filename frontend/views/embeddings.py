"""Word embeddings and their analogy checks."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import Can
from annotation.imports.columns import metadata_columns
from annotation.jobs import jobs_on_show
from annotation.models import Member
from assay.analogies.options import NO_GENSIM, Training, can_train
from assay.analogies.results import FINDING_TITLES, REACH_TITLES
from evaluation.embeddings.checking import EXAMPLE
from evaluation.embeddings.misses import misses
from evaluation.embeddings.options import MissChoice, NewCheck
from evaluation.tasks.embeddings import check_analogies, store_vectors, train_vectors
from frontend.pages import asked, paginate, project_page, show


def embeddings(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    return show(
        request,
        member,
        "embeddings/list.html",
        embeddings=project.embeddings.prefetch_related("files").order_by("pk"),
        checks=project.analogy_checks.select_related("analogy_set")
        .defer("figure_data", "analogy_set__text")
        .order_by("-pk"),
        sets=project.analogy_sets.exclude(name=EXAMPLE).defer("text").order_by("-pk"),
        example=EXAMPLE,
        defaults=NewCheck(embeddings=[]),
        jobs=jobs_on_show(member, store_vectors, train_vectors, check_analogies),
    )


def add(request: HttpRequest, member: Member) -> HttpResponse:
    return show(
        request,
        member,
        "embeddings/add.html",
        columns=metadata_columns(member.project),
        no_gensim=not can_train() and NO_GENSIM,
        defaults=Training(),
    )


def check(request: HttpRequest, member: Member, check_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.analogy_checks, pk=check_id)
    titles = {"reach_titles": REACH_TITLES, "finding_titles": FINDING_TITLES}
    return show(request, member, "embeddings/check.html", check=found, found=found.figures, **titles)


def model(request: HttpRequest, member: Member, check_id: int) -> HttpResponse:
    found, choice = get_object_or_404(member.project.analogy_checks, pk=check_id), asked(request, MissChoice)
    page, figures = paginate(request, misses(found, choice)), found.figures
    own = next(each for each in figures.models if choice.model in (None, each.name))
    return show(
        request,
        member,
        "embeddings/model.html",
        check=found,
        found=figures,
        model=own,
        origin=found.checked.values_list("origin", flat=True).get(name=own.name),
        choice=choice,
        page=page,
    )


urlpatterns = [
    project_page("embeddings/", embeddings, Can.RESEARCH, "embeddings"),
    project_page("embeddings/add/", add, Can.RESEARCH, "add-embeddings"),
    project_page("embeddings/checks/<int:check_id>/", check, Can.RESEARCH, "analogy-check"),
    project_page("embeddings/checks/<int:check_id>/model/", model, Can.RESEARCH, "analogy-model"),
]
