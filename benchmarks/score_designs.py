"""Coverage of a score's 95% intervals where units come in clusters or strata, on simulated corpora.

python benchmarks/score_designs.py [TRIALS]
"""

import sys

import numpy as np

from assay.codebook import Variable
from assay.scoring.agreement import agreement
from assay.scoring.design import Design, Resampler, from_draws
from assay.scoring.match import Pairs
from assay.scoring.metrics import mean_draws
from assay.scoring.reading import Column, Vocabulary

ARTICLES, SENTENCES = 13_000, 10
SIZES = (100, 300, 1300)
BINARY = Variable(name="v", type="binary", categories=[{"code": "0"}, {"code": "1"}])
ACCEPTED = (0.92, 0.98)


def simulate_corpus(prevalence, random):
    """Half of the variance of the truth, and of the model's error, lies between articles."""
    article = np.repeat(np.arange(ARTICLES), SENTENCES)
    signal, error = random.normal(size=(2, ARTICLES))[:, article] + random.normal(size=(2, len(article)))
    gold, model = (each > np.quantile(each, 1 - prevalence) for each in (signal, signal + error / 2))
    return gold.astype(int), model.astype(int)


def whole_articles(size, model, random):
    drawn = random.choice(ARTICLES, size // SENTENCES, replace=False)
    units = (drawn[:, None] * SENTENCES + np.arange(SENTENCES)).ravel()
    return units, Design(np.ones(size), np.zeros(size, np.intp), np.arange(size) // SENTENCES)


def by_prediction(size, model, random):
    members = [np.flatnonzero(model == answer) for answer in (0, 1)]
    units = np.concatenate([random.choice(each, size // 2, replace=False) for each in members])
    weights = np.bincount(model)[model[units]]
    return units, Design(weights / weights.mean(), model[units])


def figures(gold, model, design, *, draws=1000, seed=0):
    labels, answers = (Column(each, np.full(len(each), np.nan)) for each in (gold, model))
    pairs, everything = Pairs(Vocabulary(BINARY), labels, [answers]), [np.ones(len(gold), bool)]
    resampler = Resampler(design, pairs.answers, draws, seed)
    f1 = from_draws(mean_draws(pairs, everything, resampler)["f1"][:, 1], "No cases.")
    found = agreement(pairs, everything, resampler)
    return f1, found["kappa"], found["alpha"]


def coverage(prevalence, draw, size, trials, random):
    """An interval that is not given, as for a sample with no case, counts as a miss."""
    gold, model = simulate_corpus(prevalence, random)
    truths, held = (
        [each.value for each in figures(gold, model, Design.simple(len(gold)), draws=10)],
        np.zeros(3),
    )
    for trial in range(trials):
        units, design = draw(size, model, random)
        held += [
            found.low is not None and found.low <= truth <= found.high
            for found, truth in zip(
                figures(gold[units], model[units], design, seed=trial), truths, strict=True
            )
        ]
    return held / trials


def main(trials):
    random = np.random.default_rng(0)
    print("| Sample | Share | F1 | Kappa | Alpha |\n|---|---|---|---|---|")
    for draw in (whole_articles, by_prediction):
        for prevalence in (0.05, 0.2, 0.5):
            rates = np.array([coverage(prevalence, draw, size, trials, random) for size in SIZES])
            cells = [
                " / ".join(f"{x:.3f}" if ACCEPTED[0] <= x <= ACCEPTED[1] else f"**{x:.3f}**" for x in column)
                for column in rates.T
            ]
            print(f"| {draw.__name__.replace('_', ' ')} | {prevalence} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 600)
