"""Figures from the confusion matrix. Arrays are draws x classes, and draw 0 is the sample itself."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from assay.arrays import Floats, Integers, Mask
from assay.codebook import NOT_APPLICABLE
from assay.scoring.design import Design, Resampler, first_of_each, number_patterns, ratio
from assay.scoring.match import Pairs
from assay.scoring.options import CATEGORY_METRICS
from assay.scoring.reading import INAPPLICABLE, Vocabulary
from assay.scoring.results import NO_ANSWER, Confusion

JEFFREYS = 0.5
MAX_MATRIX_CATEGORIES = 200

Draws = dict[str, Floats]


@dataclass(frozen=True)
class Margins:
    """Weighted counts for each category, then for "not applicable" and for "no answer"."""

    hits: Floats
    false_alarms: Floats
    misses: Floats

    @property
    def gold(self) -> Floats:
        return self.hits + self.misses

    @property
    def predicted(self) -> Floats:
        return self.hits + self.false_alarms

    def rates(self) -> Draws:
        """F1 = 2TP / (2TP + FP + FN), so it is 0 for a category that occurs and is never predicted."""
        return {
            "precision": ratio(self.hits, self.predicted),
            "recall": ratio(self.hits, self.gold),
            "f1": ratio(2 * self.hits, self.gold + self.predicted),
        }

    def __add__(self, other: Margins) -> Margins:
        return Margins(
            self.hits + other.hits, self.false_alarms + other.false_alarms, self.misses + other.misses
        )


def places(vocabulary: Vocabulary, answers: Integers) -> Integers:
    """The answers' places, with "not applicable" and then "no answer" after the vocabulary."""
    size = len(vocabulary.places)
    return np.where(answers >= 0, answers, np.where(answers == INAPPLICABLE, size, size + 1))


def classes(vocabulary: Vocabulary) -> sparse.csr_array:
    """Places x classes: 1 where an answer holds a category."""
    columns = {code: column for column, code in enumerate(vocabulary.variable.codes)}
    held = [[columns[code] for code in codes] for codes in vocabulary.places]
    held += [[len(columns)], [len(columns) + 1]]
    starts = np.cumsum([0, *map(len, held)])
    flat = np.array([column for each in held for column in each])
    return sparse.csr_array((np.ones(len(flat)), flat, starts), shape=(len(held), len(columns) + 2))


def counted_as(vocabulary: Vocabulary, gold: Integers, predicted: Integers) -> Integers:
    """In a binary variable no answer is the opposite of gold, or junk could hide false alarms."""
    if (positive := vocabulary.variable.positive) is None:
        return predicted
    yes = vocabulary.place(positive)
    answered = (predicted >= 0) | (predicted == INAPPLICABLE)
    return np.where(answered, predicted, np.where(gold == yes, 1 - yes, yes))


def category_draws(
    vocabulary: Vocabulary,
    gold: Integers,
    predicted: Integers,
    among: Mask,
    resampler: Resampler,
    key: int = 0,
) -> Draws:
    """Every figure of one repetition. Runs or groups that are compared need a `key` each for their priors."""
    truth = places(vocabulary, gold[among])
    given = places(vocabulary, counted_as(vocabulary, gold[among], predicted[among]))
    cells = number_patterns([truth, given])
    first = first_of_each(cells)
    members = classes(vocabulary)
    in_gold, in_model = members[truth[first]], members[given[first]]
    both = in_gold * in_model
    same = truth[first] == given[first]
    outcome = sparse.csr_array(np.column_stack([same, ~same]).astype(float))
    features = sparse.hstack([both, in_model - both, in_gold - both, outcome], format="csr")
    totals = resampler.totals(cells, among, features)
    observed = Margins(*np.hsplit(totals[:, :-2], 3))
    prior = _Prior(resampler, key, among, cells, in_model, in_gold)
    right, wrong = (totals[:, -2:] + prior.weight * resampler.pseudo_units(JEFFREYS, 2, (key, 0))).T
    count = len(vocabulary.variable.codes)
    occurring = np.flatnonzero(observed.gold[0, :count] > 0)
    overall = observed + prior.spread(np.flatnonzero(observed.gold[0] + observed.predicted[0] > 0))
    figures = {name: rates[:, :count] for name, rates in (observed + prior.per_class()).rates().items()}
    figures |= {"accuracy": ratio(right, right + wrong)} | averages(overall, occurring, count)
    if vocabulary.variable.type != "multilabel":
        # "Not applicable" is a class here, or answers that the filter should have stopped would cost nothing.
        balanced = averages(overall, np.flatnonzero(observed.gold[0] > 0), count)["macro_recall"]
        figures |= {"balanced_accuracy": balanced, "mcc": _matthews(overall)}
    return figures


class _Prior:
    """Pseudo-units that keep an interval honest where a cell is empty or nearly so.

    Each weighs what the units with its model answer weigh. In a sample enriched by the model, an unseen
    miss would stand for far more of the corpus than an unseen false alarm. Where a category's cases come
    several to a cluster, so would the unseen ones.
    """

    def __init__(
        self,
        resampler: Resampler,
        key: int,
        among: Mask,
        cells: Integers,
        in_model: sparse.csr_array,
        in_gold: sparse.csr_array,
    ) -> None:
        self.resampler, self.key = resampler, key
        weights, clusters = resampler.design.weights[among], resampler.design.clusters
        sums, squares = np.bincount(cells, weights), np.bincount(cells, weights**2)
        self.weight = squares.sum() / sums.sum()
        inside, inside_squares = sums @ in_model, squares @ in_model
        self.inside = np.nan_to_num(ratio(inside_squares, inside), nan=self.weight)
        outside = np.round(sums.sum() - inside, 6)
        self.outside = np.nan_to_num(ratio(squares.sum() - inside_squares, outside), nan=self.weight)
        if clusters is not None:
            clumps = number_patterns([cells, clusters[among]])
            together = np.bincount(cells[first_of_each(clumps)], np.bincount(clumps, weights) ** 2)
            touched = in_model + in_gold
            clumping = np.nan_to_num(ratio(together @ touched, squares @ touched), nan=1)
            self.inside, self.outside = self.inside * clumping, self.outside * clumping

    def per_class(self) -> Margins:
        """Half a hit, half a false alarm and half a miss, for a category's own figures."""
        units = self.resampler.pseudo_units(JEFFREYS, 3 * len(self.inside), (self.key, 1))
        hits, false_alarms, misses = np.hsplit(units, 3)
        return Margins(hits * self.inside, false_alarms * self.inside, misses * self.outside)

    def spread(self, used: Integers) -> Margins:
        """One hit and one error in all, shared between the classes, for the figures that span them."""
        units = self.resampler.pseudo_units(1 / max(len(used), 1), 2 * len(used), (self.key, 2))
        hits, false_alarms, misses = np.zeros((3, len(units), len(self.inside)))
        hits[:, used], false_alarms[:, used] = np.hsplit(units * np.tile(self.inside[used], 2), 2)
        misses[:, np.roll(used, 1)] = false_alarms[:, used]
        return Margins(hits, false_alarms, misses)


def averages(margins: Margins, occurring: Integers, count: int) -> Draws:
    """Macro and weighted averages over the categories in the gold set; micro over all `count` of them."""
    support = margins.gold[:, occurring]
    parts = (margins.hits, margins.false_alarms, margins.misses)
    micro = Margins(*(part[:, :count].sum(axis=1) for part in parts)).rates()
    rates = margins.rates()
    figures = {}
    for name in CATEGORY_METRICS:
        # Leaving out the precision of a category that is never predicted would reward ignoring it.
        each = np.nan_to_num(rates[name][:, occurring])
        figures[f"macro_{name}"] = ratio(each.sum(axis=1), len(occurring))
        figures[f"weighted_{name}"] = ratio((each * support).sum(axis=1), support.sum(axis=1))
        figures[f"micro_{name}"] = micro[name]
    return figures


def _matthews(margins: Margins) -> Floats:
    """In Gorodkin's form, for any number of classes."""
    total = margins.gold.sum(axis=1, keepdims=True)
    gold, predicted = margins.gold / total, margins.predicted / total
    excess = (margins.hits / total - gold * predicted).sum(axis=1)
    spreads = [np.round(1 - (shares**2).sum(axis=1), 14) for shares in (gold, predicted)]
    return np.clip(ratio(excess, np.sqrt(spreads[0] * spreads[1])), -1, 1)


def confusion(pairs: Pairs, among: Mask, design: Design) -> Confusion | None:
    """None for multi-label variables, and where the matrix would be too large to read."""
    names = np.array([*pairs.variable.codes, NOT_APPLICABLE, NO_ANSWER])
    size = len(names)
    if pairs.variable.type == "multilabel" or size - 2 > MAX_MATRIX_CATEGORIES:
        return None
    truth, *given = (places(pairs.vocabulary, answers[among]) for answers in pairs.answers)
    counts, weighted = (
        np.sum([np.bincount(truth * size + each, weights, size**2) for each in given], axis=0).reshape(
            size, -1
        )
        for weights in (None, design.weights[among])
    )
    always = np.arange(size) < size - 2
    rows = always | counts.any(axis=1)
    columns = rows | counts.any(axis=0)
    shown = np.ix_(rows, columns)
    return Confusion(
        rows=names[rows].tolist(),
        columns=names[columns].tolist(),
        counts=counts[shown].tolist(),
        shares=(weighted[shown] / weighted.sum()).tolist() if design.is_weighted else None,
    )
