"""Asking for a report, and finding it again."""

from typing import Literal

from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field

from annotation.imports.columns import require_column
from annotation.models import Member, Project
from assay.errors import InputError
from assay.inputs import Id, Input, Name
from assay_jobs.queue import enqueue
from evaluation.gold.finding import chosen_gold_set
from evaluation.models import Report
from evaluation.tasks.reports import write_report

Extension = Literal["html", "docx", "tex", "zip"]


class NewReport(Input):
    gold_set: Id | None = Field(default=None, description="By default, the one that was frozen last.")
    run: Id | None = Field(default=None, description="By default the best. The others are listed too.")
    texts: bool = Field(default=False, description="Whether the files may hold the units' texts.")
    group_by: Name | None = Field(default=None, description="A metadata column, for figures by group.")


def reports_of(project: Project) -> QuerySet[Report]:
    reports = project.reports.select_related("gold_set", "run", "job")
    return reports.defer("run__prompt", "run__training_units").order_by("-pk")


@transaction.atomic
def request_report(*, member: Member, wanted: NewReport) -> Report:
    if (gold_set := chosen_gold_set(member.project, wanted.gold_set)) is None:
        raise InputError("A report needs a frozen gold set, and this project has none yet.")
    if wanted.run and not gold_set.scores.filter(run=wanted.run).exists():
        raise InputError(f"Run {wanted.run} has no score on “{gold_set.title}”.")
    if wanted.group_by:
        require_column(member.project, wanted.group_by)
    report = member.project.reports.create(gold_set=gold_set, run_id=wanted.run, texts=wanted.texts)
    report.job = enqueue(
        write_report.given(report_id=report.pk, group_by=wanted.group_by),
        title="Write the report",
        project_id=member.project_id,
        user=member.user,
    )
    report.save(update_fields=["job"])
    return report
