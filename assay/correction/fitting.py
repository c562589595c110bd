"""Fitting a model of the coders' errors to a table of votes by what the model said."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from assay.arrays import Floats, Integers
from assay.correction.coder_models import CoderModel
from assay.correction.tables import GAP, rates_of

_MOST_STEPS = 60
_STEP_SIZES = 0.5 ** np.arange(6)
_NUDGE = 1e-5
_BOUND = 12
_TINY = 1e-12


@dataclass(frozen=True)
class VoteTable:
    """One category. A row holds the units with `yes` out of `votes` votes for it."""

    votes: Integers
    yes: Integers
    # Draws x rows x what the model said, scaled to the effective sample size. Draw 0 is the sample.
    counts: Floats
    choices: int

    @cached_property
    def group_sizes(self) -> Floats:
        """For each cell, the units that could have fallen into it: the same votes, answered or not."""
        totals = (self.votes[:, None] == self.votes) @ self.counts[0]
        totals[:, :GAP] = totals[:, :GAP].sum(axis=1, keepdims=True)
        return np.asarray(totals)


@dataclass(frozen=True)
class Fit:
    deviance: float
    parameters: int
    # Precision, recall and F1 x draws.
    rates: Floats


def fit(model: CoderModel, table: VoteTable, random: np.random.Generator) -> Fit:
    """By Fisher scoring, with half a unit of prior each way so that no parameter runs off to infinity."""
    counts = table.counts[0]
    share = (counts.sum(axis=1) @ (table.yes / table.votes) + 0.5) / (counts.sum() + 1)
    at, best = np.array([special.logit(share), *model.start]), -np.inf
    for _ in range(_MOST_STEPS):
        chances, scores, curvature = _slopes(model, table, at)
        step = np.linalg.solve(curvature, scores @ counts.ravel() - np.tanh(at / 2) / 2)
        tried = at[:, None] + np.outer(step / max(np.abs(step).max(), 1), _STEP_SIZES)
        heights = np.log(_chances(model, table, tried).sum(axis=0)).reshape(len(_STEP_SIZES), -1)
        heights = heights @ counts.ravel() - np.log(np.cosh(tried / 2)).sum(axis=0)
        if heights.max() < best + 1e-4:
            break
        at, best = tried[:, heights.argmax()], heights.max()

    # One scoring step from the fit stands in for refitting each draw. The prior is resampled as well:
    # where it holds a parameter back from its limit, the data alone would show no spread.
    pushes = (table.counts - counts).reshape(len(table.counts), -1) @ scores.T
    pushes[1:] += random.standard_normal(pushes[1:].shape) * np.sqrt(_prior_curvature(at))
    drawn = np.clip(at[:, None] + np.linalg.solve(curvature, pushes.T), -_BOUND, _BOUND)
    split = _chances(model, table, drawn)
    absent, present = (split / split.sum(axis=0) * table.counts).sum(axis=2)
    expected = np.maximum(table.group_sizes * chances, _TINY)
    deviance = 2 * special.xlogy(counts, counts / expected).sum()
    return Fit(float(deviance), len(at), rates_of(present, absent))


def _prior_curvature(at: Floats) -> Floats:
    """The floor keeps steps and draws in bounds where neither data nor prior has any curvature left."""
    return np.maximum(special.expit(at) * special.expit(-at), 0.1)


def _slopes(model: CoderModel, table: VoteTable, at: Floats) -> tuple[Floats, Floats, Floats]:
    """Each cell's chance, the slopes of its logarithm (parameters x cells), and the information matrix."""
    nudged = at[:, None] + _NUDGE * np.eye(len(at), len(at) + 1, 1)
    chances = _chances(model, table, nudged).sum(axis=0)
    scores = np.log(chances[1:] / chances[0]).reshape(len(at), -1) / _NUDGE
    information = (scores * (table.group_sizes * chances[0]).ravel()) @ scores.T
    return chances[0], scores, information + np.diag(_prior_curvature(at))


def _chances(model: CoderModel, table: VoteTable, parameters: Floats) -> Floats:
    """Truly absent or present x parameter sets x rows x what the model said."""
    share, coder_yes, model_yes = (
        part.reshape(len(part), 2, -1).swapaxes(0, 1) for part in model.kinds(parameters, table.choices)
    )
    most = int(table.votes.max())
    for_it, against = (_powers(chance, most) for chance in (coder_yes, 1 - coder_yes))
    rows = np.moveaxis(for_it[table.yes] * against[table.votes - table.yes], 0, 2)
    said = np.stack([share * (1 - model_yes), share * model_yes, share], axis=-1)
    return np.asarray(rows @ said * special.binom(table.votes, table.yes)[:, None] + _TINY)


def _powers(base: Floats, most: int) -> Floats:
    powers = np.ones((most + 1, *base.shape))
    for exponent in range(most):
        powers[exponent + 1] = powers[exponent] * base
    return powers
