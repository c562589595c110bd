"""From the batches' sums to results.

Cells share their run's corpus, so they are not independent. So Monte Carlo errors come from a jackknife
that leaves out one batch of whole runs at a time.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from assay.figures import CONFIDENCE
from assay.simulation.options import Cell, Coding, Design
from assay.simulation.results import (
    OTHER_VARIANCE,
    TABLE_3,
    ArmResult,
    Breakdown,
    CellOutcome,
    Group,
    Level,
    Simulated,
    SimulationResult,
    Tally,
)

# Replicates by cells by sums. The first replicate has all batches, and each of the others lacks one.
Sums = NDArray[np.float64]
Published = dict[str, dict[str, float]]

_STUDIES, _ERROR, _BIAS, _FIRST_RATE = range(4)


def summarise(design: Design, tallies: Sequence[Tally]) -> SimulationResult:
    batches = np.array([tally.sums for tally in tallies])
    total = batches.sum(axis=0)
    replicates = np.concatenate([[total], total - batches])
    leading: Coding = "sole" if "sole" in design.codings else "duplicated"
    with np.errstate(invalid="ignore", divide="ignore"):
        arms = {
            arm: _arm(design, replicates[:, position], leading, TABLE_3[arm] if design.is_paper else {})
            for position, arm in enumerate(design.arms)
        }
    distances = [
        abs(level.error.value - level.published)
        for arm in arms.values()
        for levels in arm.groups[leading].factors.values()
        for level in levels.values()
        if level.published and level.error.value
    ]
    return SimulationResult(
        sml=arms.get("sml"),
        dictionary=arms.get("dictionary"),
        leading=leading,
        furthest_from_paper=max(distances, default=None),
        design=design,
    )


def _arm(design: Design, sums: Sums, leading: Coding, published: Published) -> ArmResult:
    cells = design.cells
    groups: dict[Group, Breakdown] = {}
    for coding in sorted(design.codings, key=lambda coding: coding != leading):
        chosen = [position for position, cell in enumerate(cells) if cell.coding == coding]
        groups[coding] = _breakdown(
            design, [cells[each] for each in chosen], sums[:, chosen], published if coding == leading else {}
        )
    if len(groups) > 1:
        groups["all"] = _breakdown(design, cells, sums, {})
    means = sums / sums[..., [_STUDIES]]
    outcomes = [
        CellOutcome(
            **cell._asdict(), error=_simulated(means[:, n, _ERROR]), bias=_simulated(means[:, n, _BIAS], -1)
        )
        for n, cell in enumerate(cells)
    ]
    errors = {cell: cell.error.value for cell in outcomes if cell.coding == leading and cell.error.value}
    worst = max(errors, key=errors.__getitem__, default=None)
    lead = {
        factor: {name: level.error.value for name, level in levels.items()}
        for factor, levels in groups[leading].factors.items()
    }
    return ArmResult(
        alpha=lead["alpha"],
        size=lead["size"],
        sampling=lead["sampling"],
        groups=groups,
        worst=worst,
        raised_thresholds={str(each): min(each + errors[worst], 1) for each in design.thresholds if worst},
        undefined=design.runs * len(cells) - round(sums[0, :, _STUDIES].sum()),
        cells=outcomes,
    )


def _breakdown(design: Design, cells: list[Cell], sums: Sums, published: Published) -> Breakdown:
    members: dict[str, dict[str, list[int]]] = {factor: {} for factor in Cell._fields}
    for position, cell in enumerate(cells):
        for factor, level in cell._asdict().items():
            members[factor].setdefault(str(level), []).append(position)
    return Breakdown(
        cells=len(cells),
        overall=_level(design, sums, None),
        factors={
            factor: {
                name: _level(design, sums[:, chosen], published.get(factor, {}).get(name))
                for name, chosen in levels.items()
            }
            for factor, levels in members.items()
        },
        variance_shares=_variance_shares(sums[..., _ERROR] / sums[..., _STUDIES], members),
    )


def _level(design: Design, sums: Sums, published: float | None) -> Level:
    pooled = sums.sum(axis=1)
    means = pooled.T / pooled[:, _STUDIES]
    false_pass, false_fail = (
        {str(threshold): _simulated(rate) for threshold, rate in zip(design.thresholds, rates, strict=True)}
        for rates in np.split(means[_FIRST_RATE:], 2)
    )
    return Level(
        studies=round(pooled[0, _STUDIES]),
        error=_simulated(means[_ERROR]),
        bias=_simulated(means[_BIAS], -1),
        false_pass=false_pass,
        false_fail=false_fail,
        published=published,
    )


def _variance_shares(errors: Sums, members: dict[str, dict[str, list[int]]]) -> dict[str, Simulated]:
    """Eta squared of each factor that varies. The design is balanced, so the main effects do not overlap."""
    centred = errors - errors.mean(axis=1, keepdims=True)
    shares = {
        factor: sum(len(chosen) * centred[:, chosen].mean(axis=1) ** 2 for chosen in levels.values())
        / (centred**2).sum(axis=1)
        for factor, levels in members.items()
        if len(levels) > 1
    }
    if len(shares) > 1:
        shares[OTHER_VARIANCE] = 1 - sum(shares.values())
    reason = "The cells' errors do not differ, or one is undefined."
    return {factor: _simulated(share, reason=reason) for factor, share in shares.items()}


def _simulated(
    replicates: Sums, floor: float = 0, reason: str = "F1 was undefined in every study."
) -> Simulated:
    value, others = float(replicates[0]), replicates[1:]
    if np.isnan(value):
        return Simulated.undefined(reason)
    error = float(np.sqrt((len(others) - 1) * others.var()))
    if np.isnan(error):
        return Simulated(value=value, reason="Too few runs for a Monte Carlo error.")
    reach = error * float(stdtrit(len(others) - 1, (1 + CONFIDENCE) / 2))
    return Simulated(
        value=value, low=max(value - reach, floor), high=min(value + reach, 1), monte_carlo_error=error
    )
