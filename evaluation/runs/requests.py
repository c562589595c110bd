"""Asking for a run to be stored or scored."""

from hashlib import sha256
from pathlib import PurePath

from django.db import transaction

from annotation.codebooks.versions import version_numbered
from annotation.imports.uploads import Upload
from annotation.models import Member, Project
from assay.errors import InputError
from assay.scoring.options import Reading
from assay_jobs.models import Job
from assay_jobs.queue import enqueue
from assay_jobs.registry import Call
from evaluation.gold.finding import last_frozen
from evaluation.models import GoldSet, Run
from evaluation.runs.options import NewRun, RunDescription, RunFile, Scoring
from evaluation.scores.finding import latest_scores
from evaluation.tasks.runs import score_run, store_run


@transaction.atomic
def upload_run(*, member: Member, upload: Upload, options: NewRun) -> tuple[Run, Job]:
    """The same file with the same description is the same run, so a retry is safe."""
    project = member.project
    version_numbered(project, None)
    gold_set = _gold_set(project, options.gold_set)
    described = options.model_dump_json(exclude=set(Scoring.model_fields), exclude_defaults=True)
    fields = {name: getattr(options, name) for name in RunDescription.model_fields}
    fields["name"] = (
        options.name or f"{options.model} {options.version}".strip() or PurePath(upload.name).stem
    )
    run, _ = Run.with_unstored.get_or_create(
        project=project,
        fingerprint=sha256((upload.fingerprint + described).encode()).hexdigest(),
        defaults=fields | {"name": fields["name"][:190], "uploaded_by": member},
    )
    call = store_run.given(
        member_id=member.pk,
        run_id=run.pk,
        upload=upload,
        layout=RunFile(**{name: getattr(options, name) for name in RunFile.model_fields}),
        scoring=Scoring(gold_set=gold_set and gold_set.pk, readings=options.readings),
    )
    return run, _enqueue(member, run, call)


def request_score(*, member: Member, run: Run, scoring: Scoring) -> Job:
    gold_set = _gold_set(member.project, scoring.gold_set)
    if gold_set is None:
        raise InputError("There is no frozen gold set to score against yet.")
    scoring = Scoring(gold_set=gold_set.pk, readings=scoring.readings)
    return _enqueue(member, run, score_run.given(member_id=member.pk, run_id=run.pk, scoring=scoring))


def score_again(*, member: Member, old: GoldSet, new: GoldSet) -> None:
    """After a correction, every run that was scored on the version before is scored on the new one."""
    for score in latest_scores(old):
        # A variable that is left out would take the run's last reading, which may be from another gold set.
        readings = dict.fromkeys(score.run.variables, Reading()) | score.readings
        request_score(member=member, run=score.run, scoring=Scoring(gold_set=new.pk, readings=readings))


def _gold_set(project: Project, gold_set_id: int | None) -> GoldSet | None:
    if gold_set_id is None:
        return last_frozen(project)
    if not (gold_set := project.gold_sets.filter(pk=gold_set_id).exclude(frozen_at=None).first()):
        raise InputError(f"This project has no frozen gold set {gold_set_id}.")
    return gold_set


def _enqueue(member: Member, run: Run, call: Call) -> Job:
    return enqueue(
        call,
        title=f"Scoring “{run.name}”",
        project_id=run.project_id,
        user=member.user,
        exclusive=f"run:{run.pk}",
    )
