"""Gold sets for tests, made as the endpoints make them."""

from assay_jobs.running import run_jobs
from evaluation.gold.drafts import create_gold_set, request_freeze
from evaluation.gold.options import Freezing, NewGoldSet


def finished(gold_set):
    run_jobs()
    gold_set.refresh_from_db()
    assert gold_set.job.status == "done", gold_set.job.error
    return gold_set


def draft_gold(study, rounds, **request):
    request = NewGoldSet(rounds=[round_.pk for round_ in rounds], **request)
    return finished(create_gold_set(member=study.owner, request=request))


def freeze_gold(study, gold_set, undecided="leave_out", **split):
    options = Freezing(undecided=undecided, **split)
    return finished(request_freeze(member=study.owner, gold_set=gold_set, options=options))


def frozen_gold(study, rounds, **options):
    return freeze_gold(study, draft_gold(study, rounds), **options)
