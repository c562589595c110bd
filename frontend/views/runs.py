"""The leaderboard, the upload form and a run's own page."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode

from annotation.access import Can
from annotation.codebooks.versions import latest_version
from annotation.jobs import jobs_on_show
from annotation.models import Member
from assay.inputs import Input, Name
from assay.scoring.findings import Comparison
from evaluation.gold.finding import chosen_gold_set, current_gold_sets, frozen_gold_set
from evaluation.gold.options import Part
from evaluation.scores.finding import scores_of
from evaluation.scores.leaderboard import compared_views, leaderboard
from evaluation.scores.questions import Question
from evaluation.scores.stored import stored_or_job
from evaluation.scores.view import open_parts
from evaluation.tasks.runs import score_run, store_run
from frontend.pages import asked, project_page, show


class BoardChoice(Input):
    gold_set: int | None = None
    variable: Name | None = None
    part: Part | None = None


def runs(request: HttpRequest, member: Member) -> HttpResponse:
    project, choice = member.project, asked(request, BoardChoice)
    gold_set = chosen_gold_set(project, choice.gold_set)
    every_run = project.runs.defer("prompt", "training_units").order_by("-pk")
    context: dict[str, Any] = {"others": every_run}
    if gold_set:
        board = leaderboard(gold_set, choice.variable, choice.part)
        context = {
            "board": board,
            "parts": open_parts(gold_set),
            "others": every_run.exclude(pk__in=[entry.run for entry in board.entries]),
            "query": urlencode({"variable": board.variable, "part": board.part}),
        }
    jobs = jobs_on_show(member, store_run, score_run)
    gold_sets = current_gold_sets(project)
    return show(
        request, member, "runs/list.html", gold_set=gold_set, gold_sets=gold_sets, jobs=jobs, **context
    )


def comparison(request: HttpRequest, member: Member, gold_set_id: int) -> HttpResponse:
    choice = asked(request, BoardChoice)
    gold_set = frozen_gold_set(member.project, gold_set_id)
    board = leaderboard(gold_set, choice.variable, choice.part)
    views = compared_views(gold_set, board.variable, board.part)
    found, job = stored_or_job("comparison", Comparison, views, Question(variable=board.variable))
    if job:
        return show(request, member, "parts/awaited.html", job=job)
    scores = {entry.name: entry.score for entry in board.entries}
    return show(request, member, "runs/comparison.html", found=found, board=board, scores=scores)


def new_run(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    version = latest_version(project)
    url = request.build_absolute_uri(reverse("api:upload_run", args=[project.pk]))
    return show(
        request,
        member,
        "runs/new.html",
        variables=version.codebook.scored if version else [],
        gold_sets=current_gold_sets(project).order_by("-frozen_at"),
        curl=f'curl -H "Authorization: Bearer $ASSAY_TOKEN" -F file=@predictions.csv -F model=my-model {url}',
    )


def run(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run = get_object_or_404(member.project.runs, pk=run_id)
    scores = list(scores_of(member.project).filter(run=run).defer("figure_data").reverse())
    version = latest_version(member.project)
    variables = version.codebook.scored if version else []
    return show(
        request,
        member,
        "runs/run.html",
        run=run,
        scores=scores,
        untried=current_gold_sets(member.project).exclude(pk__in=[score.gold_set_id for score in scores]),
        strata=[v.name for v in variables if v.name in run.variables and v.codes and v.type != "multilabel"],
    )


def newest_score(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    """Where an upload leads: to its score, or to the run if there is no gold set yet."""
    run = get_object_or_404(member.project.runs, pk=run_id)
    if score_id := run.scores.order_by("pk").values_list("pk", flat=True).last():
        return redirect("score", run.project_id, score_id)
    return redirect("run", run.project_id, run.pk)


urlpatterns = [
    project_page("runs/", runs, Can.MODEL, "runs"),
    project_page("runs/new/", new_run, Can.MODEL, "new-run"),
    project_page("runs/comparison/<int:gold_set_id>/", comparison, Can.MODEL, "run-comparison"),
    project_page("runs/<int:run_id>/", run, Can.MODEL, "run"),
    project_page("runs/<int:run_id>/score/", newest_score, Can.MODEL, "newest-score"),
]
