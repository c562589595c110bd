"""CPU time and peak memory to match and score simulated predictions, with intervals.

python benchmarks/score_speed.py PREDICTIONS GOLD_UNITS [binary nominal ordinal interval probability]
"""

import resource
import sys
import time

import numpy as np
import pandas as pd

from assay.codebook import Variable
from assay.scoring.match import match_run
from assay.scoring.score import score_run

CATEGORIES = {"binary": 2, "probability": 2, "nominal": 12, "ordinal": 5, "interval": 0}


def simulate(kind, rows, random):
    """The variable, its gold labels and the model's raw values, which are text as from a file."""
    codes = [str(code) for code in range(CATEGORIES[kind])]
    categories = [{"code": code} for code in codes]
    variable = Variable(name=kind, type=kind.replace("probability", "binary"), categories=categories)
    if not codes:
        gold = random.normal(size=rows)
        return variable, gold, pd.array(gold + random.normal(size=rows), "float64[pyarrow]").astype("str")
    gold, guess = random.integers(len(codes), size=(2, rows))
    spelt = pd.array([*codes, "unsure"], "str")
    if kind == "probability":
        return (
            variable,
            spelt.take(gold),
            pd.array(random.beta(1 + gold, 2 - gold), "float64[pyarrow]").astype("str"),
        )
    luck = random.random(rows)
    return (
        variable,
        spelt.take(gold),
        spelt.take(np.select([luck < 0.01, luck < 0.3], [len(codes), guess], gold)),
    )


def main(rows, gold_units, kinds):
    random = np.random.default_rng(0)
    variables, labels, raw = zip(*(simulate(kind, rows, random) for kind in kinds), strict=True)
    units = pd.Index(pd.array(np.arange(rows), "int64[pyarrow]").astype("str"))
    gold = pd.DataFrame(dict(zip(kinds, labels, strict=True)), units).sample(gold_units, random_state=0)
    predictions = pd.DataFrame(dict(zip(kinds, raw, strict=True)), units)
    start = time.process_time()
    score_run(match_run(gold, predictions, variables, corpus=units))
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"| {rows:,} | {gold_units:,} | {', '.join(kinds)} | {seconds:.2f} s | {peak:.0f} MB |")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:] or ["binary", "nominal", "ordinal"])
