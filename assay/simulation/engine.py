"""Running a design.

A run draws its corpus unit by unit. From there on only counts are drawn: F1 depends only on the table of
labels by predictions, a random sample's table is hypergeometric, and the wrong labels in it are binomial.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import cpu_count

import numpy as np
from numpy.typing import NDArray

from assay.arrays import Floats
from assay.simulation.coders import coder_error, gold_error, majority_wrong, tied
from assay.simulation.corpus import Corpus, draw_corpus, draw_features
from assay.simulation.options import ARM_TITLES, PAPER_ACCURACY, Cell, Design
from assay.simulation.results import SimulationResult, Tally
from assay.simulation.summary import summarise

# Tables have these four rows: hits, misses, false alarms and right noes.
Tables = NDArray[np.int64]


def simulate(design: Design, after_run: Callable[[], None] = lambda: None) -> SimulationResult:
    """Uses every core. The result depends on the design and its seed alone."""
    # NumPy releases the interpreter lock while it draws, so threads are enough.
    with ThreadPoolExecutor(min(cpu_count() or 1, 8)) as pool:
        tallies = list(pool.map(partial(run_batch, design, after_run=after_run), design.batches))
    return summarise(design, tallies)


def run_batch(design: Design, runs: range, after_run: Callable[[], None] = lambda: None) -> Tally:
    """Sums of studies, absolute gaps, gaps, and then false passes and false fails at each threshold."""
    cells = design.cells
    thresholds = np.array(design.thresholds)[:, None]
    sums = np.zeros((len(design.arms), 3 + 2 * len(thresholds), len(cells)))
    for run in runs:
        features = draw_features(np.random.default_rng([design.seed, run]), design)
        for position, arm in enumerate(design.arms):
            # A stream for each arm, so that one's results do not depend on whether the other is run.
            rng = np.random.default_rng([design.seed, run, 1 + list(ARM_TITLES).index(arm)])
            true, observed = study(rng, draw_corpus(rng, features, arm, design), design, cells)
            gap, passes, deserves = observed - true, observed >= thresholds, true >= thresholds
            found = np.vstack([np.ones_like(gap), np.abs(gap), gap, passes & ~deserves, ~passes & deserves])
            sums[position] += np.where(np.isnan(gap), 0, found)
        after_run()
    return Tally(sums=sums.transpose(0, 2, 1).tolist())


def study(
    rng: np.random.Generator, corpus: Corpus, design: Design, cells: list[Cell]
) -> tuple[Floats, Floats]:
    """True F1, and F1 on a sample of its own for each cell. NaN where F1 is undefined."""
    truth, predicted = corpus
    kinds = [truth & predicted, truth & ~predicted, ~truth & predicted, ~truth & ~predicted]
    places = [np.flatnonzero(kind) for kind in kinds]
    whole = np.array([len(each) for each in places])
    sizes = np.array([cell.size for cell in cells])
    is_random = np.array([cell.sampling == "random" for cell in cells])
    tables = np.where(is_random, _at_random(rng, whole, sizes), _in_blocks(rng, places, sizes))

    missed, invented = _label_errors(design, cells, prevalence=np.count_nonzero(truth) / len(truth))
    lost, gained = rng.binomial(tables[:2], missed), rng.binomial(tables[2:], invented)
    return _f1(whole), _f1(tables + np.vstack([gained - lost, lost - gained]))


def _at_random(rng: np.random.Generator, whole: Tables, sizes: Tables) -> Tables:
    rows, left = [], sizes
    for kind in range(3):
        rows.append(rng.hypergeometric(whole[kind], whole[kind + 1 :].sum(), left))
        left = left - rows[-1]
    return np.array([*rows, left])


def _in_blocks(rng: np.random.Generator, places: list[Tables], sizes: Tables) -> Tables:
    """Every block starts where the design's largest would still fit."""
    starts = rng.integers(sum(map(len, places)) - sizes.max(), size=len(sizes), endpoint=True)
    return np.array([each.searchsorted(starts + sizes) - each.searchsorted(starts) for each in places])


def _label_errors(design: Design, cells: list[Cell], prevalence: float) -> Floats:
    """For each cell, the chance that a true yes is labelled no, and that a true no is labelled yes."""

    def errors(alpha: float, votes: int) -> tuple[float, float]:
        error = 1 - PAPER_ACCURACY[alpha] if design.accuracy == "paper" else coder_error(alpha, prevalence)
        if design.ties == "zero":
            return majority_wrong(error, votes) + tied(error, votes), majority_wrong(error, votes)
        return gold_error(error, votes), gold_error(error, votes)

    # With sole coding the coders split the sample, so their number changes nothing.
    codings = [(cell.alpha, 1 if cell.coding == "sole" else cell.coders) for cell in cells]
    known = {coding: errors(*coding) for coding in set(codings)}
    return np.array([known[coding] for coding in codings]).T


def _f1(tables: Tables) -> Floats:
    hits, misses, false_alarms, _ = tables
    with np.errstate(invalid="ignore"):
        f1: Floats = 2 * hits / (2 * hits + misses + false_alarms)
    return f1
