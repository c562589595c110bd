"""A gold set's audits. They hold for all its versions, which share their units."""

from django.db.models import Count, Q, QuerySet

from annotation.models import Assignment, Round, RoundCoder
from evaluation.audits.results import Audit
from evaluation.models import GoldSet, GoldUnit


def audit_rounds(gold_set: GoldSet) -> QuerySet[Round]:
    rounds = gold_set.project.rounds.filter(purpose=Round.Purpose.AUDIT, design__gold_set=gold_set.name)
    return rounds.order_by("pk")


def audits_of(gold_set: GoldSet) -> list[Audit]:
    parts = RoundCoder.objects.filter(round__in=audit_rounds(gold_set), is_reference=False)
    done = Q(
        round__assignments__state=Assignment.State.DONE, round__assignments__kind=Assignment.Kind.REGULAR
    )
    counted = parts.select_related("round__sample", "member").annotate(
        coded=Count("round__assignments", filter=done)
    )
    return [
        Audit(
            round=part.round_id,
            name=part.round.name,
            auditor_id=part.member_id,
            auditor=part.member.name,
            units=part.round.sample.size,
            coded=part.coded,
            is_final=bool(part.finished_at or part.round.closed_at),
        )
        for part in counted.order_by("round_id")
    ]


def final_audits(gold_set: GoldSet) -> list[int]:
    """The rounds of those that are handed in with some answers."""
    return [audit.round for audit in audits_of(gold_set) if audit.is_final and audit.coded]


def not_audited(gold_set: GoldSet) -> QuerySet[GoldUnit]:
    coded = Assignment.objects.filter(
        round__in=audit_rounds(gold_set), kind=Assignment.Kind.REGULAR, codings__counts=True
    )
    return gold_set.units.exclude(unit__in=coded.values("unit"))
