"""Scoring a run against a gold set."""

from collections.abc import Mapping, Sequence

import pandas as pd
from django.db import transaction
from django.db.models import Q

from annotation.log import record
from annotation.models import CodebookVersion, Member
from assay.scoring.match import MatchedRun, among, match_run
from assay.scoring.options import Reading
from assay.scoring.score import score_run
from assay_jobs.running import report_progress
from evaluation.gold.commitments import mark_scored
from evaluation.gold.frames import read_gold_design, read_labels
from evaluation.gold.options import Part
from evaluation.gold.overlap import refuse_to_unseal
from evaluation.models import GoldSet, Run, Score
from evaluation.runs.frames import read_ids, read_predictions
from evaluation.runs.options import Scoring
from evaluation.scores.finding import last_readings
from evaluation.scores.view import parts_of


def score_stored_run(member: Member, run: Run, scoring: Scoring) -> Score:
    """Asking again for what the newest score already says returns that score."""
    gold_set = GoldSet.objects.get(pk=scoring.gold_set or 0)
    readings = last_readings(run) | scoring.readings
    readings = {name: reading for name, reading in readings.items() if reading != Reading()}
    newest = run.scores.filter(gold_set=gold_set).order_by("pk").last()
    if newest and newest.readings == readings:
        return newest
    return save_score(member, compute_score(run, read_predictions(run), gold_set, readings))


def compute_score(
    run: Run, predictions: pd.DataFrame, gold_set: GoldSet, readings: Mapping[str, Reading]
) -> Score:
    """An unsaved score, with figures for every part of the gold set."""
    report_progress(0.4, "Matching the predictions to the gold set")
    ids = read_ids(run.project.units.filter(gold_units__gold_set=gold_set))
    score = Score(run=run, gold_set=gold_set, seen=sorted(_seen(run).intersection(ids)), figure_data={})
    score.reading_data = {
        name: reading.model_dump(exclude_defaults=True) for name, reading in readings.items()
    }
    # The corpus is read only to tell unknown ids from known ones, which takes a second for a million units.
    corpus = (
        ids if among(predictions.index.get_level_values(0), ids).all() else read_ids(run.project.units.all())
    )
    for part in parts_of(gold_set):
        matched = match(score, predictions, part, corpus)
        report_progress(0.6 + 0.1 * len(score.figure_data), "Scoring")
        score.figure_data[part] = score_run(matched).model_dump_json()
    return score


@transaction.atomic
def save_score(member: Member, score: Score) -> Score:
    run, gold_set = score.run, score.gold_set
    mark_scored(gold_set)
    refuse_to_unseal(gold_set, "Score against that one")
    same_model = Q(run=run)
    if run.model:
        same_model |= Q(run__model=run.model, run__version=run.version, run__prompt=run.prompt)
    others = Score.objects.filter(same_model, run__project=run.project_id).exclude(
        gold_set__name=gold_set.name
    )
    score.look = others.values("gold_set__name").distinct().count() + 1
    score.save()
    record(member, "run_scored", f"Scored “{run.name}” against “{gold_set.title}”: look {score.look}.")
    return score


def match(
    score: Score,
    predictions: pd.DataFrame,
    part: Part,
    corpus: pd.Index | None = None,
    names: Sequence[str] | None = None,
) -> MatchedRun:
    """With `names`, the predictions hold only those variables."""
    gold_set = score.gold_set
    labels = read_labels(gold_set, part, names)
    if part != "all" and not among(labels.index, predictions.index.get_level_values(0).unique()).any():
        # A run for one part only has missed every unit of the other.
        predictions = _with_blank_row(predictions, labels.index[0])
    return match_run(
        labels,
        predictions,
        gold_set.variables,
        design=read_gold_design(gold_set, part),
        readings={
            name: reading
            for name, reading in score.readings.items()
            if (name in gold_set.methods or name not in predictions)
            and (names is None or name in predictions)
        },
        seen=score.seen,
        corpus=corpus,
    )


def _with_blank_row(predictions: pd.DataFrame, unit: str) -> pd.DataFrame:
    first = predictions.index[0]
    return predictions.reindex(
        predictions.index.append(
            pd.MultiIndex.from_tuples([(unit, first[1])])
            if isinstance(first, tuple)
            else pd.Index([unit], dtype="str")
        )
    )


def _seen(run: Run) -> set[str]:
    seen = set(run.training_units)
    if run.saw_examples:
        # Its prompt may come from any version that existed then.
        for version in CodebookVersion.objects.filter(project=run.project, published_at__lte=run.uploaded_at):
            seen |= version.codebook.example_units
    return seen
