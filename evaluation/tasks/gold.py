"""Long work on gold sets."""

from annotation.models import Member
from assay_jobs.registry import task
from evaluation.gold.options import Freezing
from evaluation.models import GoldSet


@task()
def count_gold_votes(*, gold_set_id: int) -> None:
    from evaluation.gold.counting import count_gold_set

    count_gold_set(GoldSet.objects.get(pk=gold_set_id))


@task()
def copy_gold_set(*, gold_set_id: int) -> None:
    from evaluation.gold.corrections import copy_corrected

    copy_corrected(GoldSet.objects.get(pk=gold_set_id))


@task()
def freeze_gold_set(*, gold_set_id: int, member_id: int, options: Freezing) -> dict[str, str]:
    from evaluation.gold.freezing import freeze

    gold_set = GoldSet.objects.get(pk=gold_set_id)
    if not gold_set.is_frozen:
        freeze(member=Member.objects.get(pk=member_id), gold_set=gold_set, options=options)
    return {"content_hash": gold_set.content_hash}
