"""The simulated corpora of Song et al. (2020, doi:10.1080/10584609.2020.1723752)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.simulation.options import Arm, Recipe

Features = NDArray[np.float32]
Labels = NDArray[np.bool_]

_FEATURES = 3
_MOST_NEWTON_STEPS = 25
# Too small to matter, but it keeps the fit finite where the training units have one label only.
_RIDGE = 1e-6


class Corpus(NamedTuple):
    """Each unit's true label and the model's prediction, in outlet order."""

    truth: Labels
    predicted: Labels


def draw_features(rng: np.random.Generator, recipe: Recipe) -> Features:
    """A row for each feature. Their means are standard normal, and their covariance is AA'."""
    means = rng.standard_normal((_FEATURES, 1), dtype=np.float32)
    mixing = rng.standard_normal((_FEATURES, _FEATURES), dtype=np.float32)
    independent = rng.standard_normal((_FEATURES, recipe.corpus_size), dtype=np.float32)
    # einsum stays on one thread, where a matrix product would have parallel runs fight over the cores.
    features: Features = means + np.einsum("ij,jn->in", mixing, independent)
    return features


def draw_corpus(rng: np.random.Generator, features: Features, arm: Arm, recipe: Recipe) -> Corpus:
    if arm == "dictionary":
        count = np.rint(features).sum(axis=0)
        return Corpus(_draw_truth(rng, recipe.dictionary_weight * count, recipe), count > 0)
    truth = _draw_truth(rng, _weighted_sum(np.array(recipe.weights), features), recipe)
    training = rng.choice(recipe.corpus_size, recipe.training_size, replace=False, shuffle=False)
    fitted = fit_logistic(features[:, training], truth[training])
    return Corpus(truth, _weighted_sum(fitted[1:], features) > -fitted[0])


def fit_logistic(features: Features, labels: Labels) -> NDArray[np.float64]:
    """The intercept and the weights of a logistic regression, by Newton's method."""
    rows = np.vstack([np.ones(len(labels)), features])
    fitted = np.zeros(len(rows))
    for _ in range(_MOST_NEWTON_STEPS):
        chance = (1 + np.tanh(np.einsum("i,in->n", fitted, rows) / 2)) / 2
        slope = np.einsum("in,n->i", rows, labels - chance) - _RIDGE * fitted
        curvature = np.einsum("in,jn->ij", rows * (chance * (1 - chance)), rows)
        step = np.linalg.solve(curvature + _RIDGE * np.eye(len(rows)), slope)
        fitted += step
        if np.abs(step).max() < 1e-5:
            break
    return fitted


def _weighted_sum(weights: NDArray[np.float64], features: Features) -> Features:
    total: Features = np.einsum("i,in->n", weights.astype(np.float32), features)
    return total


def _draw_truth(rng: np.random.Generator, signal: Features, recipe: Recipe) -> Labels:
    size = recipe.corpus_size
    outlets = rng.normal(recipe.intercept, recipe.outlet_spread, recipe.outlets).astype(np.float32)
    outlet_sizes = np.diff(np.arange(recipe.outlets + 1) * size // recipe.outlets)
    log_odds = signal + np.repeat(outlets, outlet_sizes) + rng.standard_normal(size, dtype=np.float32)
    truth: Labels = rng.random(size, dtype=np.float32) < (1 + np.tanh(log_odds / 2)) / 2
    return truth
