"""What to fix first, read off a round's figures."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import pandas as pd

from annotation.reliability.results import Fix, RoundReliability
from assay.codebook import Variable
from assay.drift.results import Alert
from assay.formatting import figure, percent
from assay.reliability.breakdown import by_category, by_coder, most_confused
from assay.reliability.frames import Codings, encode
from assay.reliability.results import Comparisons, Headline

DIAGNOSED = 3
# A smaller gain from leaving out one coder says little.
NOTABLE_GAIN = 0.05
# So close above the threshold, better rules settle it sooner than more units do.
BORDERLINE = 0.03


def list_fixes(
    summary: RoundReliability, codings: pd.DataFrame, variables: Sequence[Variable], weights: pd.Series | None
) -> list[Fix]:
    """Drift comes first, because every further unit that the coder codes makes it worse."""
    fixes = list(_drifting(summary.alerts))
    weak = _weak(summary)
    by_name = {variable.name: variable for variable in variables}
    for rank, name in enumerate(weak):
        headline = summary.variables[name]
        hints = list(_causes(codings, by_name[name], headline, weights)) if rank < DIAGNOSED else []
        if headline.verdict == "too_few_units":
            hints.append(headline.verdict_reason)
        below = (headline.alpha.value or 0) < summary.threshold
        lead = f"Coders disagree on “{name}”" if below else f"“{name}” is borderline"
        title = f"{lead}: alpha is {figure(headline.alpha.value)}"
        fixes.append(Fix(about="coders", variable=name, title=title, hints=hints + headline.notes))
    fixes += _weak_coders(summary.reference, summary.threshold, "reference", "the researcher's answers")
    fixes += _weak_coders(summary.intra, summary.threshold, "retest", "their own first answers")
    undecided = {n: h for n, h in summary.variables.items() if h.verdict != "ready" and n not in weak}
    return fixes + list(_more_units(undecided))


def _drifting(alerts: Sequence[Alert]) -> Iterator[Fix]:
    by_coders: dict[str, list[Alert]] = {}
    for alert in alerts:
        if not alert.recovered:
            by_coders.setdefault(", ".join(alert.coders), []).append(alert)
    for coders, own in by_coders.items():
        hints = [alert.message for alert in own[:DIAGNOSED]]
        if len(own) > DIAGNOSED:
            hints.append(f"There are {len(own)} alerts in all.")
        variable = own[0].variable if len({alert.variable for alert in own}) == 1 else None
        yield Fix(about="drift", variable=variable, title=f"Drift: {coders}", hints=hints)


def _weak(summary: RoundReliability) -> list[str]:
    """Clear failures first. A filter comes before what it filters, since fixing it may fix both."""
    low = {
        name: (headline.verdict != "not_yet", headline.alpha.value)
        for name, headline in summary.variables.items()
        if headline.verdict != "ready"
        and headline.alpha.value is not None
        and headline.alpha.value < summary.threshold + BORDERLINE
    }
    for name in reversed(list(low)):
        if (gate := summary.variables[name].filter) in low:
            low[gate] = min(low[gate], low[name])
    return sorted(low, key=low.__getitem__)


def _causes(
    codings: pd.DataFrame, variable: Variable, headline: Headline, weights: pd.Series | None
) -> Iterator[str]:
    numbered, column = Codings(codings, weights), encode(codings, variable)
    ratings = numbered.ratings(column)
    paired = ratings.paired()
    without = sorted(
        (figures.alpha_without.value, coder)
        for coder, figures in by_coder(numbered, column, paired).items()
        if figures.alpha_without.value is not None
    )
    if len(without) > 1 and headline.alpha.value is not None:
        (runner_up, _), (best, coder) = without[-2:]
        if best - max(headline.alpha.value, runner_up) >= NOTABLE_GAIN:
            yield f"Without {coder}, alpha would be {figure(best)}. Go through their units with them."
    if len(variable.categories) > 2 and (confused := most_confused(paired, variable)):
        pair, titles = confused[0], variable.titles
        yield (
            f"“{titles[pair.first]}” against “{titles[pair.second]}” makes up {percent(pair.share)} of the "
            "disagreement. Sharpen the rule that tells them apart."
        )
    elif variable.type == "multilabel":
        categories = by_category(ratings, paired, variable)
        labels = [(c.alpha.value, code) for code, c in categories.items() if c.alpha.value is not None]
        if labels:
            alpha, code = min(labels)
            yield f"The weakest label is “{variable.titles[code]}”, with an alpha of {figure(alpha)}."


def _weak_coders(
    comparisons: Comparisons | None, threshold: float, about: Literal["retest", "reference"], against: str
) -> Iterator[Fix]:
    for name, variable in (comparisons.variables if comparisons else {}).items():
        weak = [
            f"{coder} ({figure(figures.alpha.value)})"
            for coder, figures in variable.coders.items()
            if figures.alpha.high is not None and figures.alpha.high < threshold
        ]
        if weak:
            yield Fix(
                about=about,
                variable=name,
                title=f"Coders differ from {against} on “{name}”",
                hints=[f"Alpha is clearly below {threshold:g} for {', '.join(weak)}."],
            )


def _more_units(undecided: Mapping[str, Headline]) -> Iterator[Fix]:
    if len(undecided) > DIAGNOSED:
        most = max(headline.more_units or 0 for headline in undecided.values())
        hints = [f"The one that needs most needs about {most:,} more units, coded twice."] if most else []
        yield Fix(
            about="size", variable=None, title=f"{len(undecided)} variables need more units", hints=hints
        )
        return
    for name, headline in undecided.items():
        yield Fix(
            about="size", variable=name, title=f"“{name}” needs more units", hints=[headline.verdict_reason]
        )
