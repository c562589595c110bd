"""How often drift alerts name the right coder, an innocent one, or anyone in a steady team.

Each simulated round is checked after every 20 units of its fastest coder, on the codings made by then.
Usage: python benchmarks/drift_alerts.py [ROUNDS] [SETTING ...]
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.codebook import Category, Variable
from assay.drift.detect import detect_drift
from assay.drift.results import LOOK_EVERY

UNITS, PREVALENCE, ACCURACY, DRIFTED_ACCURACY = 600, 0.3, 0.95, 0.75
VARIABLES = [
    Variable(name=f"v{number}", type="binary", categories=[Category(code="0"), Category(code="1")])
    for number in range(20)
]


@dataclass(frozen=True)
class Setting:
    coders: int = 5
    own_orders: bool = True
    slowest: float = 0.6


SETTINGS = {
    "five": Setting(),
    "two": Setting(coders=2),
    "three": Setting(coders=3),
    "five-in-step": Setting(own_orders=False, slowest=1),
}


def named_in_round(setting: Setting, seed: int, *, drifting: bool) -> set[tuple[tuple[str, ...], str | None]]:
    """The coders and variable of every alert at any look. Coder "0" drifts on v0."""
    rng = np.random.default_rng([seed, drifting])
    coders = setting.coders
    position = np.tile(np.arange(UNITS), (coders, 1))
    if setting.own_orders:
        position = rng.permuted(position, axis=1)
    accuracy = np.full((coders, UNITS, len(VARIABLES)), ACCURACY)
    if drifting:
        accuracy[0, position[0] >= UNITS // 2, 0] = DRIFTED_ACCURACY
    truth = rng.random((UNITS, len(VARIABLES))) < PREVALENCE
    answers = (truth ^ (rng.random(accuracy.shape) > accuracy)).reshape(coders * UNITS, -1).astype(int)
    index = pd.MultiIndex.from_product(
        [[str(c) for c in range(coders)], [str(u) for u in range(UNITS)]], names=["coder", "unit"]
    )
    columns = {v.name: pd.Categorical.from_codes(answers[:, i], v.codes) for i, v in enumerate(VARIABLES)}
    codings = pd.DataFrame(columns, index=index).swaplevel()
    speed = rng.permutation(np.linspace(setting.slowest, 1, coders))[:, None]
    practice = 1 + 0.6 * np.exp(-position / 100)
    seconds = (rng.lognormal(3, 0.5, position.shape) * practice / speed).ravel()
    finished_at = ((position + 1) / speed).ravel()
    named = set()
    for now in np.arange(2 * LOOK_EVERY, finished_at.max() + LOOK_EVERY, LOOK_EVERY):
        done = finished_at <= now
        drift = detect_drift(
            codings[done],
            VARIABLES,
            position=position.ravel()[done],
            seconds=seconds[done],
            planned=UNITS,
            charted=(),
        )
        named |= {(tuple(alert.coders), alert.variable) for alert in drift.alerts}
    return named


def main(rounds: int, names: list[str]) -> None:
    print(f"{rounds} drifting and {rounds} steady rounds a setting")
    print("setting        drifter named  innocent named  any alert when steady")
    for name in names:
        setting = SETTINGS[name]
        right = ("0", "1") if setting.coders == 2 else ("0",)
        found = innocent = alarmed = 0
        for seed in range(rounds):
            named = named_in_round(setting, seed, drifting=True)
            found += (right, "v0") in named
            innocent += any(coders not in (right, ("0",)) for coders, _ in named)
            alarmed += bool(named_in_round(setting, seed, drifting=False))
        print(
            f"{name:14} {found / rounds:13.1%} {innocent / rounds:15.1%} {alarmed / rounds:22.1%}", flush=True
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200, sys.argv[2:] or list(SETTINGS))
