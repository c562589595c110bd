"""Gold sets that share units. What one of them seals, another must not show."""

from datetime import datetime

from django.db.models import Q, QuerySet

from assay.errors import InputError
from assay.formatting import counted
from evaluation.gold.finding import current_gold_sets
from evaluation.models import GoldSet, GoldUnit


def other_gold_sets(gold_set: GoldSet) -> list[GoldSet]:
    """The frozen ones that have one of its variables."""
    others = current_gold_sets(gold_set.project).exclude(name=gold_set.name)
    return [other for other in others if other.methods.keys() & gold_set.methods.keys()]


def sealed_elsewhere(gold_set: GoldSet) -> QuerySet[GoldUnit]:
    """The rows of other gold sets in which its units are sealed."""
    sealed = [other for other in other_gold_sets(gold_set) if other.is_sealed]
    return _shared(gold_set).filter(gold_set__in=sealed, is_test=True)


def open_elsewhere(gold_set: GoldSet) -> QuerySet[GoldUnit]:
    """The rows in which its units have served, or are meant to serve, for working on a model."""
    used = [other for other in other_gold_sets(gold_set) if other.first_scored_at or other.test_share]
    return _shared(gold_set).filter(
        Q(is_test=False) | Q(gold_set__revealed_at__isnull=False), gold_set__in=used
    )


def scored_elsewhere(gold_set: GoldSet, before: datetime) -> QuerySet[GoldUnit]:
    """The rows in which scores on its units could be read by then."""
    is_open = Q(is_test=False) | Q(gold_set__revealed_at__lt=before)
    return open_elsewhere(gold_set).filter(is_open, gold_set__first_scored_at__lt=before)


def refuse_to_unseal(gold_set: GoldSet, advice: str) -> None:
    shown = gold_set.units.filter(is_test=False) if gold_set.is_sealed else gold_set.units.all()
    exposed = sealed_elsewhere(gold_set).filter(unit__in=shown.values("unit"))
    if first := exposed.select_related("gold_set").first():
        units = counted(exposed.filter(gold_set=first.gold_set).count(), "unit")
        raise InputError(
            f"Scores on “{gold_set.name}” would show {units} of the sealed test part of "
            f"“{first.gold_set.name}”. {advice}, or reveal that part first."
        )


def _shared(gold_set: GoldSet) -> QuerySet[GoldUnit]:
    return GoldUnit.objects.filter(unit__in=gold_set.units.values("unit"))
