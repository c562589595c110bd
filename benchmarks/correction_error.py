"""How near corrected F1 comes to the true F1, and how often its bounds hold it. All data are simulated.

python -m benchmarks.correction_error votes|audit
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from assay.codebook import Variable
from assay.correction.audit import correct_from_audit
from assay.correction.votes import correct_from_votes
from assay.figures import Estimate
from assay.scoring.match import MatchedRun, match_run
from assay.simulation.corpus import draw_corpus, draw_features
from assay.simulation.options import PAPER_ACCURACY, Recipe

UNITS, AUDITED, CORPUS = 1300, 200, 130_000
IDS = pd.Index(np.arange(UNITS).astype(str), name="unit")
VARIABLE = Variable.model_validate(
    {"name": "value", "type": "binary", "categories": [{"code": "0"}, {"code": "1"}]}
)
CODER_NOISE = {0.5: 0.62, 0.7: 0.35, 0.9: 0.11}

Labels = NDArray[np.bool_]
Random = np.random.Generator


class Trial(NamedTuple):
    true_f1: float
    truth: Labels
    predicted: Labels
    # Units x coders. The last coder only breaks ties.
    votes: Labels


def f1(truth: Labels, predicted: Labels) -> float:
    return float(2 * (truth & predicted).sum() / (truth.sum() + predicted.sum()))


def paper(rng: Random, alpha: float, coders: int) -> Trial:
    recipe = Recipe()
    truth, predicted = draw_corpus(rng, draw_features(rng, recipe), "sml", recipe)
    sample = rng.choice(len(truth), UNITS, replace=False)
    votes = truth[sample, None] ^ (rng.random((UNITS, coders + 1)) > PAPER_ACCURACY[alpha])
    return Trial(f1(truth, predicted), truth[sample], predicted[sample], votes)


def hard_units(
    rng: Random, alpha: float, coders: int, prevalence: float = 0.3, bias: float = 0, shared: float = 0
) -> Trial:
    """With `bias` all coders lean to yes. With `shared` they follow a part of the model's own noise."""
    clarity, noise = rng.standard_normal((2, CORPUS), dtype=np.float32)
    clarity += ndtri(prevalence)
    truth, predicted = clarity > 0, clarity + 0.55 * noise > 0
    seen = (clarity + bias + shared * noise)[:UNITS, None]
    votes = seen + rng.normal(0, CODER_NOISE[alpha], (UNITS, coders + 1)) > 0
    return Trial(f1(truth, predicted), truth[:UNITS], predicted[:UNITS], votes)


def confusing_units(rng: Random, coders: int) -> Trial:
    """Outside the fitted family: a fifth of the units confuse everyone, and the coders differ in skill."""
    truth, confusing, slips = rng.random((3, CORPUS), dtype=np.float32)
    truth, confusing = truth < 0.3, confusing < 0.2
    predicted = truth ^ (slips < np.where(confusing, 0.35, 0.08))
    error = np.where(confusing[:UNITS, None], 0.35, 0.05) * np.linspace(0.7, 1.3, coders + 1)
    votes = truth[:UNITS, None] ^ (rng.random((UNITS, coders + 1)) < error)
    return Trial(f1(truth, predicted), truth[:UNITS], predicted[:UNITS], votes)


def cautious_coders(rng: Random, coders: int) -> Trial:
    """Independent errors, but coders miss a yes far more often than they invent one."""
    truth, slips = rng.random((2, CORPUS), dtype=np.float32)
    truth = truth < 0.2
    predicted = truth ^ (slips < np.where(truth, 0.25, 0.06))
    votes = truth[:UNITS, None] ^ (
        rng.random((UNITS, coders + 1)) < np.where(truth[:UNITS, None], 0.25, 0.03)
    )
    return Trial(f1(truth, predicted), truth[:UNITS], predicted[:UNITS], votes)


def frame(labels: Labels, index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame({"value": pd.Categorical.from_codes(labels.astype(int), pd.Index(["0", "1"]))}, index)


def matched(trial: Trial, gold: Labels) -> MatchedRun:
    return match_run(frame(gold, IDS), frame(trial.predicted, IDS), [VARIABLE])


def against_truth(found: Estimate, true_f1: float) -> dict[str, float]:
    if found.value is None or found.low is None or found.high is None:
        return {"no number": 1}
    return {
        "error": abs(found.value - true_f1),
        "bias": found.value - true_f1,
        "coverage": found.low <= true_f1 <= found.high,
        "width": found.high - found.low,
        "no number": 0,
    }


def from_votes(trial: Trial) -> dict[str, float]:
    votes, predicted = trial.votes[:, :-1], trial.predicted
    share = votes.mean(axis=1)
    gold, decided = share > 0.5, share != 0.5
    observed = {
        "tie is no": f1(gold, predicted),
        "one coder": f1(votes[:, 0], predicted),
        "tie to a third": f1(np.where(decided, gold, trial.votes[:, -1]), predicted),
        "ties left out": f1(gold[decided], predicted[decided]),
        "perfect gold": f1(trial.truth, predicted),
    }
    index = pd.MultiIndex.from_product([IDS, range(votes.shape[1])], names=["unit", "coder"])
    found = correct_from_votes(matched(trial, gold), "value", frame(votes.ravel(), index)).overall.f1
    errors = {name: abs(value - trial.true_f1) for name, value in observed.items()}
    return errors | against_truth(found, trial.true_f1)


def from_audit(trial: Trial) -> dict[str, float]:
    gold, truth = trial.votes.mean(axis=1) > 0.5, trial.truth[:AUDITED]
    found = correct_from_audit(matched(trial, gold), "value", frame(truth, IDS[:AUDITED])).overall.f1
    return {
        "observed bias": f1(gold, trial.predicted) - trial.true_f1,
        "audited units alone": abs(f1(truth, trial.predicted[:AUDITED]) - trial.true_f1),
    } | against_truth(found, trial.true_f1)


SETTINGS: dict[str, dict[str, Callable[[Random], Trial]]] = {
    "votes": {
        "paper, alpha .5": partial(paper, alpha=0.5, coders=2),
        "hard units, alpha .5": partial(hard_units, alpha=0.5, coders=2),
        "paper, alpha .9": partial(paper, alpha=0.9, coders=2),
        "hard units, alpha .9": partial(hard_units, alpha=0.9, coders=2),
        "cautious coders": partial(cautious_coders, coders=2),
        "confusing units": partial(confusing_units, coders=2),
        "confusing units, 3 coders": partial(confusing_units, coders=3),
        "hard units, alpha .5, 3 coders": partial(hard_units, alpha=0.5, coders=3),
    },
    "audit": {
        f"{name}, prevalence {prevalence}": partial(
            hard_units, alpha=0.7, coders=2, prevalence=prevalence, bias=bias, shared=shared
        )
        for name, bias, shared in (("lean to yes", 0.5, 0), ("misled as the model is", 0, 0.4))
        for prevalence in (0.1, 0.3)
    }
    | {"no bias, alpha .9, prevalence 0.3": partial(hard_units, alpha=0.9, coders=2)},
}


def main(method: str) -> None:
    measure, trials = (from_votes, 500) if method == "votes" else (from_audit, 1000)
    for number, (name, draw) in enumerate(SETTINGS[method].items()):
        rng, start = np.random.default_rng([0, number]), time.process_time()
        means = pd.DataFrame([measure(draw(rng)) for _ in range(trials)]).astype(float).mean()
        figures = ", ".join(f"{key} {value:.4f}" for key, value in means.items())
        print(f"{name}: {figures} ({time.process_time() - start:.0f} s)", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
