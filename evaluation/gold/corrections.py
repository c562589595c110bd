"""A new version of a frozen gold set, and how it differs from the one before."""

from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

from annotation.bulk import fetch_rows, insert_rows
from assay.codebook import Answer
from assay.errors import InputError
from assay.figures import Figures
from evaluation.gold.rows import COLUMNS, clear_units
from evaluation.models import Adjudication, GoldSet, GoldUnit


class LabelChange(Figures):
    unit: str
    variable: str
    before: Answer | None
    after: Answer | None
    reason: str


def copy_corrected(draft: GoldSet) -> None:
    old = corrected_by(draft)
    clear_units(draft)
    draft.adjudications.all().delete()
    decisions = ("unit_id", "variable", "label", "reason", "member_id", "at")
    insert_rows(
        Adjudication,
        decisions,
        fetch_rows(old.adjudications.order_by("pk").values_list(*decisions)),
        gold_set=draft,
    )
    insert_rows(GoldUnit, COLUMNS, fetch_rows(old.units.values_list(*COLUMNS)), gold_set=draft)
    draft.counted_at = timezone.now()
    draft.save(update_fields=["counted_at"])


def corrected_by(gold_set: GoldSet) -> GoldSet:
    if gold_set.corrects is None:
        raise InputError("This is the first version, so there is nothing to compare it with.")
    return gold_set.corrects


def label_changes(gold_set: GoldSet) -> list[LabelChange]:
    """The labels that differ from the version before."""
    same_unit = corrected_by(gold_set).units.filter(unit=OuterRef("unit"))
    units = gold_set.units.annotate(before=Subquery(same_unit.values("outcome_data")[:1]))
    changed = units.exclude(outcome_data=F("before")).order_by("unit_id")
    history = gold_set.adjudications.order_by("pk").values_list("unit_id", "variable", "reason")
    reasons = {(unit, name): reason for unit, name, reason in history}
    found = []
    for pk, key, old, new in changed.values_list("unit_id", "unit__key", "before", "outcome_data"):
        for name in (variable.name for variable in gold_set.variables):
            (label, how), earlier = new[name], old[name][0]
            if label != earlier:
                reason = (
                    reasons.get((pk, name), "")
                    if how == "adjudicated"
                    else "Follows from the votes and filters."
                )
                found.append(LabelChange(unit=key, variable=name, before=earlier, after=label, reason=reason))
    return found
