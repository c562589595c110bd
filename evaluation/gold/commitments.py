"""What is settled before scoring: the thresholds to pass, and the seal on the test part."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from annotation.locks import lock_project
from annotation.log import record
from annotation.models import Member
from assay.codebook import Variable
from assay.errors import InputError
from assay.scoring.options import CATEGORY_METRICS, ERROR_METRICS, Metric, Target
from evaluation.gold.overlap import sealed_elsewhere
from evaluation.models import GoldSet

_ON_CATEGORIES: tuple[Metric, ...] = (
    *CATEGORY_METRICS,
    "macro_f1",
    "micro_f1",
    "weighted_f1",
    "accuracy",
    "alpha",
)
_ON_ONE_CATEGORY: tuple[Metric, ...] = ("balanced_accuracy", "mcc", "kappa")
_ON_SCALES: tuple[Metric, ...] = ("pearson", "spearman", "kendall", "mae", "rmse")


def metrics_for(variable: Variable) -> tuple[Metric, ...]:
    if variable.is_numeric:
        return (*_ON_SCALES, "alpha")
    if variable.type == "multilabel":
        return _ON_CATEGORIES
    return (*_ON_CATEGORIES, *_ON_ONE_CATEGORY, *(_ON_SCALES if variable.type == "ordinal" else ()))


@transaction.atomic
def set_target(*, member: Member, gold_set: GoldSet, name: str, target: Target) -> None:
    lock_project(member.project_id)
    gold_set.refresh_from_db()
    if gold_set.first_scored_at:
        raise InputError("A run has been scored on this gold set, so its thresholds are fixed.")
    _check_target(gold_set.variable(name), target)
    gold_set.target_data[name] = target.model_dump()
    gold_set.versions.update(target_data=gold_set.target_data)
    detail = f"Set the threshold of “{name}” in “{gold_set.name}” to {target.threshold:g}."
    record(member, "threshold_set", detail)


@transaction.atomic
def mark_scored(gold_set: GoldSet) -> None:
    """Fixes the thresholds of all its versions. Call it before the targets are read for a score."""
    lock_project(gold_set.project_id)
    gold_set.versions.filter(first_scored_at=None).update(first_scored_at=timezone.now())
    gold_set.refresh_from_db(fields=["first_scored_at", "target_data"])


@transaction.atomic
def reveal_test_scores(*, member: Member, gold_set: GoldSet) -> None:
    if gold_set.test_share is None:
        raise InputError("This gold set has no test part.")
    lock_project(member.project_id)
    # Gold sets that share test units are unsealed together, and only by way of the newest.
    sharing = list(GoldSet.objects.filter(pk__in=sealed_elsewhere(gold_set).values("gold_set")))
    if newer := [other for other in sharing if _frozen_first(other) > _frozen_first(gold_set)]:
        raise InputError(
            f"The newer gold set “{newer[-1].name}” has units of this test part in its own. "
            "Reveal that one, which reveals both."
        )
    for each in (gold_set, *sharing):
        if each.versions.filter(revealed_at=None).update(revealed_at=timezone.now()):
            record(member, "test_scores_revealed", f"Revealed the test scores of “{each.name}”.")
    gold_set.refresh_from_db(fields=["revealed_at"])


def _frozen_first(gold_set: GoldSet) -> datetime:
    first = gold_set.versions[0]
    return first.frozen_at or first.created_at


def _check_target(variable: Variable, target: Target) -> None:
    metric, name = target.metric, variable.name
    if metric and metric not in metrics_for(variable):
        raise InputError(f"“{name}” has no {metric}. Choose one of: {', '.join(metrics_for(variable))}.")
    if target.category and target.category not in variable.codes:
        raise InputError(f"“{target.category}” is not a code of “{name}”.")
    if target.category and metric and metric not in CATEGORY_METRICS:
        raise InputError("A category goes only with F1, precision or recall.")
    if metric in CATEGORY_METRICS and not (target.category or variable.positive):
        raise InputError(f"Name the category of “{name}” whose {metric} must pass.")
    if target.threshold <= 0 or (target.threshold > 1 and metric not in ERROR_METRICS):
        raise InputError("A threshold is above 0 and, except for MAE and RMSE, at most 1. Write 80% as 0.8.")
