"""How often the 95% intervals for F1 and corrected shares hold the figure of the whole, simulated corpus.

python benchmarks/score_coverage.py [TRIALS]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from assay.codebook import Variable
from assay.scoring.categories import category_draws
from assay.scoring.design import Design, Resampler, from_draws
from assay.scoring.metrics import leading_draws
from assay.scoring.reading import Vocabulary
from assay.scoring.shares import Predicted, corrected_share

CORPUS = 130_000
SIZES = (100, 300, 1300)
# The last category is the rarest, and its share is the one that is estimated.
SHARES = ((0.95, 0.05), (0.8, 0.2), (0.5, 0.5), (0.5, 0.25, 0.15, 0.1))
# The chance that the model, or the coding, picks a category at random in place of the true one.
MODEL_NOISE = {"good": 0.1, "weak": 0.4}
CODING_NOISE = 0.05
SAMPLING = ("random", "by outlet", "by prediction")
ACCEPTED = (0.92, 0.98)


def simulate_corpus(shares, noise, random):
    """Outlets hold 60, 30 and 10% of the units, and the model errs more in the smaller ones."""
    outlet = random.choice(3, CORPUS, p=[0.6, 0.3, 0.1])
    truth, guess, slip = random.choice(len(shares), (3, CORPUS), p=shares)
    gold = np.where(random.random(CORPUS) < CODING_NOISE, slip, truth)
    model = np.where(random.random(CORPUS) < noise * (0.75 + outlet / 2), guess, truth)
    return gold, model, outlet


def true_f1(gold, model, count):
    f1 = 2 * np.bincount(gold[gold == model]) / (np.bincount(gold) + np.bincount(model))
    return f1[1] if count == 2 else f1.mean()


def coverage(shares, noise, sampling, size, trials, random):
    """Stratified samples take the same number of units from each stratum."""
    gold, model, outlet = simulate_corpus(shares, noise, random)
    count, rare = len(shares), len(shares) - 1
    codes = [{"code": str(code)} for code in range(count)]
    variable = Variable(name="v", type="binary" if count == 2 else "nominal", categories=codes)
    strata = {"random": np.zeros_like(gold), "by outlet": outlet, "by prediction": model}[sampling]
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    each = size // len(members)
    chances = np.repeat([each / len(units) for units in members], each)
    frame = pd.DataFrame({"probability": chances, "stratum": np.repeat(range(len(members)), each)})
    design, everything = Design.from_frame(frame, frame.index), np.ones(len(frame), bool)
    corpus = Predicted(CORPUS, np.sum(model == rare), np.sum(model == rare))
    truths = [true_f1(gold, model, count), np.mean(gold == rare), np.mean(gold == rare)]
    held = np.zeros(3)
    for trial in range(trials):
        sample = np.concatenate([random.choice(units, each, replace=False) for units in members])
        labels, answers = gold[sample], model[sample]
        resampler = Resampler(design, [labels, answers], seed=trial)
        draws = category_draws(Vocabulary(variable), labels, answers, everything, resampler)
        share = corrected_share(
            labels == rare, (answers == rare).astype(float), everything, resampler, corpus
        )
        estimates = (
            from_draws(leading_draws(variable, draws), "No cases."),
            share.corrected,
            share.corrected_normal,
        )
        held += [
            estimate.low is not None and estimate.low <= truth <= estimate.high
            for estimate, truth in zip(estimates, truths, strict=True)
        ]
    return held / trials


def coverage_by_size(trials, seed, setting):
    shares, model, sampling = setting
    random = np.random.default_rng(seed)
    return np.array([coverage(shares, MODEL_NOISE[model], sampling, size, trials, random) for size in SIZES])


def main(trials):
    settings = list(product(SHARES, MODEL_NOISE, SAMPLING))
    with ProcessPoolExecutor(4) as pool:
        found = list(pool.map(partial(coverage_by_size, trials), range(len(settings)), settings))
    titles = ("F1", "Corrected share", "Share, normal interval")
    print(f"| Rarest share | Model | Sample | {' | '.join(titles)} |\n|---|---|---|---|---|---|")
    for (shares, model, sampling), rates in zip(settings, found, strict=True):
        cells = [
            " / ".join(
                f"{rate:.3f}" if ACCEPTED[0] <= rate <= ACCEPTED[1] else f"**{rate:.3f}**" for rate in column
            )
            for column in rates.T
        ]
        print(f"| {shares[-1]} of {len(shares)} | {model} | {sampling} | {' | '.join(cells)} |", flush=True)
    for title, rates in zip(titles, np.concatenate(found).T, strict=True):
        below, above = np.sum(rates < ACCEPTED[0]), np.sum(rates > ACCEPTED[1])
        print(
            f"{title}: {rates.min():.3f} to {rates.max():.3f}; of {len(rates)}, {below} below, {above} above"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 600)
