"""Votes weighted by each coder's estimated error rates (Dawid & Skene 1979, doi:10.2307/2346806)."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from assay.arrays import Integers
from assay.errors import InputError
from assay.gold.ballots import NO_WINNER, Ballots

MIN_CODERS = 3
MIN_LEAD = 0.01
MAX_CELLS = 20_000_000
MAX_ITERATIONS = 500
TOLERANCE = 1e-6


def dawid_skene(ballots: Ballots) -> Integers:
    """The likeliest option, if it leads by MIN_LEAD and at least one coder voted for it."""
    if len(ballots.options) < 2:
        return np.where(ballots.votes > 0, 0, NO_WINNER)
    chances = posterior(ballots)
    runner_up, best = np.sort(chances, axis=1)[:, -2:].T
    winner = chances.argmax(axis=1)
    return np.where((best - runner_up >= MIN_LEAD) & (ballots.support(winner) > 0), winner, NO_WINNER)


def posterior(ballots: Ballots) -> NDArray[np.float64]:
    """P(true option | votes) as units x options, by EM from the vote shares.

    Each row of a coder's confusion matrix gets one imagined right answer and one imagined wrong one, spread
    over the other options. That keeps a coder with few units from being taken as perfect.
    """
    coder, names = pd.factorize(ballots.coder)
    coders, options = len(names), len(ballots.options)
    if coders < MIN_CODERS:
        raise InputError(
            f"Dawid-Skene needs votes from {MIN_CODERS} coders: with {coders}, it cannot tell who errs."
        )
    if max(ballots.units, coders * options) * options > MAX_CELLS:
        raise InputError(f"{options:,} categories are too many for Dawid-Skene at this size. Use plurality.")
    column = coder * options + ballots.choice
    votes = csr_array((np.ones(len(column)), (ballots.unit, column)), shape=(ballots.units, coders * options))

    # Units with the same votes by the same coders are fitted once. A sum of random 64-bit keys finds them.
    keys = np.random.default_rng(0).integers(2**64, size=coders * options, dtype=np.uint64)
    sums = np.zeros(ballots.units, dtype=np.uint64)
    np.add.at(sums, ballots.unit, keys[column])
    _, first, pattern = np.unique(sums, return_index=True, return_inverse=True)
    votes = votes[first]
    weight = (np.bincount(pattern) * (ballots.votes[first] > 0))[:, None]

    imagined = np.where(np.eye(options, dtype=bool), 1.0, 1 / (options - 1))
    counts = np.asarray(votes @ np.tile(np.eye(options), (coders, 1)))
    chances = counts / np.maximum(ballots.votes[first], 1)[:, None]
    for _ in range(MAX_ITERATIONS):
        mass = chances * weight
        # Axes: coder, answer, truth.
        confusion = np.asarray(votes.T @ mass).reshape(coders, options, options) + imagined
        confusion /= confusion.sum(axis=1, keepdims=True)
        log_chances = votes @ np.log(confusion).reshape(-1, options) + np.log(mass.sum(axis=0) + 1)
        previous, chances = chances, softmax(log_chances, axis=1)
        if np.abs(chances - previous).max() < TOLERANCE:
            break
    return np.asarray(chances[pattern])
