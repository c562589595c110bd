"""Which gold set to pay for."""

from bisect import bisect_left
from functools import cache, partial
from typing import Literal

from assay.formatting import figure
from assay.gold.fitness import MIN_ALPHA, MIN_CASES, MIN_UNITS, MIN_UNITS_AT_LOW_ALPHA
from assay.simulation.kinds import accuracy, disagreement, kinds_of, overlap
from assay.simulation.measurement import measure
from assay.simulation.plans import CODERS, MAX_UNITS, Option, Plan, Study, Training

SHOWN_SIZES = (100, 300, 600, 1300, 3000, 6500, 13_000)
_SIZES = [*range(50, 1000, 25), *range(1000, 5000, 100), *range(5000, MAX_UNITS + 1, 500)]
# With one coder a unit, this share is still coded twice, or there would be no alpha to report.
_OVERLAP = 0.1


def plan(study: Study) -> Plan:
    planner = _Planner(study)
    by_coders = planner.cheapest_by_coders(study.alpha)
    cheapest = _cheapest(by_coders)
    hard = _Planner(study.model_copy(update={"errors": "hard units"}))
    return Plan(
        study=study,
        coder_accuracy=accuracy(kinds_of(study.errors, study.prevalence, study.alpha)),
        good_f1=planner.good_f1,
        poor_f1=planner.poor_f1,
        cheapest=cheapest,
        on_hard_units=cheapest and hard.option(cheapest.units, cheapest.coders, study.alpha),
        cheapest_by_coders=by_coders,
        options=[planner.option(units, coders, study.alpha) for units in SHOWN_SIZES for coders in CODERS],
        training=planner.training(cheapest or planner.option(MIN_UNITS, 2, study.alpha)),
        advised_units=MIN_UNITS if study.alpha >= MIN_ALPHA else MIN_UNITS_AT_LOW_ALPHA,
        notes=planner.notes(cheapest),
    )


def _cheapest(by_coders: dict[int, Option | None]) -> Option | None:
    return min(filter(None, by_coders.values()), key=lambda option: option.hours, default=None)


class _Planner:
    def __init__(self, study: Study) -> None:
        self.study = study
        mirrored = min(max(round(2 * study.threshold - study.f1, 10), 0), 1)
        self.poor_f1, self.good_f1 = sorted((study.f1, mirrored))
        self.measure = cache(partial(measure, threshold=study.threshold))

    def option(self, units: int, coders: int, alpha: float, training_hours: float = 0) -> Option:
        study = self.study
        # Two coders with a tie-break give the same labels as three, and so share one computation.
        votes = 3 if coders == 2 else coders
        good, poor = (
            self.measure(overlap(study.errors, study.prevalence, alpha, f1, votes), f1=f1, units=units)
            for f1 in (self.good_f1, self.poor_f1)
        )
        hoped = good if study.f1 > study.threshold else poor
        false_fail = 1 - (good.passes if study.rule == "figure" else good.passes_clearly)
        false_pass = poor.passes if study.rule == "figure" else poor.passes_clearly
        risk, cases = max(false_fail, false_pass), units * min(study.prevalence, 1 - study.prevalence)
        return Option(
            units=units,
            coders=coders,
            alpha=alpha,
            hours=units * self.hours_per_unit(coders, alpha) + training_hours,
            error=hoped.error,
            bias=hoped.bias,
            false_fail=false_fail,
            false_pass=false_pass,
            risk=risk,
            clear_pass=good.passes_clearly,
            cases=cases,
            meets=risk <= study.risk and cases >= MIN_CASES,
        )

    def hours_per_unit(self, coders: int, alpha: float) -> float:
        ties = disagreement(kinds_of(self.study.errors, self.study.prevalence, alpha))
        extra = {1: _OVERLAP, 2: ties}.get(coders, 0)
        return (coders + extra) * self.study.seconds_per_unit / 3600

    def cheapest_by_coders(self, alpha: float, training_hours: float = 0) -> dict[int, Option | None]:
        def smallest(coders: int) -> Option | None:
            option = partial(self.option, coders=coders, alpha=alpha, training_hours=training_hours)
            # A risk below a half falls as the sample grows, but for small steps, since counts are whole.
            first = bisect_left(_SIZES, True, key=lambda units: option(units).meets)
            return option(_SIZES[first]) if first < len(_SIZES) else None

        return {coders: smallest(coders) for coders in CODERS}

    def training(self, start: Option) -> Training:
        study, hours = self.study, self.study.training_hours
        alpha = study.trained_alpha or max(round(study.alpha + (1 - study.alpha) / 3, 2), study.alpha)
        more = round(hours / self.hours_per_unit(start.coders, study.alpha))
        trained = self.option(start.units, start.coders, alpha, hours)
        enlarged = self.option(min(start.units + more, 2 * MAX_UNITS), start.coders, study.alpha)
        # Differences too small to show decide nothing.
        by_training, by_units = ((round(each.risk, 3), round(each.error, 3)) for each in (trained, enlarged))
        better: Literal["training", "units"] = "training" if by_training < by_units else "units"
        return Training(
            start=start,
            trained=trained,
            enlarged=enlarged,
            better="neither" if by_training == by_units else better,
            cheapest_after=_cheapest(self.cheapest_by_coders(alpha, hours)),
        )

    def notes(self, cheapest: Option | None) -> list[str]:
        study, notes = self.study, []
        if study.f1 < study.threshold:
            notes.append(
                f"An F1 of {figure(study.f1)} is below your threshold, so the right decision is to reject "
                "this model. The plan is for getting that right."
            )
        if (always_yes := 2 * study.prevalence / (1 + study.prevalence)) >= study.threshold:
            notes.append(
                f"A model that always says yes has an F1 of {figure(always_yes)} at this prevalence, and "
                "would pass. Raise the threshold, or plan for the rarer answer."
            )
        best = self.option(MAX_UNITS, CODERS[-1], study.alpha)
        if cheapest is None and best.cases < MIN_CASES:
            notes.append(
                f"One answer is so rare that {MAX_UNITS:,} random units hold fewer than {MIN_CASES} cases. "
                "Draw a sample that is stratified by a model's predictions."
            )
        elif cheapest is None:
            notes.append(
                f"Even {MAX_UNITS:,} units with {CODERS[-1]} coders each are not enough. Train the coders, "
                "accept more risk, or leave more room between the F1 that you hope for and the threshold."
            )
        return notes
