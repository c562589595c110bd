"""A simulation's results as tables of text, the same on the command line and on its page."""

from typing import NamedTuple

from assay.formatting import UNDEFINED, counted, figure, percent
from assay.simulation.options import FACTOR_TITLES
from assay.simulation.results import (
    GROUP_TITLES,
    OTHER_VARIANCE,
    ArmResult,
    Breakdown,
    Simulated,
    SimulationResult,
)


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def arm_tables(arm: ArmResult) -> list[Table]:
    tables = [_errors(arm), _variance(arm)]
    tables += [_decisions(GROUP_TITLES[name], group) for name, group in arm.groups.items() if name != "all"]
    return [table for table in tables if table.rows]


def arm_notes(arm: ArmResult) -> list[str]:
    notes = []
    if worst := arm.worst:
        raised = ", ".join(f"{old} to {figure(new)}" for old, new in arm.raised_thresholds.items())
        notes.append(
            f"The worst design with {worst.coding} coding (alpha {worst.alpha}, a {worst.sampling} sample of "
            f"{worst.size:,}) has an error of {figure(worst.error.value)}. Song et al. would add it to each "
            f"threshold: {raised}. Assay does not, since F1 is mostly understated already."
        )
    if arm.undefined:
        notes.append(f"Left out: {counted(arm.undefined, 'sample')} with no yes from either gold or model.")
    return notes


def lead_note(result: SimulationResult) -> str:
    design = result.design
    note = (
        f"{counted(len(design.cells), 'cell')} an arm, {design.runs:,} runs, seed {design.seed}. "
        "The error is the mean absolute gap between F1 on the coded sample and true F1. "
        "Monte Carlo errors follow ±."
    )
    if result.furthest_from_paper is None:
        return note
    return (
        f"{note} The sole-coding cells are the replication, and come within "
        f"{figure(result.furthest_from_paper, 4)} of all 18 figures in Table 3 of Song et al. "
        "Duplicated coding differs from the paper, since coders here err independently."
    )


def _gap(found: Simulated) -> str:
    return (
        UNDEFINED
        if found.value is None
        else f"{figure(found.value, 4)} ±{figure(found.monte_carlo_error, 4)}"
    )


def _rate(found: Simulated) -> str:
    if found.value is None or found.monte_carlo_error is None:
        return percent(found.value, 1)
    return f"{percent(found.value, 1)} ±{figure(100 * found.monte_carlo_error, 1)}"


def _levels(group: Breakdown) -> list[tuple[str, str, str]]:
    """The factor, level and title of each row. A factor that does not vary has none."""
    return [
        (factor, name, f"{FACTOR_TITLES[factor]} {f'{int(name):,}' if factor == 'size' else name}")
        for factor, levels in group.factors.items()
        for name in levels
        if len(levels) > 1
    ]


def _errors(arm: ArmResult) -> Table:
    groups = {name: group for name, group in arm.groups.items() if name != "all"}
    lead = next(iter(groups.values()))
    is_paper = any(level.published for level in lead.factors["alpha"].values())
    rows = []
    for factor, name, title in [*_levels(lead), ("", "", "Overall")]:
        published = lead.factors[factor][name].published if factor else None
        rows.append([title, *([figure(published, 4) if published else "–"] if is_paper else [])])
        for group in groups.values():
            found = group.factors[factor][name] if factor else group.overall
            rows[-1] += [_gap(found.error), _gap(found.bias)]
    header = [f"{name.title()}: {part}" for name in groups for part in ("error", "mean gap")]
    return Table("F1 error by factor", ["Level", *(["Paper"] if is_paper else []), *header], rows)


def _variance(arm: ArmResult) -> Table:
    rows = []
    for factor, title in (FACTOR_TITLES | {OTHER_VARIANCE: "Interactions and noise"}).items():
        shares = [group.variance_shares.get(factor) for group in arm.groups.values()]
        if any(shares):
            rows.append([title, *(_rate(share) if share else "–" for share in shares)])
    return Table(
        "Share of the variance between cells", ["Factor", *map(GROUP_TITLES.__getitem__, arm.groups)], rows
    )


def _decisions(title: str, group: Breakdown) -> Table:
    found = {row: group.factors[factor][name] for factor, name, row in _levels(group)}
    header = [f"False {kind} at {each}" for kind in ("pass", "fail") for each in group.overall.false_pass]
    rows = [
        [row, *map(_rate, [*each.false_pass.values(), *each.false_fail.values()])]
        for row, each in [*found.items(), ("Overall", group.overall)]
    ]
    return Table(f"Wrong decisions with {title.lower()}, of all studies", ["Level", *header], rows)
