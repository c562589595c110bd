"""Answers and selections in words."""

from annotation.reliability.results import VariableReliability
from annotation.reliability.units import UnitQuery
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Answer, Variable, in_words
from assay.drift.results import HIGH_VALUES

_SPECIAL = {CANNOT_CODE: "Cannot code", NOT_APPLICABLE: "Not applicable", HIGH_VALUES: "Above the median"}


def spell(answer: Answer | None, variable: Variable) -> str:
    """An answer as people read it."""
    return "Not coded" if answer is None else in_words(answer, variable.titles | _SPECIAL)


def tracked_categories(figures: VariableReliability, variable: Variable) -> dict[str, str]:
    """The titles of the categories whose shares have a series, by code."""
    return {
        code: spell(code, variable)
        for series in list(figures.drift.values())[:1]
        for code in series.variables[variable.name].shares
    }


def describe(query: UnitQuery, variable: Variable | None) -> str:
    """A heading for the units that a query finds."""

    def quoted(code: str) -> str:
        return f"“{spell(code, variable) if variable else code}”"

    who = " and ".join(query.coder) or "coders"
    other = {"retest": "the first coding", "reference": "the researcher"}.get(query.against)
    if query.given is not None:
        text = f"{who} answered {quoted(query.given)}"
    elif len(query.coder) == 1:
        text = f"{who} differs from {other or 'most of the others'}"
    else:
        text = f"{who} differ from {other}" if other else f"{who} disagree"
    if query.expected is not None:
        text += f" and {other or 'another'} has {quoted(query.expected)}"
    if query.category:
        text += " over " + " and ".join(map(quoted, query.category))
    if query.last:
        text += f", from their unit {query.first:,} to {query.last:,}"
    return f"Units where {text}"
