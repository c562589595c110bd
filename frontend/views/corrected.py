"""A score corrected for coder error: its own tab, and a summary that the score's page loads."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation.access import Can
from annotation.models import Member
from annotation.rounds.staffing import may_code
from assay.correction.results import MODEL_TITLES
from evaluation.audits.finding import audits_of, not_audited
from evaluation.audits.opening import suggested_size
from evaluation.audits.results import Corrected
from evaluation.scores.questions import Question
from evaluation.scores.stored import stored_or_job
from frontend.pages import project_page, show
from frontend.views.scores import open_score


def _context(request: HttpRequest, member: Member, score_id: int) -> dict[str, Any]:
    view, context = open_score(request, member, score_id)
    if context["found"].categories:
        question = Question(variable=context["variable"].name)
        context["corrected"], context["job"] = stored_or_job("corrected", Corrected, [view], question)
    return context


def summary(request: HttpRequest, member: Member, score_id: int) -> HttpResponse:
    return show(request, member, "corrected/summary.html", **_context(request, member, score_id))


def tab(request: HttpRequest, member: Member, score_id: int) -> HttpResponse:
    context = _context(request, member, score_id)
    gold_set = context["gold_set"]
    audits = audits_of(gold_set)
    return show(
        request,
        member,
        "corrected/tab.html",
        audits=audits,
        is_going=not all(audit.is_final for audit in audits),
        suggested=suggested_size(gold_set, context["variable"].name),
        left=not_audited(gold_set).count(),
        others=may_code(member.project).exclude(pk=member.pk),
        model_titles=MODEL_TITLES,
        **context,
    )


urlpatterns = [
    project_page("runs/scores/<int:score_id>/corrected/", tab, Can.RESEARCH, "score-corrected"),
    project_page(
        "runs/scores/<int:score_id>/corrected/summary/", summary, Can.MODEL, "score-corrected-summary"
    ),
]
