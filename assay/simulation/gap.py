"""The gap that a score can expect from its own gold set: the planner's model, run backwards."""

from collections.abc import Mapping
from math import exp, pi, sqrt
from statistics import NormalDist, fmean
from typing import Literal

from assay.errors import InputError
from assay.figures import CONFIDENCE, Estimate, Figures
from assay.formatting import figure, percent
from assay.scoring.results import CategoryScore, Span
from assay.simulation.coders import error_from_disagreement, majority_wrong, tied, true_share
from assay.simulation.plans import NEGLIGIBLE, Gap

# With fewer units coded twice, the coders' error rate is a guess.
MIN_PAIRED_UNITS = 30
_NORMAL = NormalDist()

# A unit's votes for the category, and all its votes.
Split = tuple[int, int]


class Labels(Figures):
    """One category of a gold set."""

    share: float
    error: float
    coder_error: float


def assess_labels(share: float, voted: Mapping[Split, float], labelled: Mapping[Split, float]) -> Labels:
    """How many labels are wrong, from the weights of all units and of those that got a label.

    Undecided units have no label, but they are where the coders differ, so the error rate needs them.
    """
    paired = {split: weight for split, weight in voted.items() if split[1] > 1}
    disagreement = fmean(
        [2 * yes * (votes - yes) / (votes * (votes - 1)) for yes, votes in paired], list(paired.values())
    )
    error = error_from_disagreement(disagreement)
    # Whoever settled a tie counts as one more coder.
    wrong = [
        error if 2 * yes == votes else majority_wrong(error, votes) / (1 - tied(error, votes))
        for yes, votes in labelled
    ]
    return Labels(share=share, error=fmean(wrong, list(labelled.values())), coder_error=error)


def true_f1(score: CategoryScore, labels: Labels) -> float:
    """The F1 that would be measured as this one, if label errors have nothing to do with the model's."""
    hits, predicted, prevalence = _true_table(score, labels)
    return 2 * min(hits, predicted, prevalence) / (predicted + prevalence) if hits > 0 else 0


def _true_table(score: CategoryScore, labels: Labels) -> tuple[float, float, float]:
    """As shares of all units: the hits, the model's yeses and the true yeses. They may not fit together."""
    if labels.error and labels.error >= min(labels.share, 1 - labels.share):
        raise InputError("The coders agree no better than chance on a category, so their errors are unknown.")
    hits = (score.recall.value or 0) * labels.share
    predicted = 2 * hits / score.f1.value - labels.share if score.f1.value else 0
    true_hits = (hits - labels.error * predicted) / (1 - 2 * labels.error)
    return true_hits, predicted, true_share(labels.share, labels.error)


def expected_gap(
    title: str,
    observed: Estimate,
    scores: Mapping[str, CategoryScore],
    labels: Mapping[str, Labels],
    threshold: float | None,
    with_undecided: Span | None = None,
) -> Gap:
    """For `observed`, the mean F1 of these categories. `labels` is empty where the votes cannot tell."""
    if observed.low is None or observed.high is None:
        sampling, spread = Estimate.undefined("The score has no interval."), None
    else:
        # The score's own interval already follows its weights, strata and clusters.
        spread = (observed.high - observed.low) / (2 * _NORMAL.inv_cdf((1 + CONFIDENCE) / 2))
        sampling = Estimate(value=_mean_distance(0, spread))
    bias, lift = _bias(scores, labels), _lift(observed, with_undecided)
    if bias.value is None or spread is None:
        size = Estimate.undefined(str(bias.reason or sampling.reason))
    else:
        # On the undecided units the model may do as well as on the others, or no better than a coin.
        sizes = [_mean_distance(bias.value + lift * step / 10, spread) for step in range(11)]
        # Two errors that might cancel are no reason to promise a smaller gap.
        size = Estimate(value=max(fmean(sizes), sizes[0]))
    direction, notes = _direction(bias.value), _notes(scores, labels) if bias.value else []
    if lift >= NEGLIGIBLE:
        notes.append(
            "The score leaves out units that have no gold label, which tend to be the hard ones. If the "
            f"model is right on only half of them, that flatters it by {figure(lift)}."
        )
        if bias.value is not None and _direction(bias.value + lift) != direction:
            direction = "either way"
    return Gap(
        title=title,
        size=size,
        bias=bias,
        sampling=sampling,
        direction=direction,
        raised_threshold=min(threshold + size.value, 1) if threshold and size.value is not None else None,
        notes=notes,
    )


def _lift(observed: Estimate, with_undecided: Span | None) -> float:
    """How far the score is above one in which the model tosses a coin on the undecided units."""
    if with_undecided is None or observed.value is None:
        return 0
    return max(observed.value - (with_undecided.worst + with_undecided.best) / 2, 0)


def _bias(scores: Mapping[str, CategoryScore], labels: Mapping[str, Labels]) -> Estimate:
    if not labels:
        return Estimate.undefined(
            f"Fewer than {MIN_PAIRED_UNITS} units have two votes, so the coders' error rate is not known."
        )
    try:
        gaps = [(each.f1.value or 0) - true_f1(each, labels[code]) for code, each in scores.items()]
    except InputError as error:
        return Estimate.undefined(str(error))
    return Estimate(value=fmean(gaps))


def _notes(scores: Mapping[str, CategoryScore], labels: Mapping[str, Labels]) -> list[str]:
    for code, each in scores.items():
        hits, predicted, prevalence = _true_table(each, labels[code])
        if hits > min(predicted, prevalence) + 1e-9:
            return [
                f"On “{code}” the model agrees with the gold labels more than it could if "
                f"{percent(labels[code].error, 1)} of them were wrong at random. They may be better than "
                "that, or the model may share the coders' errors, so take the gap as a rough guide."
            ]
    return []


def _direction(bias: float | None) -> Literal["downward", "upward", "either way", "unknown"]:
    if bias is None:
        return "unknown"
    return "either way" if abs(bias) < NEGLIGIBLE else "downward" if bias < 0 else "upward"


def _mean_distance(mean: float, spread: float) -> float:
    """The mean of a folded normal distribution."""
    if spread <= 0:
        return abs(mean)
    z = mean / spread
    return spread * sqrt(2 / pi) * exp(-z * z / 2) + mean * (1 - 2 * _NORMAL.cdf(-z))
