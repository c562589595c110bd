"""Finding a project's gold sets."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotation.access import Can, blind_rounds
from annotation.models import Member, Project
from evaluation.models import GoldSet


def current_gold_sets(project: Project) -> QuerySet[GoldSet]:
    """The newest frozen version of each gold set, oldest set first."""
    frozen = GoldSet.objects.filter(project=project, frozen_at__isnull=False, correction__frozen_at=None)
    return frozen.select_related("codebook_version").order_by("pk")


def visible_gold_sets(member: Member) -> QuerySet[GoldSet]:
    """Modellers see frozen ones only: a draft's counts would show each decision as it is made."""
    gold_sets = GoldSet.objects.filter(project=member.project).select_related("codebook_version", "job")
    if not Can.RESEARCH.allows(member):
        return gold_sets.filter(frozen_at__isnull=False)
    # Counts from a round that is still open would give its answers away.
    return gold_sets.exclude(round_links__round__in=blind_rounds(member))


def gold_set_of(member: Member, gold_set_id: int) -> GoldSet:
    return get_object_or_404(visible_gold_sets(member), pk=gold_set_id)


def frozen_gold_set(project: Project, gold_set_id: int) -> GoldSet:
    return get_object_or_404(project.gold_sets.exclude(frozen_at=None), pk=gold_set_id)


def chosen_gold_set(project: Project, gold_set_id: int | None) -> GoldSet | None:
    """The frozen one that a request names. If it names none, the one that was frozen last."""
    return last_frozen(project) if gold_set_id is None else frozen_gold_set(project, gold_set_id)


def last_frozen(project: Project) -> GoldSet | None:
    return current_gold_sets(project).order_by("frozen_at").last()
