"""Small tests, and corrections for making many."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from assay.arrays import Floats, Mask
from assay.figures import CONFIDENCE

SIGNIFICANCE = round(1 - CONFIDENCE, 10)


def exact_mcnemar(only_first: int, only_second: int) -> float:
    """Two-sided: the discordant units are tosses of a fair coin."""
    return min(1.0, 2 * float(special.bdtr(min(only_first, only_second), only_first + only_second, 0.5)))


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down adjustment. A NaN is no test and stays NaN."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = p.copy()
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def benjamini_yekutieli(p_values: ArrayLike) -> Mask:
    """Which tests reject, with the false discovery rate held under any dependence."""
    p = np.asarray(p_values, dtype=float)
    ranks, ordered = np.arange(1, len(p) + 1), np.sort(p)
    passing = ordered[ordered <= ranks * SIGNIFICANCE / (len(p) * np.sum(1 / ranks))]
    return np.asarray(p <= passing.max(initial=-1))
