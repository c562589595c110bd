"""A score, and a tab for each analysis of it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.http import urlencode

from annotation.access import Can
from annotation.imports.columns import metadata_columns
from annotation.models import Member
from assay.errors import InputError
from assay.figures import Figures
from assay.scoring import findings
from assay.scoring.options import Reading
from assay.scoring.results import METRIC_TITLES
from evaluation.planning.gaps import score_gap
from evaluation.scores import questions
from evaluation.scores.finding import latest_scores, runs_tried, view_of
from evaluation.scores.stored import Kind, stored_or_job
from evaluation.scores.units import UnitsQuestion
from evaluation.scores.view import ScoreView, open_parts
from frontend.confusion import lay_out
from frontend.pages import asked, project_page, show


def score(request: HttpRequest, member: Member, score_id: int) -> HttpResponse:
    view, context = open_score(request, member, score_id)
    found, variable = context["found"], context["variable"]
    return show(
        request,
        member,
        "runs/score.html",
        verdict=view.verdicts.get(variable.name),
        confusion=found.confusion and lay_out(found.confusion, variable.titles),
        reading=view.score.readings.get(variable.name, Reading()),
        gap=score_gap(view, variable.name),
        runs_tried=runs_tried(view.score.gold_set),
        metric_titles=METRIC_TITLES,
        **context,
    )


def errors(request: HttpRequest, member: Member, score_id: int) -> HttpResponse:
    from evaluation.scores.browsing import scored_units

    view, context = open_score(request, member, score_id)
    question = asked(request, UnitsQuestion)
    units = scored_units(view, question)
    following = question.offset + question.limit
    return show(
        request,
        member,
        "runs/errors.html",
        question=question,
        units=units,
        previous=max(question.offset - question.limit, 0),
        following=following if following < units.count else None,
        rivals=latest_scores(view.score.gold_set).exclude(run=view.score.run_id).defer("figure_data"),
        **context,
    )


def open_score(request: HttpRequest, member: Member, score_id: int) -> tuple[ScoreView, dict[str, Any]]:
    question = asked(request, questions.Question)
    view = view_of(member, score_id, question.part)
    name, gold_set = view.name_of(question.variable), view.score.gold_set
    variable = gold_set.variable(name)
    newest = view.score.run.scores.filter(gold_set__in=gold_set.versions).order_by("pk").values("pk").last()
    return view, {
        "view": view,
        "run": view.score.run,
        "gold_set": gold_set,
        "variable": variable,
        "titles": variable.titles,
        "found": view.variable(name),
        "fitness": gold_set.fitness[name],
        "parts": open_parts(gold_set),
        "newer": newest["pk"] if newest and newest["pk"] != score_id else None,
        "query": urlencode({"variable": name, "part": view.part}),
    }


def _analysis_page(
    name: Kind, shape: type[questions.Question], finding: type[Figures], needs: str | None = None
) -> URLPattern:
    """The tab for one kind of analysis. It waits for the option that it `needs`."""

    def tab(request: HttpRequest, member: Member, score_id: int) -> HttpResponse:
        view, context = open_score(request, member, score_id)
        if needs is None or request.GET.get(needs):
            try:
                context["question"] = question = asked(request, shape)
                context["analysis"], context["job"] = stored_or_job(name, finding, [view], question)
                context["asked_query"] = urlencode(question.model_dump(exclude_none=True))
            except InputError as error:
                context["problem"] = error
        return show(request, member, f"runs/{name}.html", columns=metadata_columns(member.project), **context)

    return project_page(f"runs/scores/<int:score_id>/{name}/", tab, Can.SEE_ANSWERS, f"score-{name}")


urlpatterns = [
    project_page("runs/scores/<int:score_id>/", score, Can.MODEL, "score"),
    project_page("runs/scores/<int:score_id>/errors/", errors, Can.SEE_ANSWERS, "score-errors"),
    _analysis_page("groups", questions.GroupsQuestion, findings.GroupScores, needs="column"),
    _analysis_page("coders", questions.CodersQuestion, findings.BesideCoders),
    _analysis_page("shares", questions.SharesQuestion, findings.CorpusShares),
    _analysis_page("criterion", questions.CriterionQuestion, findings.Criterion, needs="measure"),
]
