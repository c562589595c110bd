"""Whether a variable is ready for production coding."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assay.arrays import Floats
from assay.codebook import Variable
from assay.formatting import exact
from assay.reliability.ratings import Paired
from assay.reliability.results import Coefficient, Verdict

# With fewer cases of a category than this, the interval cannot be trusted.
MIN_CASES = 15
MIN_UNITS = 2 * MIN_CASES
# Nobody codes more than this just to confirm that alpha is too low.
_MOST_WORTH_CODING = 1300


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    more_units: int | None = None


def cases(paired: Paired) -> Floats:
    """Units for each value, or each label. An answer counts as its coder's part of the unit."""
    per_value = paired.by_value(1 / paired.size)
    return per_value @ paired.scale.points if paired.scale.level == "masi" else per_value


def judge(alpha: Coefficient, paired: Paired, variable: Variable, threshold: float) -> Judgement:
    """Ready when the whole interval reaches the threshold, and not yet when all of it is below."""
    if alpha.value is None or alpha.low is None or alpha.high is None:
        reason = alpha.reason or "An interval needs at least two units, from different clusters."
        return Judgement("too_few_units", reason, max(0, MIN_UNITS - paired.units) or None)
    if alpha.high < threshold:
        return Judgement("not_yet", f"Alpha is below {threshold:g}, and so is its whole interval.")
    to_decide = _units_to_decide(alpha.value, alpha.low, alpha.high, threshold, paired.units)
    if alpha.value < threshold and to_decide > _MOST_WORTH_CODING:
        return Judgement("not_yet", f"Alpha is just below {threshold:g}. More units are unlikely to lift it.")
    have, need, subject = min(_requirements(paired, variable), key=lambda each: each[0] / each[1])
    to_cover = paired.units * (need / have - 1)
    if to_cover > 1e-6:
        reason = f"{subject}: {math.floor(have * 10 + 1e-6) / 10:g}, where a verdict needs {need}."
    elif alpha.low >= threshold:
        return Judgement("ready", f"The whole interval of alpha is at or above {threshold:g}.")
    else:
        reason = f"The interval of alpha has {threshold:g} inside it."
    needed = max(to_cover, to_decide)
    if to_decide > 100 * _MOST_WORTH_CODING:
        return Judgement("too_few_units", f"{reason} Alpha is too close to it for more units to decide.")
    more = _round_up(needed)
    return Judgement("too_few_units", f"{reason} About {more:,} more units should tell.", more)


def _units_to_decide(value: float, low: float, high: float, threshold: float, units: int) -> float:
    """Until the interval clears the threshold, if alpha stays and the width shrinks with the root of n."""
    if value == threshold:
        return math.inf
    reach = value - low if value > threshold else high - value
    # With no disagreement at all, the width is the prior's alone, and that shrinks with n itself.
    power = 1 if value == 1 else 2
    return max(0.0, units * ((reach / abs(value - threshold)) ** power - 1))


def _requirements(paired: Paired, variable: Variable) -> Iterator[tuple[float, int, str]]:
    """What the interval needs to be trusted: how many there are, how many it takes, and of what."""
    yield paired.units, MIN_UNITS, "Units coded twice"
    rarest, subject = _rarest(paired, variable)
    yield rarest, MIN_CASES, f"Cases of {subject}"
    if paired.design.clusters is not None:
        yield len(np.unique(paired.design.clusters[paired.source])), MIN_CASES, "Clusters"


def _rarest(paired: Paired, variable: Variable) -> tuple[float, str]:
    counts = cases(paired)
    if variable.is_numeric:
        usual = int(counts.argmax())
        return float(np.delete(counts, usual).sum()), f"values other than {exact(paired.scale.points[usual])}"
    subjects = [f"“{category.title}”" for category in variable.categories]
    if variable.type == "multilabel":
        counts = np.append(counts, paired.units - counts)
        subjects += [f"units without {subject}" for subject in subjects]
    rarest = int(np.where(counts > 1e-6, counts, np.inf).argmin())
    return float(counts[rarest]), subjects[rarest]


def _round_up(units: float) -> int:
    """To two significant digits, and at least to tens."""
    step: int = 10 ** max(1, len(str(int(units))) - 2)
    return step * max(1, math.ceil(units / step - 1e-9))
