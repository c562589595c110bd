"""The tables that cover all variables."""

from collections.abc import Sequence
from typing import Literal

from annotation.reliability.history import History
from annotation.reliability.results import RoundReliability
from annotation.reliability.table import BLANK, Cell, Table, alpha_cell
from assay.drift.results import Agreed, Alert
from assay.reliability.results import VERDICT_TITLES, Comparisons

RoundTable = Literal["variables", "agreement", "retest", "reference", "alerts", "pace"]


def round_table(summary: RoundReliability, name: RoundTable) -> Table:
    match name:
        case "variables":
            return _variables(summary)
        case "agreement":
            return _agreement(summary)
        case "retest":
            title = "Each coder against their own first coding"
            return _comparisons(title, summary.intra, summary.threshold, name)
        case "reference":
            return _comparisons(
                "Each coder against the researcher", summary.reference, summary.threshold, name
            )
        case "alerts":
            return _alerts(summary.alerts)
        case "pace":
            rows = [
                [Cell(coder), Cell(position, "count"), Cell(seconds, "figure")]
                for coder, series in summary.pace.items()
                for position, seconds in zip(series.positions, series.seconds, strict=True)
            ]
            return Table("Pace", "", ["Coder", "Units coded", "Median seconds"], rows)


def history_table(history: History) -> Table:
    columns = ["Variable", "Round", "Codebook version", "Changed", "Alpha", "Verdict"]
    rows = [
        [Cell(v) for v in (name, p.name, p.codebook_version, p.change, p.alpha, VERDICT_TITLES[p.verdict])]
        for name, points in history.variables.items()
        for p in points
    ]
    return Table("Alpha over the rounds", "", columns, rows)


def _variables(summary: RoundReliability) -> Table:
    columns = {
        "Alpha": "alpha",
        "Agreement of pairs": "holsti",
        "Probability below the threshold": "probability_below",
        "Coders": "coders",
        "Cannot code": "cannot_code_rate",
        "Filter's alpha": "filter_alpha",
        "More units needed": "more_units",
        "Reason": "verdict_reason",
    }
    rows = [
        [
            Cell(name),
            Cell(VERDICT_TITLES[h.verdict]),
            *(Cell(getattr(h, field)) for field in columns.values()),
        ]
        for name, h in summary.variables.items()
    ]
    return Table("Alpha for each variable", "", ["Variable", "Verdict", *columns], rows)


def _agreement(summary: RoundReliability) -> Table:
    def cell(variable: str, coder: str, own: Agreed, usual: float) -> Cell:
        if own.share is None:
            return BLANK
        heat = min(int(max(usual - own.share, 0) / 0.04), 5)
        units = {"variable": variable, "coder": coder}
        return Cell(own.share, "percent", units, heat, bad=True, tip=f"{own.units:,} units")

    rows = []
    for name in summary.variables:
        agreed = {coder: by_variable[name] for coder, by_variable in summary.agreed.items()}
        if shares := sorted(own.share for own in agreed.values() if own.share is not None):
            usual = shares[len(shares) // 2]
            rows.append([Cell(name), *(cell(name, coder, own, usual) for coder, own in agreed.items())])
    help = (
        "The share of units on which a coder agrees with at least half of the others. "
        "A number agrees if it is among the 80% that are closest to the others' mean. "
        "A tint marks a coder who is well below the rest."
    )
    return Table("Who differs from the team", help, ["Variable", *summary.agreed], rows, is_matrix=True)


def _comparisons(title: str, comparisons: Comparisons | None, threshold: float, against: str) -> Table:
    variables = comparisons.variables if comparisons else {}
    coders = sorted({coder for variable in variables.values() for coder in variable.coders})
    rows = [
        [
            Cell(name),
            alpha_cell(variable.pooled.alpha, threshold, variable=name, against=against),
            *(
                alpha_cell(variable.coders[c].alpha, threshold, variable=name, against=against, coder=c)
                if c in variable.coders
                else BLANK
                for c in coders
            ),
        ]
        for name, variable in variables.items()
    ]
    help = f"Alpha with its 95% interval. Red is below {threshold:g}. A cell opens the units that differ."
    return Table(title, help, ["Variable", "All coders", *coders], rows, is_matrix=True)


def _alerts(alerts: Sequence[Alert]) -> Table:
    fields = [field for field in Alert.model_fields if field != "coders"]
    rows = [[Cell(", ".join(a.coders)), *(Cell(getattr(a, field)) for field in fields)] for a in alerts]
    return Table("Drift alerts", "", ["coders", *fields], rows)
