"""Error rates of the tests and verdicts where nothing is there to find, and coverage for scales.

python benchmarks/score_errors.py [TRIALS]
"""

import sys

import numpy as np
import pandas as pd

from assay.codebook import Variable
from assay.scoring.compare import compare_runs
from assay.scoring.design import Design
from assay.scoring.groups import score_groups
from assay.scoring.match import match_run
from assay.scoring.options import Target
from assay.scoring.scales import scale_estimates, scale_figures
from assay.scoring.score import score_run
from assay.scoring.verdict import judge

UNITS, PREVALENCE, RIGHT = 300, 0.2, 0.85
TRUE_F1 = 2 * PREVALENCE * RIGHT / (2 * PREVALENCE * RIGHT + 1 - RIGHT)
LOOKS = (300, 600, 900, 1300)
BINARY = Variable(name="v", type="binary", categories=[{"code": "0"}, {"code": "1"}])


def frame(values):
    return pd.DataFrame({"v": values.astype(int)}, pd.RangeIndex(len(values)).astype("str"))


def false_findings(random):
    """Two equally good models, groups with equal error, and a threshold at the true F1."""
    gold = random.random(LOOKS[-1]) < PREVALENCE
    one, other = gold ^ (random.random((2, len(gold))) > RIGHT)
    growing = [match_run(frame(gold[:size]), frame(one), [BINARY]) for size in LOOKS]
    runs = {"one": growing[0], "other": match_run(frame(gold[:UNITS]), frame(other), [BINARY])}
    scores = [score_run(run).variables["v"] for run in growing]
    target = Target(threshold=TRUE_F1)
    plain = [judge(score, target).outcome == "passes" for score in scores]
    widened = [judge(score, target, look).outcome == "passes" for look, score in enumerate(scores, 1)]
    return {
        "Equal runs told apart": compare_runs(runs, "v").pairs[0].distinguishable,
        "Equal error called unequal": score_groups(growing[0], "v", frame(np.arange(UNITS) % 4)["v"]).unequal,
        "False pass, one look": plain[0],
        "False pass, four looks, not widened": any(plain),
        "False pass, four looks, widened": any(widened),
    }


def scale_intervals(units, random):
    x, noise = random.normal(size=(2, units))
    design, everything = Design.simple(units), np.ones(units, bool)
    return scale_estimates(scale_figures(x, x + noise, everything, design), everything, design)


def scale_coverage(units, random):
    """Gold is normal, and the model adds as much normal noise, so every true value is known."""
    r = 0.5**0.5
    truths = {
        "pearson": r,
        "spearman": 6 / np.pi * np.arcsin(r / 2),
        "kendall": 2 / np.pi * np.arcsin(r),
        "mae": (2 / np.pi) ** 0.5,
        "rmse": 1,
    }
    found = scale_intervals(units, random)
    return {
        f"Coverage of {name}": found[name].low <= truth <= found[name].high for name, truth in truths.items()
    }


def main(trials):
    random = np.random.default_rng(0)
    outcomes = pd.DataFrame([false_findings(random) | scale_coverage(100, random) for _ in range(trials)])
    for title, rate in outcomes.mean().items():
        print(f"| {title} | {rate:.3f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
