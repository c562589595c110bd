"""Deciding single labels by hand. Nothing here shows a coder's name or a prediction."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.log import record
from annotation.models import Coding, Member
from assay.codebook import NOT_APPLICABLE, Answer, ValueMatcher
from assay.errors import InputError
from assay.figures import Figures
from assay.gold.outcomes import Outcome, add_to_summary, forced_by_filter
from evaluation.gold.drafts import lock_draft
from evaluation.gold.options import Decision
from evaluation.gold.rows import settled_fields, standing_decisions
from evaluation.models import GoldSet, GoldUnit


class PastDecision(Figures):
    unit: str
    variable: str
    label: Answer | None
    reason: str
    by: str
    at: datetime


def gold_units(gold_set: GoldSet) -> QuerySet[GoldUnit]:
    """None while the votes are being counted."""
    units = gold_set.units.select_related("unit").order_by("unit_id")
    return units if gold_set.counted_at else units.none()


def find_unit(gold_set: GoldSet, key: str) -> GoldUnit:
    found = (
        "\0" not in key
        and gold_units(gold_set).filter(unit__project_id=gold_set.project_id, unit__key=key).first()
    )
    if not found:
        raise InputError(f"The gold set has no unit “{key:.80}”.")
    return found


def coders_comments(gold_set: GoldSet, row: GoldUnit) -> list[str]:
    codings = Coding.objects.filter(
        assignment__unit=row.unit_id, assignment__round__in=gold_set.rounds.all(), counts=True
    )
    return sorted(codings.exclude(comment="").values_list("comment", flat=True))


def past_decisions(gold_set: GoldSet, **filters: object) -> list[PastDecision]:
    """Newest first."""
    history = gold_set.adjudications.filter(**filters).order_by("-pk")
    rows = history.values_list("unit__key", "variable", "label", "reason", "member__name", "at")
    return [PastDecision(**dict(zip(PastDecision.model_fields, row, strict=True))) for row in rows]


@transaction.atomic
def adjudicate(*, member: Member, gold_set: GoldSet, decision: Decision) -> GoldUnit:
    lock_draft(gold_set)
    row, variable = find_unit(gold_set, decision.unit), gold_set.variable(decision.variable)
    before = row.outcomes
    if (rule := variable.filter) and forced_by_filter(rule, before[rule.variable]):
        raise InputError(
            f"The label of “{rule.variable}” does not allow one for “{variable.name}”. Decide that first."
        )
    label = ValueMatcher(variable)(decision.label)
    if decision.label is not None and label in (None, NOT_APPLICABLE):
        raise InputError(f"“{variable.name}” applies to this unit, so it needs a label.")

    fields = {"unit_id": row.unit_id, "variable": variable.name}
    last = gold_set.adjudications.filter(**fields).order_by("pk").last()
    if last and (last.label, last.reason) == (label, decision.reason):
        return row
    gold_set.adjudications.create(
        **fields, label=label, reason=decision.reason, member=member, at=timezone.now()
    )

    voted = before | {name: Outcome(*pair) for name, pair in row.overruled.items()}
    decisions = standing_decisions(gold_set, unit_id=row.unit_id).get(row.unit_id, {})
    gold_set.units.filter(pk=row.pk).update(**settled_fields(gold_set.variables, voted, decisions))
    row = find_unit(gold_set, decision.unit)
    after, summary = row.outcomes, gold_set.summary
    for each in gold_set.variables:
        moved = [(before[each.name], -1), (after[each.name], 1)]
        gold_set.summary_data[each.name] = add_to_summary(summary[each.name], each, moved).model_dump()
    gold_set.save(update_fields=["summary_data"])
    record(member, "adjudicated", f"Decided “{variable.name}” of unit {row.unit.key} in “{gold_set.title}”.")
    return row
