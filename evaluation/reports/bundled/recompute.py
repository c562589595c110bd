"""Recomputes the report's headline figures from the files beside this script, and compares them."""

import csv
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import krippendorff
import numpy as np
from sklearn.metrics import accuracy_score, mean_absolute_error, precision_recall_fscore_support

Record = dict[str, Any]
Figures = dict[tuple[str, str], float]  # by metric and category

HERE = Path(__file__).parent
MISSING, INVALID, UNCODABLE, INAPPLICABLE = "", "[invalid]", "[cannot code]", "[not applicable]"
UNANSWERED = (MISSING, INVALID, UNCODABLE)
NO_VALUE = (*UNANSWERED, INAPPLICABLE)
SCALES = ("interval", "ratio")


def read(name: str) -> list[dict[str, str]]:
    csv.field_size_limit(2**31 - 1)
    with (HERE / name).open(encoding="utf-8-sig", newline="") as file:
        return [{k: v.removeprefix("'\u2060") for k, v in row.items()} for row in csv.DictReader(file)]


def by(rows: list[dict[str, str]], group: list[str], key: str, value: str) -> dict[Any, dict[str, str]]:
    """For each combination of the `group` columns, a dict from the `key` column to the `value` column."""
    found: dict[Any, dict[str, str]] = defaultdict(dict)
    for row in rows:
        found[tuple(row[column] for column in group)][row[key]] = row[value]
    return found


STUDY = json.loads((HERE / "study.json").read_text(encoding="utf-8"))
VARIABLES = {variable["name"]: variable for variable in STUDY["variables"]}
UNITS = {row["unit"]: row for row in read("units.csv")}
WEIGHT = {unit: 1 / float(row["probability"] or 1) for unit, row in UNITS.items()}
GOLD = by(read("gold.csv"), ["variable"], "unit", "label")
VOTES = by(
    [row for row in read("codings.csv") if row["kind"] == "regular"], ["variable", "unit"], "coder", "answer"
)
PREDICTIONS = by(read("predictions.csv"), ["run", "repetition", "variable"], "unit", "raw")
VALUES = by(read("values.csv"), ["run", "variable"], "raw", "answer")


def codes_in(variable: Record, answer: str) -> set[str]:
    if answer in NO_VALUE:
        return set()
    return set(json.loads(answer)) if variable["type"] == "multilabel" else {answer}


def is_filtered_out(variable: Record, gate: str) -> bool:
    """`gate` is the answer to the variable's filter."""
    rule = variable["filter"]
    return codes_in(VARIABLES[rule["variable"]], gate).isdisjoint(rule["codes"])


def coder_figures(variable: Record) -> Figures:
    """Alpha, on the units where two or more coders passed the filter and gave a value."""
    votes = {}
    for unit in UNITS:
        gates = VOTES[variable["filter"]["variable"], unit] if variable["filter"] else {}
        given = [
            float(answer) if variable["type"] in SCALES else answer
            for coder, answer in VOTES[variable["name"], unit].items()
            if answer not in NO_VALUE and not (coder in gates and is_filtered_out(variable, gates[coder]))
        ]
        if len(given) > 1:
            votes[unit] = given
    order = variable["codes"].index if variable["type"] == "ordinal" else None
    values = sorted(
        {value for given in votes.values() for value in given}, key=order or (lambda value: value)
    )
    if len(values) < 2:
        return {}
    weighted = weighted_alpha(variable["type"], values, votes)
    # The package has no distance for sets, and its array grows with the square of the number of values.
    if variable["type"] == "multilabel" or len(votes) * len(values) ** 2 > 25_000_000:
        return {("alpha", ""): weighted}
    plain = krippendorff.alpha(
        value_counts=np.array([[given.count(value) for value in values] for given in votes.values()]),
        value_domain=np.array(values) if variable["type"] in SCALES else np.arange(len(values)),
        level_of_measurement="nominal" if variable["type"] == "binary" else variable["type"],
    )
    return {
        ("alpha", ""): weighted if STUDY["sampling"] == "weighted" else plain,
        ("unweighted_alpha", ""): plain,
    }


def weighted_alpha(level: str, values: list[Any], votes: dict[str, list[Any]]) -> float:
    """1 - observed / expected disagreement, with each unit counted by its weight."""
    place = {value: at for at, value in enumerate(values)}
    mass = np.zeros(len(values))
    for unit, given in votes.items():
        for value, count in Counter(given).items():
            mass[place[value]] += count * WEIGHT[unit]
    points = np.array(values) if level in SCALES else np.cumsum(mass) - mass / 2
    sets = [set(json.loads(value)) for value in values] if level == "multilabel" else []

    def distances(one: int, others: Any) -> Any:
        if sets:
            return np.array([masi(sets[one], sets[other]) for other in others])
        gaps = points[one] - points[others]
        if level == "ratio":
            return (gaps / np.where(gaps == 0, 1, points[one] + points[others])) ** 2
        return gaps**2 if level in ("ordinal", "interval") else gaps != 0

    observed = 0.0
    for unit, given in votes.items():
        places = [place[value] for value in given]
        observed += WEIGHT[unit] * sum(distances(one, places).sum() for one in places) / (len(given) - 1)
    everything = np.arange(len(values))
    expected = sum(mass[one] * (distances(one, everything) @ mass) for one in range(len(values)))
    pairs = mass.sum() ** 2 - sum(WEIGHT[unit] ** 2 * len(given) for unit, given in votes.items())
    return float(1 - (observed / mass.sum()) / (expected / pairs))


def masi(one: set[str], other: set[str]) -> float:
    nested = one <= other or other <= one
    return 0 if one == other else 1 - len(one & other) / len(one | other) * (2 / 3 if nested else 1 / 3)


def model_answers(run: Record, repetition: int, variable: Record, units: list[str]) -> dict[str, str]:
    """Raw values become answers, and then pass through the codebook's filters as a coder's do."""
    name, rule = variable["name"], variable["filter"]
    raw = PREDICTIONS[run["name"], str(repetition), name]
    answers = {unit: VALUES[run["name"], name][value] for unit, value in raw.items()}
    if rule and rule["variable"] in run["variables"]:
        gates = model_answers(run, repetition, VARIABLES[rule["variable"]], units)
        closed = [
            u for u, gate in gates.items() if gate not in UNANSWERED and is_filtered_out(variable, gate)
        ]
        return answers | dict.fromkeys(closed, INAPPLICABLE)
    if rule or any(GOLD[name,][unit] == INAPPLICABLE for unit in units):
        return {unit: answer or INAPPLICABLE for unit, answer in answers.items()}
    return {unit: INVALID if answer == INAPPLICABLE else answer for unit, answer in answers.items()}


def scale_figures(gold: list[str], model: list[str], weights: list[float]) -> Figures:
    """On the units where both are numbers."""
    both = [row for row in zip(gold, model, weights, strict=True) if not set(row[:2]) & set(NO_VALUE)]
    if not both:
        return {}
    x, y, w = np.array(both, dtype=float).T
    figures = {("mae", ""): mean_absolute_error(x, y, sample_weight=w)}
    if np.ptp(x) and np.ptp(y):
        (xx, xy), (_, yy) = np.cov(x, y, aweights=w)
        figures["pearson", ""] = xy / np.sqrt(xx * yy)
    return figures


def category_figures(variable: Record, gold: list[str], model: list[str], weights: list[float]) -> Figures:
    """A missing or invalid answer is wrong. In a binary variable, it is the opposite of gold."""
    if (yes := variable["positive"]) is not None:
        no = next(code for code in variable["codes"] if code != yes)
        model = [
            (no if g == yes else yes) if m in UNANSWERED else m for g, m in zip(gold, model, strict=True)
        ]
    figures = {("accuracy", ""): accuracy_score(gold, model, sample_weight=weights)}
    in_gold, in_model = ([codes_in(variable, answer) for answer in side] for side in (gold, model))
    for code in variable["codes"]:
        truth, said = ([code in codes for codes in side] for side in (in_gold, in_model))
        rates = precision_recall_fscore_support(
            truth, said, average="binary", sample_weight=weights, zero_division=np.nan
        )
        figures["precision", code], figures["recall", code], figures["f1", code], _ = rates
    if occurring := set().union(*in_gold):
        figures["macro_f1", ""] = np.mean([figures["f1", code] for code in occurring])
    return figures


def run_figures(run: Record, variable: Record) -> Figures:
    """The mean over repetitions, on the labelled units of the scored part that the model has not seen."""
    part = [unit for unit, row in UNITS.items() if STUDY["scored_part"] == row["part"]]
    labels, seen = GOLD[variable["name"],], set(run["seen"])
    units = [unit for unit in part if labels[unit] not in UNANSWERED and unit not in seen]
    gold, weights = [labels[unit] for unit in units], [WEIGHT[unit] for unit in units]
    found = defaultdict(list)
    for repetition in range(1, run["repetitions"] + 1):
        answers = model_answers(run, repetition, variable, part)
        model = [answers.get(unit, MISSING) for unit in units]
        is_scale = variable["type"] in SCALES
        figures = (
            scale_figures(gold, model, weights)
            if is_scale
            else category_figures(variable, gold, model, weights)
        )
        for key, value in figures.items():
            if not np.isnan(value):
                found[key].append(value)
    return {key: float(np.mean(values)) for key, values in found.items()}


def main() -> int:
    runs = {run["name"]: run for run in STUDY["runs"]}
    computed: dict[tuple[str, str], Figures] = {}
    rows, differing = read("reported.csv"), 0
    print(f"{'':8}{'reported':>10}{'recomputed':>12}")
    for row in rows:
        run, name = row["run"], row["variable"]
        if (run, name) not in computed:
            variable = VARIABLES[name]
            computed[run, name] = run_figures(runs[run], variable) if run else coder_figures(variable)
        reported = float(row["value"] or "nan")
        value = computed[run, name].get((row["metric"], row["category"]), np.nan)
        agrees = np.isclose(value, reported, rtol=1e-6, atol=1e-9, equal_nan=True)
        differing += not agrees
        about = f"{run or 'coders'}: {name} {row['metric']} {row['category']}"
        print(f"{'ok' if agrees else 'DIFFERS':8}{reported:10.6f}{value:12.6f}  {about}")
    print(f"{len(rows) - differing} of {len(rows)} figures are reproduced. An undefined one shows as nan.")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
