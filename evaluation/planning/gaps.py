"""The F1 gap that a score can expect from the votes behind its own gold set."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json

from annotation.bulk import fetch_rows
from assay.codebook import CANNOT_CODE, Answer
from assay.simulation.gap import Ballots, Labels, expected_gap, label_error
from assay.simulation.plans import Gap
from evaluation.models import Analysis
from evaluation.scores.view import ScoreView

# By variable and category. A variable has no categories here if too few of its units were coded twice.
_LABELS = TypeAdapter(dict[str, dict[str, Labels]])
# Raise this when stored labels would come out differently.
FORMAT = 1
_NOT_RANDOM = (
    "The gold set is not known to be a random sample, and this leaves out what that adds. In the simulation of "
    "Song et al., samples from one part of the corpus had up to twice the error."
)


def score_gaps(view: ScoreView) -> dict[str, Gap]:
    """For each variable whose score leads with an F1."""
    gaps = {}
    labels = gold_labels(view)
    for name, found in view.figures.variables.items():
        lead = found.headline
        if lead is None or lead.metric not in ("f1", "macro_f1") or lead.estimate.value is None:
            continue
        scores = {
            code: each
            for code, each in found.categories.items()
            if (code == lead.category if lead.category else each.support) and code in labels[name]
        }
        threshold = threshold_for(view, name, lead.metric, lead.category)
        gap = expected_gap(lead.title, lead.estimate, scores, labels[name], threshold)
        is_random = view.score.gold_set.sampling in ("random", "weighted")
        gaps[name] = gap if is_random else gap.model_copy(update={"notes": [*gap.notes, _NOT_RANDOM]})
    return gaps


def threshold_for(view: ScoreView, name: str, metric: str, category: str | None) -> float | None:
    verdict = view.verdicts.get(name)
    return verdict.threshold if verdict and (verdict.metric, verdict.category) == (metric, category) else None


def gold_labels(view: ScoreView) -> dict[str, dict[str, Labels]]:
    """Of the view's part only, so a sealed part stays unread. Computed once for all its scores."""
    gold_set = view.score.gold_set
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
    labels = {each.name: _labels(each.name, each.codes, rows) if each.codes else {} for each in gold_set.variables}
    figures = _LABELS.dump_json(labels).decode()
    Analysis.objects.get_or_create(key=key, defaults={"project": gold_set.project, "figures": figures})
    return labels


def _labels(name: str, codes: list[str], rows: Sequence[tuple[float, Any, list[Any]]]) -> dict[str, Labels]:
    patterns: dict[tuple[tuple[Any, ...], ...], Ballots] = defaultdict(Ballots)
    for weight, outcomes, ballots in rows:
        if (label := outcomes[name][0]) not in (None, CANNOT_CODE):
            votes = [vote for answers in ballots if (vote := answers.get(name)) not in (None, CANNOT_CODE)]
            patterns[_codes(label), *map(_codes, votes)].add(1, weight)

    by_votes: dict[int, Ballots] = defaultdict(Ballots)
    chosen: dict[str, dict[tuple[int, int], Ballots]] = defaultdict(lambda: defaultdict(Ballots))
    labelled: dict[str, float] = defaultdict(float)
    for (label, *votes), alike in patterns.items():
        by_votes[len(votes)].add(alike.units, alike.weight)
        for code, yes in Counter(code for vote in votes for code in vote).items():
            chosen[code][yes, len(votes)].add(alike.units, alike.weight)
        for code in label:
            labelled[code] += alike.weight

    total, labels = sum(each.weight for each in by_votes.values()), {}
    for code in codes:
        # The units where nobody chose the category are what is left over.
        unchosen = {(0, count): Ballots(each.units, each.weight) for count, each in by_votes.items()}
        for (_, count), each in chosen[code].items():
            unchosen[0, count].add(-each.units, -each.weight)
        if (error := label_error(unchosen | chosen[code])) is not None:
            labels[code] = Labels(share=labelled[code] / total, error=error)
    return labels


def _codes(answer: Answer) -> tuple[Any, ...]:
    return tuple(answer) if isinstance(answer, list) else (answer,)
