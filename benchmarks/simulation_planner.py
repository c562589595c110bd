"""The planner's speed through a real server, and how well its model foresees a score.

Run: python -m benchmarks.simulation_planner [speed] [risk] [verdict] [gap] [undecided]
"""

import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from assay.scoring.match import match_run
from assay.scoring.options import Target
from assay.scoring.score import score_run
from assay.scoring.verdict import judge
from assay.simulation.coders import alpha_of, coder_error
from assay.simulation.gap import assess_labels, expected_gap
from assay.simulation.kinds import overlap
from assay.simulation.measurement import measure
from assay.simulation.planner import plan
from assay.simulation.plans import Study
from benchmarks.correction_error import CODER_NOISE
from benchmarks.correction_error import f1 as f1_of
from benchmarks.score_errors import BINARY, frame
from benchmarks.speed.processes import cpu_seconds
from tests.servers import installation

TRIALS = 200


def scored(gold, model):
    return score_run(match_run(frame(gold), frame(model), [BINARY])).variables["v"]


def independent(rng, units, prevalence, f1, error, coders):
    truth = rng.random(units) < prevalence
    model = rng.random(units) < np.where(truth, f1, prevalence * (1 - f1) / (1 - prevalence))
    return truth, model, truth ^ (rng.random((coders, units)) < error)


def hard_units(rng, units, noise, coders):
    """Model and coders each see a unit's strength with noise, so all err most near the boundary."""
    strength = rng.normal(-0.524, 1, units)
    model = strength + rng.normal(0, 0.55, units) > 0
    return strength > 0, model, strength + rng.normal(0, noise, (coders, units)) > 0


def speed(rng):
    with TemporaryDirectory() as folder, installation(Path(folder) / "site") as site:
        site.start()
        url = f"projects/{site.api.post('projects/', json={'name': 'Planning'}).json()['id']}/plan/"
        server, walls, cpus = site.processes[0].pid, [], []
        for _ in range(60):
            f1 = rng.uniform(0.5, 0.95)
            asked = {"prevalence": rng.uniform(0.02, 0.9), "alpha": rng.uniform(0.4, 1), "f1": f1}
            asked |= {"errors": rng.choice(["independent", "hard units"])}
            start, used = time.perf_counter(), cpu_seconds(server)
            site.api.get(url, params=asked | {"threshold": f1 - rng.uniform(0.005, 0.1)}).raise_for_status()
            walls.append(time.perf_counter() - start)
            cpus.append(cpu_seconds(server) - used)
    for name, (first, *rest) in {"wall": walls, "CPU": cpus}.items():
        print(f"{name} seconds: first {first:.2f}, median {median(rest):.2f}, slowest {max(rest):.2f}")


def risk(rng):
    for prevalence, alpha in ((0.3, 0.9), (0.3, 0.7), (0.05, 0.8), (0.1, 0.5)):
        found = plan(Study(prevalence=prevalence, alpha=alpha, f1=0.8, threshold=0.7))
        best = found.cheapest
        print(f"prevalence {prevalence}, alpha {alpha}: {best.units} units, {best.coders} coders", end="")
        for account, planned in ((slipping, best), (wavering, found.on_hard_units)):
            good, poor = (
                coded(rng, account(rng, prevalence, alpha, f1), best) for f1 in (found.good_f1, found.poor_f1)
            )
            simulated = max((good < 0.7).mean(), (poor >= 0.7).mean())
            print(f"; {account.__name__}: planned {planned.risk:.3f}, simulated {simulated:.3f}", end="")
        print()


def slipping(rng, prevalence, alpha, f1):
    return partial(independent, prevalence=prevalence, f1=f1, error=coder_error(alpha, prevalence))


def wavering(rng, prevalence, alpha, f1):
    """Hard units, with both noises found by trial, so that the planner's own solution plays no part."""

    def draw(rng, units, coders, noise, blur):
        strength, slip, *slips = rng.standard_normal((2 + coders, units), dtype=np.float32)
        model = (strength + blur * slip) / np.hypot(1, blur) > edge
        return strength > edge, model, strength + noise * np.array(slips) > edge

    def trial(noise, blur):
        truth, model, (first, second) = draw(np.random.default_rng(seed), 1_000_000, 2, noise, blur)
        return np.corrcoef(first, second)[0, 1] - alpha, f1_of(truth, model) - f1

    edge, seed = -ndtri(prevalence), rng.integers(2**32)
    noise = brentq(lambda noise: trial(noise, 0)[0], 0, 2, xtol=1e-3)
    return partial(draw, noise=noise, blur=brentq(lambda blur: trial(0, blur)[1], 0, 2, xtol=1e-3))


def coded(rng, draw, design):
    """Measured F1 in many studies. The first vote only settles ties."""
    _, model, votes = draw(rng, 20 * TRIALS * design.units, coders=design.coders + 1)
    lead = 2 * votes[1:].sum(axis=0) - design.coders
    gold = np.where(lead == 0, votes[0], lead > 0)
    return np.array(
        list(map(f1_of, gold.reshape(-1, design.units), model.reshape(-1, design.units), strict=True))
    )


def verdict(rng):
    for units, prevalence, f1 in ((300, 0.3, 0.8), (1300, 0.1, 0.8), (1300, 0.5, 0.75)):
        shares = overlap("independent", prevalence, alpha_of(0.01, prevalence), f1, 1)
        planned = measure(shares, f1=f1, units=units, threshold=0.7)
        studies = (independent(rng, units, prevalence, f1, 0.01, 1) for _ in range(5 * TRIALS))
        passes = [
            judge(scored(votes[0], model), Target(threshold=0.7)).outcome == "passes"
            for _, model, votes in studies
        ]
        print(
            f"{units} units, prevalence {prevalence}: planned {planned.passes_clearly:.2f},",
            f"scored {np.mean(passes):.2f}",
        )


def gap(rng):
    settings = {
        "independent, alpha .5": lambda n: independent(rng, n, 0.3, 0.8, coder_error(0.5, 0.3), 3),
        "independent, alpha .7": lambda n: independent(rng, n, 0.3, 0.8, coder_error(0.7, 0.3), 3),
        "hard units, alpha .5": lambda n: hard_units(rng, n, 0.62, 3),
        "hard units, alpha .7": lambda n: hard_units(rng, n, 0.35, 3),
    }
    for name, draw in settings.items():
        truth, model, _ = draw(1_000_000)
        true_f1, rows = f1_of(truth, model), []
        for _, model, votes in map(draw, [1300] * TRIALS):
            yeses = votes.sum(axis=0)
            score, splits = scored(yeses > 1, model).categories["1"], Counter((int(yes), 3) for yes in yeses)
            labels = assess_labels((yeses > 1).mean(), splits, splits)
            found = expected_gap("F1", score.f1, {"1": score}, {"1": labels}, None)
            real = score.f1.value - true_f1
            rows.append([found.size.value, abs(real), found.bias.value, real])
        print(
            name,
            "size: shown {:.3f}, real {:.3f}; bias: shown {:.3f}, real {:.3f}".format(*np.mean(rows, axis=0)),
        )


def undecided(rng):
    """Two coders on hard units, with their ties left out."""
    for alpha, noise in CODER_NOISE.items():
        truth, model, votes = hard_units(rng, 20_000, noise, 2)
        yeses = votes.sum(axis=0)
        gold = frame(yeses > 1).astype(str).mask(frame(yeses) == 1)
        found = score_run(match_run(gold, frame(model), [BINARY])).variables["v"]
        score, splits = found.categories["1"], Counter((int(yes), 2) for yes in yeses)
        decided = {split: count for split, count in splits.items() if split[0] != 1}
        labels = assess_labels((yeses[yeses != 1] == 2).mean(), splits, decided)
        shown = expected_gap(
            "F1", score.f1, {"1": score}, {"1": labels}, None, found.undecided_effect.headline
        )
        real = score.f1.value - f1_of(truth, model)
        print(f"alpha {alpha}: shown {shown.size.value:.3f}, {shown.direction}; real {real:+.3f}")


if __name__ == "__main__":
    for part in (speed, risk, verdict, gap, undecided):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part(np.random.default_rng(0))
