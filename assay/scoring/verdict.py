"""Whether a score reaches a threshold that was set beforehand."""

from statistics import NormalDist
from typing import Literal

from assay.errors import InputError
from assay.figures import CONFIDENCE, Estimate
from assay.scoring.options import CATEGORY_METRICS, ERROR_METRICS, Metric, Target
from assay.scoring.results import METRIC_TITLES, VariableScore, Verdict

# With fewer gold cases of a category, its interval cannot be relied on for a pass.
MIN_CASES = 15
# Correlations and errors skip unanswered units, which may be the hard ones.
MIN_ANSWERED = 0.95
_SIGNED = ("mcc", "kappa", "alpha", "pearson", "spearman", "kendall")

Outcome = Literal["passes", "fails", "cannot tell yet"]


def judge(score: VariableScore, target: Target, looks: int = 1) -> Verdict:
    """`looks` counts this one. Look k spends 1/k² of the first look's chance of a false verdict."""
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
    if outcome == "passes" and (doubt := _doubt(score, metric, category)):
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


def _doubt(score: VariableScore, metric: Metric, category: str | None) -> str | None:
    """Why an interval on the right side of the threshold is not enough."""
    if metric in ("pearson", "spearman", "kendall", *ERROR_METRICS) and (score.coverage or 0) < MIN_ANSWERED:
        return f"The figure leaves out unanswered units, and the model answered only {score.coverage:.0%}."
    for code, each in score.categories.items():
        counts = code == category or (metric in ("macro_f1", "balanced_accuracy") and each.support > 0)
        if counts and each.support < MIN_CASES:
            return f"The gold set has {each.support} cases of “{code}”, and a pass needs {MIN_CASES}."
    return None
