from annotation.imports.uploads import Upload
from annotation.jobs import result_url
from annotation.models import Member
from assay.errors import InputError
from assay.figures import Figures
from assay_jobs.registry import task
from evaluation.models import Run, Score
from evaluation.runs.options import RunFile, Scoring
from evaluation.scores.view import ScoreView


class Scored(Figures):
    run: int
    score: int | None
    score_url: str | None


@task(lane="long")
def store_run(*, member_id: int, run_id: int, upload: Upload, layout: RunFile, scoring: Scoring) -> Scored:
    from evaluation.runs.storing import store_and_score

    run = Run.with_unstored.get(pk=run_id)
    try:
        score = store_and_score(Member.objects.get(pk=member_id), run, upload, layout, scoring)
    except InputError:
        upload.delete()
        raise
    upload.delete()
    return _scored(run, score)


@task(lane="long")
def score_run(*, member_id: int, run_id: int, scoring: Scoring) -> Scored:
    from evaluation.scores.scoring import score_stored_run

    run = Run.objects.get(pk=run_id)
    return _scored(run, score_stored_run(Member.objects.get(pk=member_id), run, scoring))


def _scored(run: Run, score: Score | None) -> Scored:
    from evaluation.planning.gaps import gold_labels

    if score:
        gold_labels(ScoreView(score))  # the score's page needs this pass over all votes
    url = result_url(run.project_id, f"scores/{score.pk}/") if score else None
    return Scored(run=run.pk, score=score and score.pk, score_url=url)
