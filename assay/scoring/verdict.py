"""Whether a score reaches a threshold that was set beforehand."""

from statistics import NormalDist
from typing import Literal

from assay.errors import InputError
from assay.figures import CONFIDENCE, Estimate
from assay.formatting import counted, percent
from assay.scoring.options import CATEGORY_METRICS, ERROR_METRICS, Metric, Target
from assay.scoring.results import MAX_SKIPPED, METRIC_TITLES, VariableScore, Verdict

# With fewer gold cases of a category, or clusters, an interval cannot be relied on for a pass.
MIN_CASES = 15
_RESTING_ON_EVERY_CATEGORY = ("macro_f1", "balanced_accuracy", "mcc", "kappa", "alpha")
_SIGNED = ("mcc", "kappa", "alpha", "pearson", "spearman", "kendall")

Outcome = Literal["passes", "fails", "cannot tell yet"]


def judge(
    score: VariableScore,
    target: Target,
    looks: int = 1,
    *,
    has_ties: bool = True,
    clusters: int | None = None,
) -> Verdict:
    """`looks` counts this one. Look k spends 1/k² of the first look's chance of a false verdict.

    Without `has_ties`, gold units that lack a label were never coded, and so are no harder than the rest.
    """
    if score.headline is None:
        raise InputError(score.problem)
    metric = target.metric or ("f1" if target.category else score.headline.metric)
    category = (target.category or score.headline.category) if metric in CATEGORY_METRICS else None
    if (estimate := score.figure(metric, category)) is None:
        wanted = f" for the category “{category}”" if category else ""
        hint = " Name a category." if metric in CATEGORY_METRICS and not category else ""
        raise InputError(f"This variable has no {METRIC_TITLES[metric]}{wanted}.{hint}")
    confidence = 1 - (1 - CONFIDENCE) / max(looks, 1) ** 2
    estimate = _widened(estimate, metric, confidence)
    outcome, reason = _compare(estimate, target.threshold, lower_is_better=metric in ERROR_METRICS)
    doubt = _skipped(score, metric, category) or _rare(score, metric, category)
    if clusters is not None and clusters < MIN_CASES:
        doubt = f"The units come from {clusters} clusters, and a pass needs {MIN_CASES}."
    if has_ties and not doubt:
        doubt = _undecided(score, metric, category, target.threshold)
    if outcome == "passes" and doubt:
        outcome, reason = "cannot tell yet", doubt
    return Verdict(
        outcome=outcome,
        reason=reason,
        metric=metric,
        category=category,
        threshold=target.threshold,
        estimate=estimate,
        looks=looks,
        confidence=confidence,
    )


def _widened(estimate: Estimate, metric: Metric, confidence: float) -> Estimate:
    value, low, high = estimate.value, estimate.low, estimate.high
    if value is None or low is None or high is None or confidence <= CONFIDENCE:
        return estimate
    factor = NormalDist().inv_cdf((1 + confidence) / 2) / NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    low, high = value - factor * (value - low), value + factor * (high - value)
    return Estimate(
        value=value,
        low=max(low, -1 if metric in _SIGNED else 0),
        high=high if metric in ERROR_METRICS else min(high, 1),
    )


def _compare(estimate: Estimate, threshold: float, *, lower_is_better: bool) -> tuple[Outcome, str]:
    if estimate.low is None or estimate.high is None:
        return "cannot tell yet", str(estimate.reason)
    interval = f"interval, {estimate.low:.3f} to {estimate.high:.3f},"
    if estimate.low >= threshold:
        return "fails" if lower_is_better else "passes", f"The whole {interval} is above {threshold:g}."
    if estimate.high < threshold:
        return "passes" if lower_is_better else "fails", f"The whole {interval} is below {threshold:g}."
    return "cannot tell yet", f"The {interval} holds {threshold:g}. More gold units would narrow it."


def _skipped(score: VariableScore, metric: Metric, category: str | None) -> str | None:
    """A figure that a model can raise by not answering proves little unless it answered nearly all."""
    assert score.headline
    unanswered = 1 - (score.coverage or 0)
    if metric in ("pearson", "spearman", "kendall", *ERROR_METRICS):
        skipped = max(unanswered, score.headline.skipped)
    elif category and metric != "recall" and score.type != "binary":
        skipped = unanswered
    else:
        skipped = score.headline.skipped if metric.endswith("_f1") else 0
    if round(skipped, 12) > MAX_SKIPPED:
        return f"The model left {percent(skipped)} of the units unanswered, which can raise this figure."
    return None


def _rare(score: VariableScore, metric: Metric, category: str | None) -> str | None:
    for code, each in score.categories.items():
        counts = code == category or (metric in _RESTING_ON_EVERY_CATEGORY and each.support > 0)
        if counts and each.support < MIN_CASES:
            return f"The gold set has {each.support} cases of “{code}”, and a pass needs {MIN_CASES}."
    return None


def _undecided(score: VariableScore, metric: Metric, category: str | None, threshold: float) -> str | None:
    """A pass must not come from leaving out the units that the coders found hard."""
    assert score.headline
    span = None
    if effect := score.undecided_effect:
        is_leading = (metric, category) == (score.headline.metric, score.headline.category)
        span = effect.headline if is_leading else effect.accuracy if metric == "accuracy" else None
    could_miss = span.worst < threshold if span else score.undecided > MAX_SKIPPED * score.units
    if not score.undecided or not could_miss:
        return None
    return (
        f"The figure leaves out {counted(score.undecided, 'undecided unit')}, and with them it could miss "
        f"{threshold:g}. Decide them in a correction of the gold set."
    )
