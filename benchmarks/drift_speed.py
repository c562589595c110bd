"""CPU time of one drift check at 13,000 units, 10 coders and 20 variables."""

import time

import numpy as np
import pandas as pd

from assay.codebook import Category, Variable
from assay.drift.detect import detect_drift

UNITS, CODERS, VARIABLES = 13_000, 10, 20


def main() -> None:
    rng = np.random.default_rng(0)
    ids = [np.arange(count).astype(str) for count in (UNITS, CODERS)]
    index = pd.MultiIndex.from_product(ids, names=["unit", "coder"])
    for count in (2, 5):
        categories = [Category(code=str(code)) for code in range(count)]
        kind = "binary" if count == 2 else "nominal"
        variables = [Variable(name=f"v{n}", type=kind, categories=categories) for n in range(VARIABLES)]
        truth = rng.integers(count, size=(UNITS, VARIABLES)).repeat(CODERS, axis=0)
        answers = np.where(rng.random(truth.shape) < 0.9, truth, rng.integers(count, size=truth.shape))
        texts = pd.DataFrame(answers.astype(str), index=index, columns=[v.name for v in variables])
        position, seconds = rng.random(len(index)), rng.lognormal(3, 0.5, len(index))
        for dtype in ("category", "object"):
            codings, times = texts.astype(dtype), []
            for _ in range(5):
                start = time.process_time()
                detect_drift(codings, variables, position=position, seconds=seconds)
                times.append(time.process_time() - start)
            print(f"{count} categories, {dtype} columns: {np.median(times):.2f} s")


if __name__ == "__main__":
    main()
