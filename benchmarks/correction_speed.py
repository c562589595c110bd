"""CPU time of both corrections, on simulated votes.

python -m benchmarks.correction_speed
"""

import time

import numpy as np
import pandas as pd

from assay.codebook import Variable
from assay.correction.audit import correct_from_audit
from assay.correction.votes import correct_from_votes
from assay.scoring.match import match_run

# Units, coders, categories.
SIZES = [(1300, 2, 2), (1300, 3, 5), (13_000, 3, 40), (130_000, 5, 5)]


def main() -> None:
    rng = np.random.default_rng(0)
    for units, coders, count in SIZES:
        categories = [{"code": str(code)} for code in range(count)]
        kind = "binary" if count == 2 else "nominal"
        variable = Variable.model_validate({"name": "value", "type": kind, "categories": categories})
        truth, shape = rng.integers(count, size=units), (coders + 1, units)
        answers = np.where(rng.random(shape) < 0.2, rng.integers(count, size=shape), truth)
        ids = pd.Index(np.arange(units).astype(str), name="unit")
        gold, predicted, *votes = (pd.DataFrame({"value": row.astype(str)}, ids) for row in (truth, *answers))
        codings = pd.concat(dict(enumerate(votes)), names=["coder"]).swaplevel()
        run = match_run(gold, predicted, [variable])
        start = time.process_time()
        correct_from_votes(run, "value", codings)
        between = time.process_time()
        correct_from_audit(run, "value", gold[:600])
        seconds = f"votes {between - start:.2f} s, audit {time.process_time() - between:.2f} s"
        print(f"{units:,} units, {coders} coders, {count} categories: {seconds}", flush=True)


if __name__ == "__main__":
    main()
