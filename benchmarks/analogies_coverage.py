"""How often the 95% intervals hold the truth, on simulated answers in which word pairs differ in difficulty.

python benchmarks/analogies_coverage.py [RUNS]
"""

import sys
from itertools import permutations, product

import numpy as np
from scipy import special

from assay.analogies.intervals import PairDesign
from assay.scoring.design import wilson


def main(runs=1000):
    random = np.random.default_rng(0)
    print("pairs  spread  accuracy  covered  difference covered  if questions were independent")
    for count, spread, level in product((8, 20, 60), (0, 0.5, 1.5), (0, 1.3)):
        pairs = np.array(list(permutations(range(count), 2)))
        design, scale = PairDesign(pairs), (1 + 2 * spread**2) ** 0.5
        truth, rival = special.ndtr(level), special.ndtr(level - 0.3)
        covered = np.zeros(3)
        for _ in range(runs):
            ease = spread * (random.normal(size=count) + random.normal(size=(2, count))) / 2**0.5
            luck = (ease[:, pairs].sum(axis=2) + random.normal(size=(2, len(pairs)))) / scale
            one, other = (luck + np.array([[level], [level - 0.3]]) > 0).astype(float)
            share, gap = design.share(one), design.difference(one, other)[0]
            low, high = wilson(one.mean(), len(pairs))
            covered += [
                share.low <= truth <= share.high,
                gap.low <= truth - rival <= gap.high,
                low <= truth <= high,
            ]
        print(f"{count:5} {spread:7} {truth:9.2f}", *(f"{each / runs:12.3f}" for each in covered))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
