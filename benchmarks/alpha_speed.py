"""CPU time of alpha with its interval against the `krippendorff` package, and of a large round.

python benchmarks/alpha_speed.py
"""

import resource
import sys
import time
from collections.abc import Callable
from functools import partial

import krippendorff
import numpy as np
import pandas as pd

from assay.arrays import Floats
from assay.codebook import Category, Variable, VariableType
from assay.reliability.alpha import alpha
from assay.reliability.detail import variable_detail
from assay.reliability.summary import reliability

RESAMPLES = 1000
LARGEST_ARRAY = 1e9  # bytes; the package needs about three times its array
RNG = np.random.default_rng(0)


def seconds(work: Callable[[], object]) -> float:
    """The median of at least three calls."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.2:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return float(np.median(times))


def simulated(units: int, coders: int, categories: int) -> Floats:
    truth, slips = RNG.integers(categories, size=(units, 1)), RNG.integers(categories, size=(units, coders))
    return np.where(RNG.random((units, coders)) < 0.85, truth, slips).astype(float)


def memory() -> None:
    table = RNG.normal(size=(100_000, 1)) + RNG.normal(size=(100_000, 5)) / 2
    took = seconds(partial(alpha, table, "interval"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"100,000 x 5 distinct interval values: {took * 1000:.0f} ms, whole process {peak / 1e6:.0f} MB\n")


def against_the_package() -> None:
    print(f"Ours with {RESAMPLES:,} resamples, and times faster than as many calls of the package")
    for units, coders in [(1300, 3), (13_000, 3), (130_000, 5)]:
        for categories in (2, 5, 7, 40):
            table, found = simulated(units, coders, categories), []
            for level in ("nominal", "ordinal", "interval", "ratio"):
                ours = seconds(partial(alpha, table, level, draws=RESAMPLES))
                found.append(f"{level} {ours * 1000:.1f} ms")
                if 8 * units * categories**2 <= LARGEST_ARRAY:
                    theirs = seconds(partial(krippendorff.alpha, table.T, level_of_measurement=level))
                    found[-1] += f" {RESAMPLES * theirs / ours:,.0f}x"
            print(f"{units:>7,} x {coders}, {categories:>2} categories:", " | ".join(found))


def column(kind: VariableType, categories: int, units: int, coders: int) -> tuple[list[Category], object]:
    if kind in ("interval", "ratio"):
        return [], np.exp(RNG.normal(size=(units, 1)) + RNG.normal(size=(units, coders)) / 2).ravel()
    codes = [str(code) for code in range(categories)]
    cells: object = np.array(codes, dtype=object)[simulated(units, coders, categories).astype(int).ravel()]
    if kind == "multilabel":
        marks = np.column_stack([simulated(units, coders, 5).ravel() == 0 for _ in codes])
        cells = [[codes[label] for label in np.flatnonzero(row)] for row in marks]
    return [Category(code=code) for code in codes], cells


def large_round(units: int = 13_000, coders: int = 10) -> None:
    kinds: list[tuple[VariableType, int]] = [("binary", 2)] * 10 + [("nominal", 7), ("ordinal", 5)] * 3
    kinds += [("nominal", 40), ("interval", 0), ("ratio", 0), ("multilabel", 10)]
    ids = [[str(number) for number in range(count)] for count in (units, coders)]
    frame, variables = pd.DataFrame(index=pd.MultiIndex.from_product(ids, names=["unit", "coder"])), []
    for at, (kind, count) in enumerate(kinds):
        categories, frame[f"v{at}"] = column(kind, count, units, coders)
        variables.append(Variable(name=f"v{at}", type=kind, categories=categories))
    took = seconds(partial(reliability, frame, variables))
    print(f"\n{units:,} units x {coders} coders x {len(variables)} variables, all headlines: {took:.2f} s")
    for (kind, count), variable in dict(zip(kinds, variables, strict=True)).items():
        took = seconds(partial(variable_detail, frame, variables, variable.name))
        print(f"detail of one {kind} variable with {count or 'all distinct'} values: {took:.2f} s")


if __name__ == "__main__":
    memory()
    against_the_package()
    large_round()
