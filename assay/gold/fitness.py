"""Whether one variable's gold labels can judge a model, and what would mend each shortfall.

The bars for alpha, size and sampling are those of Song et al. (2020, doi:10.1080/10584609.2020.1723752).
"""

import math
from typing import Any, Literal

from pydantic import Field

from assay.drift.results import LOOK_EVERY
from assay.figures import Estimate, Figures
from assay.formatting import counted, figure, percent
from assay.gold.rules import VariableSummary

MIN_ALPHA = 0.70
GOOD_ALPHA = 0.90
MIN_UNITS = 1300
MIN_UNITS_AT_LOW_ALPHA = 6501
MIN_CASES = 30
MAX_SINGLE_VOTE_SHARE = 0.5

Sampling = Literal["random", "weighted", "not random", "unknown"]
Status = Literal["met", "caution", "short", "unknown"]
Verdict = Literal["fit", "falls short", "cannot tell"]


class Check(Figures):
    name: str
    status: Status
    finding: str
    remedy: str | None = Field(default=None, description="What would mend it. Null where it is met.")


class Fitness(Figures):
    verdict: Verdict
    alpha: Estimate
    checks: list[Check]

    @property
    def shortfalls(self) -> list[Check]:
        """The checks that keep the verdict from being fit."""
        return [check for check in self.checks if check.status in ("short", "unknown")]


def assess_fitness(
    summary: VariableSummary,
    *,
    alpha: Estimate,
    sampling: Sampling,
    drifting_coders: int | None,
    in_file_order: bool = False,
    test_share: float | None = None,
) -> Fitness:
    """`drifting_coders` is None where drift could not be tested. A caution leaves the verdict as it is."""
    checks = [
        _alpha(alpha, summary.labelled),
        _size(summary, alpha, test_share),
        Check(name="Random sample", **_SAMPLING[sampling]),
        _drift(drifting_coders, in_file_order=in_file_order),
        *([_cases(summary)] if summary.categories else []),
        _single_votes(summary, alpha),
        _left_out(summary),
    ]
    found = {check.status for check in checks}
    verdict: Verdict = "falls short" if "short" in found else "cannot tell" if "unknown" in found else "fit"
    return Fitness(verdict=verdict, alpha=alpha, checks=checks)


def _check(name: str, status: Status, finding: str, remedy: str) -> Check:
    return Check(name=name, status=status, finding=finding, remedy=None if status == "met" else remedy)


def _alpha(alpha: Estimate, units: int) -> Check:
    name = "Reliability"
    if alpha.value is None:
        remedy = "Have a second coder code a random part of the units, blind."
        return _check(name, "unknown", f"Alpha is not known. {alpha.reason}", remedy)
    # A miss must not be rounded up to the bar itself.
    shown = min(alpha.value, MIN_ALPHA - 0.001) if alpha.value < MIN_ALPHA else alpha.value
    finding = f"Alpha is {figure(shown)}"
    if alpha.value < MIN_ALPHA:
        # Size makes up for noisy coding, but not for coding that is no better than chance.
        outweighed = units >= MIN_UNITS_AT_LOW_ALPHA and alpha.low is not None and alpha.low > 0
        finding += f", below {MIN_ALPHA:.2f}" + (", which the size makes up for." if outweighed else ".")
        remedy = "Sharpen the codebook where coders disagree, train them again and code a new sample."
        return _check(name, "caution" if outweighed else "short", finding, remedy)
    if alpha.low is None or alpha.low < MIN_ALPHA:
        finding += f", but a value below {MIN_ALPHA:.2f} cannot be ruled out."
        return _check(name, "caution", finding, "Have more units coded twice to narrow the interval.")
    bar = GOOD_ALPHA if alpha.value >= GOOD_ALPHA else MIN_ALPHA
    return Check(name=name, status="met", finding=f"{finding}, which meets {bar:.2f}.")


def _size(summary: VariableSummary, alpha: Estimate, test_share: float | None) -> Check:
    is_low = alpha.value is not None and alpha.value < MIN_ALPHA
    needed = MIN_UNITS_AT_LOW_ALPHA if is_low else MIN_UNITS
    finding = f"{counted(summary.labelled, 'labelled unit')}; {needed:,} are needed"
    remedy = f"Label {counted(needed - summary.labelled, 'more unit')}"
    if is_low:
        finding += " at this alpha"
        remedy += f", or raise alpha to {MIN_ALPHA:.2f}, where {MIN_UNITS:,} are enough"
    if test_share and (tested := round(summary.labelled * test_share)) < needed <= summary.labelled:
        finding += f". The test part alone has only about {tested:,}."
        remedy = f"For a test part of {needed:,}, label {math.ceil(needed / test_share):,} units in all."
        return _check("Size", "caution", finding, remedy)
    return _check("Size", "met" if summary.labelled >= needed else "short", f"{finding}.", f"{remedy}.")


_DRAW = "Draw a random or stratified sample of the corpus and code that."
_SAMPLING: dict[Sampling, dict[str, Any]] = {
    "random": {"status": "met", "finding": "All eligible units had the same chance to be drawn."},
    "weighted": {"status": "met", "finding": "Units were drawn with known chances, and scores are weighted."},
    "not random": {
        "status": "short",
        "finding": "Some units were not drawn at random, or not known to be.",
        "remedy": _DRAW,
    },
    "unknown": {"status": "unknown", "finding": "How the units were chosen is not known.", "remedy": _DRAW},
}


def _drift(drifting_coders: int | None, *, in_file_order: bool) -> Check:
    if drifting_coders is None:
        remedy = f"It takes a round in which coders share units and code at least {2 * LOOK_EVERY} each."
        return _check("Drift", "unknown", "Drift could not be tested.", remedy)
    finding = f"{counted(drifting_coders, 'coder') if drifting_coders else 'No coder'} drifted."
    if in_file_order:
        finding += " That is along the rows of an imported file, which may not be the order of coding."
        if not drifting_coders:
            return _check("Drift", "caution", finding, "Check that each coder's rows are in their own order.")
    remedy = "Train those coders again, and have the units that they coded after the change recoded."
    return _check("Drift", "short" if drifting_coders else "met", finding, remedy)


def _cases(summary: VariableSummary) -> Check:
    name = "Cases per category"
    rare = {code: cases for code, cases in summary.categories.items() if cases < MIN_CASES}
    if not rare:
        finding = f"The rarest category has {min(summary.categories.values()):,} cases."
        return Check(name=name, status="met", finding=finding)
    listed = ", ".join(f"“{code}” ({cases})" for code, cases in list(rare.items())[:8])
    finding = f"Fewer than {MIN_CASES} cases: {listed}{', …' if len(rare) > 8 else '.'}"
    remedy = "Draw a stratified sample with more of the rare categories, or merge them with others."
    if rarest := min(rare.values()):
        more = math.ceil(summary.labelled * (MIN_CASES / rarest - 1))
        remedy += f" At random, it would take about {counted(more, 'more unit')}."
    return _check(name, "short", finding, remedy)


def _single_votes(summary: VariableSummary, alpha: Estimate) -> Check:
    share = summary.single_vote / max(summary.labelled, 1)
    is_safe = share <= MAX_SINGLE_VOTE_SHARE or (alpha.value or 0) >= GOOD_ALPHA
    finding = f"{summary.single_vote:,} of {summary.labelled:,} labels ({percent(share)}) rest on one vote."
    remedy = "A coder's slip in these counts against the model. Collect three votes a unit."
    return _check("Single votes", "met" if is_safe else "caution", finding, remedy)


def _left_out(summary: VariableSummary) -> Check:
    counts = {"undecided": summary.undecided, "uncodable": summary.uncodable, "uncoded": summary.not_coded}
    if not (found := [counted(number, f"{kind} unit") for kind, number in counts.items() if number]):
        return Check(name="Left out", status="met", finding="No unit is undecided, uncodable or uncoded.")
    finding = f"Scores leave out {', '.join(found)}. Leaving out hard units flatters a model."
    return _check("Left out", "caution", finding, "Adjudicate them, or send them out for one more vote.")
