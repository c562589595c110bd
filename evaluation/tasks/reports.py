from assay_jobs.registry import task
from evaluation.models import Report


@task(lane="long")
def write_report(*, report_id: int, group_by: str | None) -> dict[str, int]:
    from evaluation.reports.writing import write_files

    report = Report.objects.get(pk=report_id)
    if report.as_of is None:
        write_files(report, group_by)
    return {"report": report.pk}
