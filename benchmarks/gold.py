"""CPU time to decide gold labels for 130,000 units x 5 simulated coders x 20 variables."""

import time

import numpy as np
import pandas as pd

from assay.codebook import Category, Variable
from assay.gold.decide import decide_gold

UNITS, CODERS, VARIABLES, CODES, ACCURACY = 130_000, "abcde", 20, "01234", 0.8


def simulate_votes(random: np.random.Generator) -> np.ndarray:
    shape = (UNITS, len(CODERS))
    slips = (random.random(shape) > ACCURACY) * random.integers(1, len(CODES), size=shape)
    votes = (random.integers(len(CODES), size=(UNITS, 1)) + slips) % len(CODES)
    return np.array(list(CODES), dtype=object)[votes.ravel()]


def main() -> None:
    random = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([np.arange(UNITS).astype(str), list(CODERS)], names=["unit", "coder"])
    codings = pd.DataFrame({f"v{n}": simulate_votes(random) for n in range(VARIABLES)}, index, dtype=object)
    categories = [Category(code=code) for code in CODES]
    variables = [Variable(name=name, categories=categories) for name in codings.columns]
    for method in ("majority", "plurality", "dawid-skene"):
        start = time.process_time()
        decide_gold(codings, variables, dict.fromkeys(codings.columns, method))
        print(f"{method:12} {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
