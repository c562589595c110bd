"""The F1 gap that a score can expect from the votes behind its own gold set."""

from hashlib import sha256

from pydantic import TypeAdapter

from assay.simulation.gap import Labels, expected_gap
from assay.simulation.plans import Gap
from evaluation.models import Analysis
from evaluation.scores.view import ScoreView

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
    if view.score.gold_set.is_random:
        return gap
    return gap.model_copy(update={"notes": [*gap.notes, _NOT_RANDOM]})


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
    from evaluation.planning.splits import assess_gold_set

    labels = assess_gold_set(gold_set, view.part)
    figures = _LABELS.dump_json(labels).decode()
    Analysis.objects.get_or_create(key=key, defaults={"project": gold_set.project, "figures": figures})
    return labels
