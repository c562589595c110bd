"""How often alpha's 95% interval holds the true alpha, with simulated coders.

    python benchmarks/alpha_coverage.py [--trials 2000] [--out cells.csv]

Coders err in one of two ways. A slip is an answer drawn at random from the population, which gives the same
alpha at every level. Noise is added to a hidden normal value, so that near misses are the most common.
"""

import argparse
import itertools
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from assay.arrays import Floats
from assay.reliability.alpha import alpha, alpha_of
from assay.reliability.distances import Scale
from assay.reliability.ratings import Design, Ratings
from assay.reliability.results import Coefficient
from assay.reliability.verdict import MIN_CASES

# Units and the prevalence of the rarest category. Most sit at the hardest place: just 15 cases expected.
BINARY = [(30, 0.5), (50, 0.3), (150, 0.1), (300, 0.05), (1300, 0.05), (1300, 0.5), (30, 0.05), (100, 0.05)]
SEVERAL = [(50, 0.3), (100, 0.15), (300, 0.05), (1300, 0.05), (30, 0.05)]
CONTINUOUS = [(30, None), (100, None), (1300, None)]
FAMILIES = [
    ("binary", "slips", BINARY),
    ("nominal", "slips", SEVERAL),
    ("masi", "slips", SEVERAL),
    *(
        (level, errors, SEVERAL)
        for level in ("ordinal", "interval", "ratio")
        for errors in ("slips", "noise")
    ),
    *((level, "noise", CONTINUOUS) for level in ("interval", "ratio")),
    ("interval", "slips", CONTINUOUS),
]
# Coders, the share of codings that are missing, and true alpha: the four corners and the middle.
TEAMS = [(2, 0.0, 0.5), (2, 0.0, 0.9), (3, 0.2, 0.7), (5, 0.2, 0.5), (5, 0.2, 0.9)]
LABEL_SETS = np.array(list(itertools.product([0.0, 1.0], repeat=3)))


@dataclass(frozen=True)
class Cell:
    level: str
    errors: str
    units: int
    prevalence: float | None
    coders: int
    missing: float
    alpha: float


def category_shares(level: str, prevalence: float) -> Floats:
    if level == "masi":
        rates = np.array([prevalence, 0.3, 0.5])
        return np.where(LABEL_SETS > 0, rates, 1 - rates).prod(axis=1)
    others = 1 if level == "binary" else min(4, int(1 / prevalence) - 1)
    return np.array([*[(1 - prevalence) / others] * others, prevalence])


def answers(hidden: Floats, level: str, prevalence: float | None) -> Floats:
    """From standard normal values to categories 1, 2, 3... or to a continuous scale."""
    if prevalence is None:
        return np.exp(hidden) if level == "ratio" else hidden
    return 1.0 + np.searchsorted(ndtri(np.cumsum(category_shares(level, prevalence))[:-1]), hidden)


@cache
def hidden_correlation(level: str, prevalence: float | None, target: float) -> float:
    """The correlation of two coders' hidden values that gives this alpha, by numerical integration."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(201)
    weights /= weights.sum()

    def disagreement(correlation: float) -> float:
        if prevalence is None:
            gap = np.sqrt(2 - 2 * correlation) * nodes
            return float(weights @ (np.tanh(gap / 2) if level == "ratio" else gap) ** 2)
        shares = category_shares(level, prevalence)
        points = np.cumsum(shares) - shares / 2 if level == "ordinal" else np.arange(1.0, len(shares) + 1)
        distance = np.subtract.outer(points, points) ** 2
        if level == "ratio":
            distance /= np.add.outer(points, points) ** 2
        cuts = np.array([-np.inf, *ndtri(np.cumsum(shares)[:-1]), np.inf])
        chosen = np.diff(ndtr((cuts - np.sqrt(correlation) * nodes[:, None]) / np.sqrt(1 - correlation)))
        return float(weights @ (chosen @ distance * chosen).sum(axis=1))

    return float(brentq(lambda guess: 1 - disagreement(guess) / disagreement(0) - target, 0.01, 0.9999))


def simulate(cell: Cell, trials: int, rng: np.random.Generator) -> Floats:
    """Trials x units x coders."""
    shape = (trials, cell.units, cell.coders)
    truth, own = rng.standard_normal((trials, cell.units, 1)), rng.standard_normal(shape)
    if cell.errors == "slips":
        hidden = np.where(rng.random(shape) < np.sqrt(cell.alpha), truth, own)
    else:
        correlation = hidden_correlation(cell.level, cell.prevalence, cell.alpha)
        hidden = np.sqrt(correlation) * truth + np.sqrt(1 - correlation) * own
    return np.where(rng.random(shape) < cell.missing, np.nan, answers(hidden, cell.level, cell.prevalence))


def estimate(table: Floats, level: str, seed: int) -> Coefficient:
    if level != "masi":
        return alpha(table, "nominal" if level == "binary" else level, seed=seed)
    unit, coder = np.nonzero(~np.isnan(table))
    value = table[unit, coder].astype(np.intp) - 1
    return alpha_of(Ratings(unit, coder, value, Scale("masi", LABEL_SETS), Design(seed=seed)).paired())


def measure(cell: Cell, trials: int, seed: int) -> dict[str, object]:
    tables = simulate(cell, trials, np.random.default_rng(seed))
    found = [estimate(table, cell.level, trial) for trial, table in enumerate(tables)]
    low, high = np.array([(each.low, each.high) for each in found if each.low is not None]).T
    return asdict(cell) | {
        "enough_cases": cell.prevalence is None or cell.units * cell.prevalence >= MIN_CASES,
        "coverage": np.mean((low <= cell.alpha) & (cell.alpha <= high)),
        "too_high": np.mean(low > cell.alpha),
        "undefined": 1 - len(low) / trials,
    }


def grid() -> list[Cell]:
    return [
        Cell(level, errors, units, prevalence, coders, missing, target)
        for level, errors, sizes in FAMILIES
        for (units, prevalence), (coders, missing, target) in itertools.product(sizes, TEAMS)
    ]


def summarise(cells: pd.DataFrame) -> pd.DataFrame:
    scale = cells.prevalence.isna().map({True: "continuous", False: "categories"}).rename("scale")
    return cells.groupby(["enough_cases", "level", scale, "errors"]).agg(
        cells=("coverage", "size"),
        lowest=("coverage", "min"),
        median=("coverage", "median"),
        highest=("coverage", "max"),
        under_92=("coverage", lambda coverage: (coverage < 0.92).sum()),
        over_98=("coverage", lambda coverage: (coverage > 0.98).sum()),
        most_too_high=("too_high", "max"),
        most_undefined=("undefined", "max"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=10_000)
    parser.add_argument("--out", type=Path, help="Write every cell to this CSV file.")
    options = parser.parse_args()
    rows = []
    with ProcessPoolExecutor() as pool:
        for row in pool.map(measure, grid(), itertools.repeat(options.trials), itertools.count(options.seed)):
            rows.append(row)
            print(*row.values(), file=sys.stderr)
    cells = pd.DataFrame(rows)
    if options.out:
        cells.round(4).to_csv(options.out, index=False)
    print(summarise(cells).round(3).to_string())
    print("\nCells with enough cases outside 92-98%:")
    print(cells[cells.enough_cases & ~cells.coverage.between(0.92, 0.98)].to_string(index=False))
    print(f"\n{len(cells)} cells of {options.trials:,} trials")


if __name__ == "__main__":
    main()
