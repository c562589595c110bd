"""What became of one unit on one variable, and how filters and adjudication change that."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Answer, Filter, Variable
from assay.gold.rules import UNDECIDED, How, VariableSummary


class Outcome(NamedTuple):
    label: Answer | None
    how: How


TIED = Outcome(None, "undecided")
NOT_CODED = Outcome(None, "not coded")
UNCODABLE = Outcome(CANNOT_CODE, "uncodable")
INAPPLICABLE = Outcome(NOT_APPLICABLE, "not applicable")

_COUNTED_WAYS = {"adjudicated": "adjudicated", "single vote": "single_vote"}


def forced_by_filter(rule: Filter, source: Outcome) -> Outcome | None:
    """The outcome that the filter's own outcome imposes, or None where it lets the variable be asked."""
    if source.how in UNDECIDED:
        return Outcome(None, "filter undecided")
    if source.label is None:
        return NOT_CODED
    if source.label == CANNOT_CODE:
        return UNCODABLE
    return None if rule.passes(source.label) else INAPPLICABLE


def settle(
    variables: Sequence[Variable], voted: Mapping[str, Outcome], decisions: Mapping[str, Answer]
) -> dict[str, Outcome]:
    """One unit's outcomes. An adjudicator's decision overrules the votes, and a filter overrules both."""
    settled = dict(voted)
    for variable in variables:
        name, rule = variable.name, variable.filter
        if rule and (forced := forced_by_filter(rule, settled[rule.variable])):
            settled[name] = forced
        elif name in decisions:
            settled[name] = Outcome(decisions[name], "adjudicated")
    return settled


def add_to_summary(
    summary: VariableSummary, variable: Variable, counted: Iterable[tuple[Outcome, int]]
) -> VariableSummary:
    """The summary with so many more units of each outcome. A negative number takes units away."""
    totals = Counter(summary.model_dump(exclude={"method", "categories"}))
    cases = Counter[object](summary.categories)
    for outcome, units in counted:
        state = _state(outcome)
        totals["units"] += units
        totals[state] += units
        if way := _COUNTED_WAYS.get(outcome.how):
            totals[way] += units
        for code in outcome.label if isinstance(outcome.label, list) else [outcome.label]:
            cases[code] += units
    categories = {code: cases[code] for code in variable.codes}
    return VariableSummary(method=summary.method, categories=categories, **totals)


def _state(outcome: Outcome) -> str:
    if outcome.label is None:
        return "undecided" if outcome.how in UNDECIDED else "not_coded"
    if outcome.label == CANNOT_CODE:
        return "uncodable"
    return "not_applicable" if outcome.label == NOT_APPLICABLE else "labelled"
