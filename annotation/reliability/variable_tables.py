"""The tables of one variable."""

from typing import Literal

from annotation.reliability.results import VariableReliability
from annotation.reliability.table import Cell, Table, alpha_cell, square
from assay.codebook import CANNOT_CODE, Variable
from assay.reliability.results import VariableComparison

VariableTable = Literal[
    "coefficients",
    "pairs",
    "coders",
    "categories",
    "confused",
    "retest",
    "retest-confusion",
    "reference",
    "reference-confusion",
    "drift",
]


def variable_table(
    figures: VariableReliability, variable: Variable, name: VariableTable, coder: str | None = None
) -> Table:
    """`coder` chooses whose confusion matrix it is. Without one, all coders are pooled."""
    against, _, confusion = name.partition("-")
    if against in ("retest", "reference"):
        comparison = figures.intra if against == "retest" else figures.reference
        if confusion:
            return _confusion(comparison, variable, against, coder)
        return _comparison(comparison, figures, against)
    makers = {
        "coefficients": _coefficients,
        "pairs": _pairs,
        "coders": _coders,
        "categories": _categories,
        "confused": _confused,
        "drift": _drift,
    }
    return makers[name](figures, variable)


def _coefficients(figures: VariableReliability, variable: Variable) -> Table:
    between = figures.between
    others = {
        "Alpha with “cannot code” as disagreement": between.alpha_with_cannot_code,
        f"Alpha of the filter “{between.filter}”": between.filter_alpha,
    }
    rows = [
        [Cell(title), Cell(figure, "figure"), Cell(figure.units, "count")]
        for title, figure in (between.coefficients | others).items()
        if figure
    ]
    help = "Each has its 95% interval. They correct for chance in different ways, so report alpha first."
    return Table("All coefficients", help, ["Coefficient", "Value", "Units"], rows)


def _pairs(figures: VariableReliability, variable: Variable) -> Table:
    pairs = figures.between.pairs
    coders = sorted({coder for pair in pairs for coder in (pair.first, pair.second)})
    place = {coder: at for at, coder in enumerate(coders)}
    cells, ranks = {}, {}
    for pair in pairs:
        first, second = place[pair.first], place[pair.second]
        cells[first, second] = cells[second, first] = alpha_cell(
            pair.alpha, figures.threshold, variable=variable.name, coder=[pair.first, pair.second]
        )
        ranks[first, second] = 2 if pair.alpha.value is None else pair.alpha.value
    help = f"Alpha for each pair, on the units that both coded. Red is below {figures.threshold:g}."
    return square("Pairs of coders", help, ("Coder", "With", "Alpha"), coders, cells, ranks.get)


def _coders(figures: VariableReliability, variable: Variable) -> Table:
    rows = []
    for coder, own in figures.between.by_coder.items():
        units = {"variable": variable.name, "coder": coder}
        cannot_code = units | {"given": CANNOT_CODE} if own.cannot_code else None
        rows.append(
            [
                Cell(coder),
                Cell(own.alpha_without, "figure", units),
                Cell(own.codings, "count"),
                Cell(own.cannot_code_rate, "percent", cannot_code),
            ]
        )
    help = "If alpha is much higher without one coder, that coder reads the rules differently."
    return Table("Without each coder", help, ["Coder", "Alpha without", "Codings", "Cannot code"], rows)


def _categories(figures: VariableReliability, variable: Variable) -> Table:
    titles = variable.titles
    rows = [
        [
            Cell(titles[code]),
            alpha_cell(own.alpha, figures.threshold, variable=variable.name, category=code),
            Cell(own.share, "percent", {"variable": variable.name, "given": code}),
            Cell(own.codings, "count", {"variable": variable.name, "given": code}),
        ]
        for code, own in figures.between.categories.items()
    ]
    help = "Alpha for each category against all the others."
    return Table("Categories", help, ["Category", "Alpha", "Share", "Codings"], rows)


def _confused(figures: VariableReliability, variable: Variable) -> Table:
    titles, rows = variable.titles, []
    for pair in figures.between.confused:
        units = {"variable": variable.name, "category": [pair.first, pair.second]}
        labels = [Cell(titles[pair.first]), Cell(titles[pair.second])]
        rows.append([*labels, Cell(pair.units, "count", units), Cell(pair.share, "percent", units)])
    help = "Categories that coders gave to the same unit. The rule between the first pair needs work most."
    return Table("Most often confused", help, ["Category", "With", "Units", "Of all disagreement"], rows)


def _comparison(comparison: VariableComparison | None, figures: VariableReliability, against: str) -> Table:
    rows = []
    for coder, own in [(None, comparison.pooled), *comparison.coders.items()] if comparison else []:
        units = {"variable": figures.name, "against": against, "coder": coder}
        rows.append(
            [
                Cell(coder or "All coders"),
                alpha_cell(own.alpha, figures.threshold, **units),
                Cell(own.agreement, "percent", units),
                Cell(own.cohen_kappa, "figure", units),
                Cell(own.units, "count"),
                Cell(sum(dict(own.left_out).values()), "count"),
            ]
        )
    title = "Against their own first coding" if against == "retest" else "Against the researcher"
    help = "An answer is left out where either side is not coded, not applicable or “cannot code”."
    return Table(title, help, ["Coder", "Alpha", "Agreement", "Cohen's kappa", "Compared", "Left out"], rows)


def _confusion(
    comparison: VariableComparison | None, variable: Variable, against: str, coder: str | None
) -> Table:
    own = comparison and (comparison.coders.get(coder) if coder else comparison.pooled)
    codes, counts = (own.confusion.codes, own.confusion.counts) if own and own.confusion else ([], [])
    cells = {}
    for row, expected in enumerate(codes):
        total = max(sum(counts[row]), 1)
        for column, count in enumerate(counts[row]):
            units = {"against": against, "coder": coder, "expected": expected, "given": codes[column]}
            heat = min(-(-count * (3 if row == column else 12) // total), 5)
            link = {"variable": variable.name, **units} if count else None
            cells[row, column] = Cell(count, "count", link, heat, bad=row != column)
    names = ("First coding", "Second coding") if against == "retest" else ("Researcher", "Coder")
    return square(
        f"Confusion matrix: {coder or 'all coders'}",
        f"Rows are the {names[0].lower()}'s answers, and columns the {names[1].lower()}'s.",
        (*names, "Codings"),
        [variable.titles[code] for code in codes],
        cells,
        lambda place: -counts[place[0]][place[1]] or None,
    )


def _drift(figures: VariableReliability, variable: Variable) -> Table:
    rows: list[list[str | float | None]] = []
    for coder, series in figures.drift.items():
        own = series.variables[variable.name]
        for at, position in enumerate(series.positions):
            rows.append([coder, position, "agreement", None, own.agreement[at], None])
            rows += [[coder, position, "share", c, s.own[at], s.others[at]] for c, s in own.shares.items()]
    columns = ["Coder", "Units coded", "Measure", "Category", "Value", "The others"]
    return Table("Drift", "", columns, [[Cell(value) for value in row] for row in rows])
