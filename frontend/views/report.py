"""The page that makes a report and offers its files."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from annotation.access import Can, blind_rounds
from annotation.imports.columns import metadata_columns
from annotation.models import Member
from assay_jobs.models import UNFINISHED
from evaluation.gold.finding import chosen_gold_set, current_gold_sets
from evaluation.reports.outdated import is_outdated
from evaluation.reports.requests import NewReport, reports_of
from evaluation.scores.finding import latest_scores
from frontend.pages import asked, paginate, project_page, show


def report(request: HttpRequest, member: Member) -> HttpResponse:
    project, wanted = member.project, asked(request, NewReport)
    if (gold_set := chosen_gold_set(project, wanted.gold_set)) is None:
        return show(request, member, "report/page.html")
    reports = reports_of(project).filter(gold_set__in=gold_set.versions)
    written = reports.exclude(as_of=None)
    newest, latest = reports.first(), written.first()
    jobs = reports.filter(Q(job__status__in=UNFINISHED) | Q(pk=newest.pk if newest else None))
    return show(
        request,
        member,
        "report/page.html",
        gold_set=gold_set,
        gold_sets=list(dict.fromkeys([*current_gold_sets(project), gold_set])),
        runs=[score.run for score in latest_scores(gold_set).defer("figure_data")],
        wanted=wanted,
        columns=metadata_columns(project),
        latest=latest,
        is_outdated=latest and is_outdated(latest),
        page=paginate(request, written[1:]),
        jobs=[each.job for each in jobs if each.job],
        blind_in=blind_rounds(member).first(),
    )


urlpatterns = [project_page("report/", report, Can.RESEARCH, "report")]
