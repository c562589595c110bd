"""Predictions uploaded and scored through the API of a real server. Linux only; all labels are simulated.

Run: python -m benchmarks.run_speed [PREDICTIONS [GOLD_UNITS]]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.import_speed import download, measured, upload
from tests.servers import installation

VARIABLES = {"first": 2, "second": 5, "third": 12}


def main(predictions: str = "10000", gold_units: str = "10000") -> None:
    count, random = int(predictions), np.random.default_rng(0)
    ids = pd.Index([f"doc-{n}" for n in range(count)], name="id")
    truth = pd.DataFrame({name: random.integers(size, size=count) for name, size in VARIABLES.items()}, ids)
    with TemporaryDirectory() as folder, installation(Path(folder)) as site:
        site.start()
        project = f"projects/{site.api.post('projects/', json={'name': 'Timing'}).json()['id']}/"
        path = Path(folder) / "table.csv"
        pd.DataFrame({"text": "A text."}, ids).to_csv(path)
        upload(site, f"{project}imports/units/", path)
        truth.sample(int(gold_units), random_state=0).to_csv(path)
        upload(site, f"{project}imports/gold/?drawn_at_random=true", path)
        for turn in ("first", "second"):
            truth.mask(random.random(truth.shape) < 0.2, 0).to_csv(path)
            with measured(site, f"Upload and score {count:,} predictions, {turn} time"):
                upload(site, f"{project}runs/", path)
        for view in (
            "scores/2/",
            "scores/2/units/",
            "scores/2/shares/",
            "gold-sets/1/leaderboard/comparison/",
        ):
            with measured(site, view):
                download(site, f"{project}{view}?variable=second")


if __name__ == "__main__":
    main(*sys.argv[1:])
