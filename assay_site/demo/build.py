"""Building the demo study, chapter by chapter."""

from collections.abc import Callable

from django.db import transaction

from assay_site.demo import audit, embeddings, gold, rounds, runs, setting_up, simulation
from assay_site.demo.study import Calendar, Study, finish_jobs

WEEKS = 9

CHAPTERS: tuple[Callable[[Study], None], ...] = (
    setting_up.import_texts,
    setting_up.draft_codebook,
    rounds.train,
    rounds.pilot,
    simulation.simulate_designs,
    rounds.code_main_sample,
    gold.leave_draft,
    gold.freeze_gold_set,
    runs.upload_runs,
    embeddings.check_embeddings,
    audit.audit_gold_set,
    rounds.leave_rounds_open,
)


@transaction.atomic
def build_study() -> Study:
    """All or nothing, so a start that is interrupted builds it again the next time."""
    calendar = Calendar(weeks_ago=WEEKS)
    with calendar.in_force():
        study = setting_up.found_study(calendar)
        for chapter in CHAPTERS:
            # A seed of its own, so that a new chapter leaves the others' figures as they are.
            study.rng.seed(chapter.__name__)
            chapter(study)
            finish_jobs()
            calendar.next_morning()
    return study
