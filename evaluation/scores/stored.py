"""Analyses of a score are computed once and stored. Pages leave the computing to the worker."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from hashlib import sha256
from typing import Literal

from django.utils import timezone
from pydantic_core import from_json, to_json

from annotation.reliability.stored import complete_imports
from assay.errors import InputError
from assay.figures import Figures
from assay_jobs.models import UNFINISHED, Job, Status
from assay_jobs.queue import enqueue
from evaluation.audits.finding import final_audits
from evaluation.models import Analysis
from evaluation.scores.questions import Question
from evaluation.scores.view import ScoreView

Kind = Literal["comparison", "corrected", "groups", "coders", "shares", "criterion"]

# Raise this when a stored analysis would come out differently.
FORMAT = 2
# For so long a page shows a failure, and does not try again.
_PAUSE_AFTER_FAILURE = timedelta(seconds=30)


def computed_once[Found: Figures](
    kind: Kind,
    shape: type[Found],
    views: Sequence[ScoreView],
    question: Question,
    compute: Callable[[], Found],
) -> Found:
    """A refusal is stored too, as a JSON string. In a failed job, others could read what it quotes."""
    key = _key(kind, views, question)
    if not (stored := Analysis.objects.filter(key=key).first()):
        try:
            figures = compute().model_dump_json()
        except InputError as refusal:
            figures = to_json(str(refusal)).decode()
        content = {"project": views[0].score.gold_set.project, "figures": figures}
        stored, _ = Analysis.objects.get_or_create(key=key, defaults=content)
    return _read(stored, shape)


def stored_or_job[Found: Figures](
    kind: Kind, shape: type[Found], views: Sequence[ScoreView], question: Question
) -> tuple[Found, None] | tuple[None, Job]:
    """The analysis if it is there, or else the job that computes it."""
    from evaluation.tasks.analyses import analyse_score

    key, view = _key(kind, views, question), views[0]
    project_id = view.score.gold_set.project_id
    if stored := Analysis.objects.filter(key=key).first():
        return _read(stored, shape), None
    job = Job.objects.filter(project_id=project_id, key=f"analysis:{key}").order_by("pk").last()
    if job and (job.status in UNFINISHED or _has_just_failed(job)):
        return None, job
    asked = question.model_dump() | {"part": view.part}
    call = analyse_score.given(kind=kind, score_id=view.score.pk, asked=asked)
    return None, enqueue(call, title="Computing the figures", project_id=project_id, key=f"analysis:{key}")


def _has_just_failed(job: Job) -> bool:
    ended = job.finished_at or job.created_at
    return job.status == Status.FAILED and timezone.now() - ended < _PAUSE_AFTER_FAILURE


def _read[Found: Figures](stored: Analysis, shape: type[Found]) -> Found:
    if stored.figures.startswith('"'):
        raise InputError(from_json(stored.figures))
    return shape.model_validate_json(stored.figures)


def _key(kind: Kind, views: Sequence[ScoreView], question: Question) -> str:
    gold_set = views[0].score.gold_set
    facts = (
        FORMAT,
        kind,
        [(view.score.pk, view.part) for view in views],
        views[0].name_of(question.variable),
        question.model_dump(exclude={"variable", "part"}),
        # An import can add units and metadata.
        complete_imports(gold_set.project),
        gold_set.project.cluster_column,
        final_audits(gold_set) if kind == "corrected" else None,
    )
    return sha256(repr(facts).encode()).hexdigest()
