"""The F1 gap that a score can expect from the votes behind its own gold set."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json

from annotation.bulk import fetch_rows
from assay.codebook import CANNOT_CODE, Answer
from assay.simulation.gap import MIN_PAIRED_UNITS, Labels, Split, assess_labels, expected_gap
from assay.simulation.plans import Gap
from evaluation.models import Analysis
from evaluation.scores.view import ScoreView

# One unit's votes, each as the codes that it chose.
Votes = tuple[tuple[Any, ...], ...]
# By variable and category. A variable has no categories here if too few of its units were coded twice.
_LABELS = TypeAdapter(dict[str, dict[str, Labels]])
# Raise this when stored labels would come out differently.
FORMAT = 2
_NOT_RANDOM = (
    "The gold set is not known to be a random sample, and this leaves out what that adds. In the "
    "simulation of Song et al., samples from one part of the corpus had up to twice the error."
)


def score_gaps(view: ScoreView) -> dict[str, Gap]:
    labels = gold_labels(view)
    return {name: gap for name in view.figures.variables if (gap := _gap(view, name, labels[name]))}


def score_gap(view: ScoreView, name: str) -> Gap | None:
    """None unless the variable's score leads with an F1."""
    return _gap(view, name, gold_labels(view)[name])


def _gap(view: ScoreView, name: str, labels: dict[str, Labels]) -> Gap | None:
    found = view.variable(name)
    lead = found.headline
    if lead is None or lead.metric not in ("f1", "macro_f1") or lead.estimate.value is None:
        return None
    scores = {
        code: each
        for code, each in found.categories.items()
        if (code == lead.category if lead.category else each.support) and code in labels
    }
    threshold = threshold_for(view, name, lead.metric, lead.category)
    with_undecided = found.undecided_effect.headline if found.undecided_effect else None
    gap = expected_gap(lead.title, lead.estimate, scores, labels, threshold, with_undecided)
    is_random = view.score.gold_set.sampling in ("random", "weighted")
    return gap if is_random else gap.model_copy(update={"notes": [*gap.notes, _NOT_RANDOM]})


def threshold_for(view: ScoreView, name: str, metric: str, category: str | None) -> float | None:
    verdict = view.verdicts.get(name)
    return verdict.threshold if verdict and (verdict.metric, verdict.category) == (metric, category) else None


def gold_labels(view: ScoreView) -> dict[str, dict[str, Labels]]:
    """Of the view's part only, so a sealed part stays unread. Computed once for all its scores."""
    gold_set = view.score.gold_set
    if gold_set.is_imported:
        return {each.name: {} for each in gold_set.variables}
    key = sha256(repr((FORMAT, Labels.__name__, gold_set.pk, view.part)).encode()).hexdigest()
    if stored := Analysis.objects.filter(key=key).first():
        return _LABELS.validate_json(stored.figures)
    units = gold_set.units.all() if view.part == "all" else gold_set.units.filter(is_test=view.part == "test")
    rows = []
    for chance, outcomes, votes, tie_breakers in fetch_rows(
        units.values_list("probability", "outcome_data", "votes", "tie_breakers")
    ):
        # Tie-breaks are asked for on hard units only, so they say nothing of how often coders differ.
        asked_later = from_json(tie_breakers)
        ballots = [answers for coder, answers in from_json(votes).items() if coder not in asked_later]
        rows.append((1 / chance if gold_set.sampling == "weighted" else 1, from_json(outcomes), ballots))
    labels = {
        each.name: _labels(each.name, each.codes, rows) if each.codes else {} for each in gold_set.variables
    }
    figures = _LABELS.dump_json(labels).decode()
    Analysis.objects.get_or_create(key=key, defaults={"project": gold_set.project, "figures": figures})
    return labels


def _labels(name: str, codes: list[str], rows: Sequence[tuple[float, Any, list[Any]]]) -> dict[str, Labels]:
    voted: dict[Votes, float] = defaultdict(float)
    labelled: dict[Votes, float] = defaultdict(float)
    cases: dict[str, float] = defaultdict(float)
    paired = 0
    for weight, outcomes, ballots in rows:
        given = (answers.get(name) for answers in ballots)
        votes = tuple(_codes(vote) for vote in given if vote not in (None, CANNOT_CODE))
        voted[votes] += weight
        paired += len(votes) > 1
        if (label := outcomes[name][0]) not in (None, CANNOT_CODE):
            labelled[votes] += weight
            for code in _codes(label):
                cases[code] += weight
    if paired < MIN_PAIRED_UNITS or not labelled:
        return {}
    everyone, decided, total = _splits(voted, codes), _splits(labelled, codes), sum(labelled.values())
    return {code: assess_labels(cases[code] / total, everyone[code], decided[code]) for code in codes}


def _splits(weights: dict[Votes, float], codes: list[str]) -> dict[str, dict[Split, float]]:
    """By category, the weight of the units with each split of votes."""
    unchosen: dict[Split, float] = defaultdict(float)
    for votes, weight in weights.items():
        unchosen[0, len(votes)] += weight
    splits: dict[str, dict[Split, float]] = {code: defaultdict(float, unchosen) for code in codes}
    for votes, weight in weights.items():
        for code, yes in Counter(code for vote in votes for code in vote if code in splits).items():
            splits[code][0, len(votes)] -= weight
            splits[code][yes, len(votes)] += weight
    return splits


def _codes(answer: Answer) -> tuple[Any, ...]:
    return tuple(answer) if isinstance(answer, list) else (answer,)
