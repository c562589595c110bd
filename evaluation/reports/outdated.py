"""Whether a written report still shows the study as it is."""

from django.db.models import Q

from evaluation.audits.finding import audit_rounds
from evaluation.models import Report


def is_outdated(report: Report) -> bool:
    """A score, a reveal of the test part, a correction, an audit or an analogy check came after it."""
    since = report.as_of
    changed = Q(scores__created_at__gt=since) | Q(revealed_at__gt=since) | Q(frozen_at__gt=since)
    handed_in = Q(coders__finished_at__gt=since) | Q(closed_at__gt=since, coders__finished_at=None)
    return (
        report.gold_set.versions.filter(changed).exists()
        or audit_rounds(report.gold_set).filter(handed_in).exists()
        or report.project.analogy_checks.filter(created_at__gt=since).exists()
    )
