"""Phrases that several parts of a report share."""

from collections.abc import Iterable, Mapping

from assay.codebook import Variable
from assay.figures import Estimate
from assay.formatting import figure, joined
from assay.scoring.options import ERROR_METRICS
from assay.scoring.results import METRIC_TITLES, Verdict

NOT_RECORDED = "not recorded"
# More variables than this are summed up in running text, and listed in tables only.
MOST_NAMED = 5

PARTS = {"all": "the gold set", "development": "the development part", "test": "the test part"}


def bracketed(estimate: Estimate | None) -> str:
    """For a table's cell."""
    if estimate is None:
        return ""
    if estimate.low is None or estimate.high is None:
        return figure(estimate.value)
    return f"{figure(estimate.value)} [{figure(estimate.low)},\u00a0{figure(estimate.high)}]"


def reasons(estimates: Iterable[Estimate | None]) -> str:
    """For a table's note: why a figure or its interval is lacking."""
    found = dict.fromkeys(estimate.reason for estimate in estimates if estimate and estimate.reason)
    return f"Where a figure or its interval is undefined: {' '.join(found)}" if found else ""


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def quoted(names: Iterable[str]) -> str:
    """Of variables."""
    listed = [f"“{name}”" for name in names]
    return joined(listed) if len(listed) <= MOST_NAMED else f"{len(listed)} variables"


def span(numbers: Iterable[int]) -> str:
    values = sorted(numbers)
    return f"{values[0]:,}" if values[0] == values[-1] else f"{values[0]:,} to {values[-1]:,}"


def grouped(by_name: Mapping[str, str]) -> dict[str, list[str]]:
    """The names that share each value."""
    return {value: [name for name in by_name if by_name[name] == value] for value in by_name.values()}


def requirement(variable: Variable, verdict: Verdict) -> str:
    category = f" of “{variable.titles[verdict.category]}”" if verdict.category else ""
    side = "below" if verdict.metric in ERROR_METRICS else "at least"
    return f"{METRIC_TITLES[verdict.metric]}{category} {side} {verdict.threshold:g}"
