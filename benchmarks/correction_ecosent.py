"""Both corrections on real labels: crowd and students as the coders, the experts as the truth.

The data are from van Atteveldt, van der Velden and Boukes (2021), doi:10.1080/19312458.2020.1869198.

ASSAY_REFERENCE_DATA=FOLDER python -m benchmarks.correction_ecosent
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from assay.codebook import Variable
from assay.correction.audit import correct_from_audit
from assay.correction.votes import correct_from_votes
from assay.gold.decide import decide_gold
from assay.scoring.match import match_run
from assay.scoring.score import score_run
from benchmarks.correction_error import against_truth

TONE = Variable.model_validate(
    {"name": "value", "type": "nominal", "categories": [{"code": code} for code in ("-1", "0", "1")]}
)
TRIALS, AUDITED = 10, 100


def read(name: str, *index: str) -> pd.DataFrame:
    table = pd.read_csv(Path(os.environ["ASSAY_REFERENCE_DATA"]) / "ecosent" / f"{name}.csv", dtype=str)
    return table.rename(columns={"id": "unit"}).set_index(["unit", *index])[["value"]]


def macro_f1(gold: pd.DataFrame, predictions: pd.DataFrame) -> float:
    score = score_run(match_run(gold, predictions, [TONE]), draws=0)
    return score.variables["value"].overall["macro_f1"].value or 0


def main() -> None:
    experts, rng = read("gold"), np.random.default_rng(0)
    runs = [read("svm_predictions"), read("nb_predictions"), read("cnn_predictions", "repetition")]
    for team, file, most in (
        ("crowd", "crowdcodings", 2),
        ("crowd", "crowdcodings", 5),
        ("students", "manual_coding", 2),
        ("students", "manual_coding", 3),
    ):
        codings = read(file, "coder")
        codings = codings[codings.index.isin(experts.index, level="unit") & ~codings.index.duplicated()]
        truth = experts[experts.index.isin(codings.index.get_level_values("unit"))]
        true_f1s = [macro_f1(truth, predictions) for predictions in runs]
        rows = []
        for _ in range(TRIALS):
            votes = codings.sample(frac=1, random_state=rng).groupby("unit").head(most)
            gold = decide_gold(votes, [TONE]).labels
            one_vote = votes.groupby("unit").first()
            for predictions, true_f1 in zip(runs, true_f1s, strict=True):
                run = match_run(gold, predictions, [TONE])
                observed, by_one = (macro_f1(each, predictions) - true_f1 for each in (gold, one_vote))
                audit = truth.sample(AUDITED, random_state=rng)
                found = {
                    "observed": {"error": abs(observed), "bias": observed},
                    "one coder": {"error": abs(by_one), "bias": by_one},
                    "votes": against_truth(correct_from_votes(run, "value", votes).overall.f1, true_f1),
                    "audit": against_truth(correct_from_audit(run, "value", audit).overall.f1, true_f1),
                }
                rows += [{"figure": name} | figures for name, figures in found.items()]
        print(f"\n{team}, {most} votes, {len(truth)} units; against the experts: {np.round(true_f1s, 3)}")
        print(
            pd.DataFrame(rows).set_index("figure").astype(float).groupby("figure").mean().round(3), flush=True
        )


if __name__ == "__main__":
    main()
