"""Whether a sample looks like its corpus."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import betainc

from assay.sampling.results import Balance, Comparison, GroupShare

FALSE_ALARM_RATE = 0.01
SMALLEST_GAP = 0.05


def compare(corpus: Mapping[str, pd.Series[int]], sample: pd.DataFrame, weights: pd.Series[float]) -> Balance:
    """`corpus` counts the units by group for each column of `sample`, which has a row per sampled unit.

    A group is lopsided where its share is off by 5 points and a binomial test, on the effective sample size
    and corrected for the number of groups, puts that beyond chance.
    """
    effective = weights.sum() ** 2 / (weights**2).sum()
    level = FALSE_ALARM_RATE / (2 * max(sum(map(len, corpus.values())), 1))
    comparisons = []
    for by, counts in corpus.items():
        groups = weights.groupby(sample[by]).agg(["size", "sum"]).reindex(counts.index, fill_value=0)
        expected = (counts / counts.sum()).to_numpy()
        found = (groups["sum"] / weights.sum()).to_numpy().clip(0, 1)
        hits, misses = found * effective, (1 - found) * effective
        chance = np.minimum(betainc(hits, misses + 1, expected), betainc(misses, hits + 1, 1 - expected))
        lopsided = (chance < level) & (abs(found - expected) >= SMALLEST_GAP)
        shares = [
            GroupShare(group=row[0], units=row[1], corpus=row[2], sample=row[3], lopsided=row[4])
            for row in zip(counts.index, groups["size"], expected, found, lopsided.tolist(), strict=True)
        ]
        comparisons.append(Comparison(by=by, groups=shares))
    return Balance(weighted=weights.nunique() > 1, comparisons=comparisons)
