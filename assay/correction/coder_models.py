"""Accounts of how coders err. Each turns a few unbounded parameters into latent kinds of unit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr, ndtri

from assay.arrays import Floats

# The clarity of a unit is cut into slices, thin near 0, where coders waver.
_HALF = 0.15 * np.sinh(np.linspace(0, 4.1, 17))
_EDGES = np.concatenate([-_HALF[:0:-1], _HALF])
_CLARITY = (_EDGES[1:] + _EDGES[:-1]) / 2
_EDGES[[0, -1]] = -np.inf, np.inf


class Kinds(NamedTuple):
    """Along the last axis, kinds of unit. Those in its second half truly have the category."""

    share: Floats
    coder_yes: Floats
    model_yes: Floats


class CoderModel(NamedTuple):
    # From parameters along the first axis, and the number of answers that a coder chooses from.
    kinds: Callable[[Floats, int], Kinds]
    # Besides the first, which is the log-odds of the prevalence.
    start: tuple[float, ...]
    votes_needed: int = 2


def _independent(parameters: Floats, miss: Floats, false_alarm: Floats) -> Kinds:
    prevalence, model_false_alarm, model_hit = expit(parameters[:3])
    return Kinds(
        np.stack([1 - prevalence, prevalence], -1),
        np.stack([false_alarm, 1 - miss], -1),
        np.stack([model_false_alarm, model_hit], -1),
    )


def _even(parameters: Floats, choices: int) -> Kinds:
    """On any unit alike, a coder may slip and pick an answer at random."""
    slip = expit(parameters[3])
    return _independent(parameters, slip * (1 - 1 / choices), slip / choices)


def _uneven(parameters: Floats, choices: int) -> Kinds:
    """The same, but a slip lands on this category with a chance of its own."""
    slip, leaning = expit(parameters[3]), expit(parameters[4] - np.log(choices - 1))
    return _independent(parameters, slip * (1 - leaning), slip * leaning)


def _difficulty(parameters: Floats, choices: int) -> Kinds:
    """A unit has the category if its normal clarity is above 0. Coders and model see that through noise."""
    prevalence, predicted, sharpness, noise = parameters[:4, ..., None]
    mean = ndtri(expit(prevalence))
    signal = np.cosh(sharpness) * ndtri(expit(predicted)) + np.sinh(sharpness) * (_CLARITY - mean)
    return Kinds(np.diff(ndtr(_EDGES - mean)), ndtr(_CLARITY / np.exp(noise)), ndtr(signal))


def _mixed(parameters: Floats, choices: int) -> Kinds:
    kinds, slip = _difficulty(parameters, choices), expit(parameters[4, ..., None])
    return kinds._replace(coder_yes=(1 - slip) * kinds.coder_yes + slip / choices)


MODELS = {
    "even": CoderModel(_even, (-1.5, 1, -2)),
    "uneven": CoderModel(_uneven, (-1.5, 1, -2, 0)),
    "difficulty": CoderModel(_difficulty, (-0.5, 0.8, -1)),
    "mixed": CoderModel(_mixed, (-0.5, 0.8, -1.2, -3), votes_needed=3),
}
