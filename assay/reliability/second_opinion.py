"""Alpha once more, by an implementation that shares no arithmetic with ours."""

import math
from importlib.metadata import version

import krippendorff
import numpy as np
import pandas as pd

from assay.codebook import Variable
from assay.reliability.alpha import alpha_terms
from assay.reliability.frames import Codings, encode
from assay.reliability.resampling import undefined
from assay.reliability.results import SecondOpinion

MAX_ARRAY_BYTES = 200_000_000


def second_opinion(codings: pd.DataFrame, variable: Variable) -> SecondOpinion:
    """The `krippendorff` package knows no weights, so it is compared with our unweighted alpha."""
    package = f"krippendorff {version('krippendorff')}"
    paired = Codings(codings).ratings(encode(codings, variable)).paired()
    level = paired.scale.level
    if level == "masi":
        return SecondOpinion(package=package, reason="The package has no distance for sets of labels.")
    if not paired.varies:
        return SecondOpinion(package=package, reason=undefined(paired).reason)
    used = np.flatnonzero(paired.counts)
    needed = 8 * paired.units * len(used) ** 2
    if needed > MAX_ARRAY_BYTES:
        reason = (
            f"Its array would take {needed / 1e6:,.0f} MB, and the limit is {MAX_ARRAY_BYTES / 1e6:.0f} MB."
        )
        return SecondOpinion(package=package, reason=reason)
    unit, value = paired.real
    counts = np.zeros((paired.units, len(used)), dtype=int)
    np.add.at(counts, (unit, np.searchsorted(used, value)), 1)
    theirs = float(
        krippendorff.alpha(
            value_counts=counts, value_domain=paired.scale.points[used], level_of_measurement=level
        )
    )
    agrees = math.isclose(theirs, alpha_terms(paired).value, abs_tol=1e-8)
    return SecondOpinion(package=package, value=theirs, agrees=agrees)
