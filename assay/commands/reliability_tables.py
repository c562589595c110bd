"""The readable output of `assay reliability`."""

from collections.abc import Iterable

import typer

from assay.commands.shared import print_table
from assay.figures import CONFIDENCE
from assay.formatting import format_cell
from assay.reliability.results import (
    VERDICT_TITLES,
    Comparisons,
    FileReliability,
    Reliability,
    SecondOpinion,
    VariableDetail,
)

MOST_ROWS = 12
_ALPHA = f"Alpha ({CONFIDENCE:.0%} interval)"


def print_reliability(result: FileReliability) -> None:
    """The summary comes last, where the terminal stops scrolling."""
    for name, detail in result.variables.items():
        _print_coefficients(name, detail)
        if detail.units:
            _print_coders(name, detail)
            _print_categories(name, detail)
        worst = result.disagreements[name]
        _table(
            f"{name}: the worst disagreements",
            ["Unit", f"Answers ({worst.total:,} units differ)"],
            [
                (each.unit, ", ".join(f"{who}: {what}" for who, what in each.answers.items()))
                for each in worst.units[:5]
            ],
        )
    if result.intra_coder:
        _print_comparisons("against their own earlier coding", result.intra_coder, with_matrices=False)
    if result.reference:
        _print_comparisons("against the reference", result.reference, with_matrices=True)
    for name, figures in result.rounds.items():
        _print_summary(f"Round: {name}", figures)
    _print_summary("Reliability between coders", result)
    for name, detail in result.variables.items():
        sentences = [detail.verdict_reason] * (detail.alpha.value is not None) + detail.notes
        sentences += detail.left_out.notes
        if result.second_opinion:
            sentences.append(_second_opinion(result.second_opinion[name]))
        _say(f"{name}: {sentence}" for sentence in sentences)
    _say(result.notes)
    resampled = "clusters" if result.clustered else "units"
    weighted = " Figures are weighted." * result.weighted
    typer.echo(f"Intervals: {result.draws:,} resamples of {resampled}, seed {result.seed}.{weighted}")


def _print_summary(title: str, result: Reliability | FileReliability) -> None:
    print_table(
        title,
        ["Variable", "Level", "Units", "Coders", _ALPHA, f"P(< {result.threshold:g})", "Verdict"],
        (
            (
                name,
                each.level,
                each.units,
                each.coders,
                "undefined" if each.alpha.value is None else each.alpha,
                each.probability_below,
                VERDICT_TITLES[each.verdict],
            )
            for name, each in result.variables.items()
        ),
    )


def _print_coefficients(name: str, detail: VariableDetail) -> None:
    figures = detail.coefficients
    if detail.alpha_with_cannot_code:
        figures["Alpha, “cannot code” as disagreement"] = detail.alpha_with_cannot_code
    print_table(
        f"{name}: coefficients",
        ["Coefficient", f"Value ({CONFIDENCE:.0%} interval)", "Units"],
        [(title, "undefined" if each.value is None else each, each.units) for title, each in figures.items()],
    )
    _say(dict.fromkeys(f"  {each.reason}" for each in figures.values() if each.reason))
    typer.echo()


def _print_coders(name: str, detail: VariableDetail) -> None:
    if len(detail.by_coder) <= 2 and not detail.left_out.cannot_code:
        return
    coders = sorted(
        detail.by_coder.items(), key=lambda item: _or(item[1].alpha_without.value, -2), reverse=True
    )
    _table(
        f"{name}: coders, the one who lowers alpha most first",
        ["Coder", "Codings", "Cannot code", "Alpha without them"],
        [
            (
                coder,
                each.codings,
                each.cannot_code,
                None if each.alpha_without.value is None else each.alpha_without,
            )
            for coder, each in coders
        ],
    )
    _table(
        f"{name}: pairs, the most clearly weak first",
        ["Pair", "Units", "Agreement", _ALPHA],
        [
            (f"{pair.first} & {pair.second}", pair.alpha.units, pair.agreement, pair.alpha)
            for pair in sorted(detail.pairs, key=lambda pair: _or(pair.alpha.high, 2))
            if pair.alpha.value is not None
        ],
    )


def _print_categories(name: str, detail: VariableDetail) -> None:
    used = {code: each for code, each in detail.categories.items() if each.codings}
    if len(used) <= 2:
        return
    _table(
        f"{name}: categories, the weakest first",
        ["Category", "Codings", "Share", _ALPHA],
        [
            (code, each.codings, each.share, each.alpha)
            for code, each in sorted(used.items(), key=lambda item: _or(item[1].alpha.value, 2))
        ],
    )
    _table(
        f"{name}: most confused",
        ["Categories", "Units", "Share of disagreement"],
        [(f"{pair.first} & {pair.second}", pair.units, pair.share) for pair in detail.confused[:5]],
    )


def _print_comparisons(title: str, comparisons: Comparisons, *, with_matrices: bool) -> None:
    for name, figures in comparisons.variables.items():
        rows = [*figures.coders.items(), ("All, pooled", figures.pooled)]
        print_table(
            f"{name}: each coder {title}",
            ["Coder", "Units", "Agreement", _ALPHA],
            [(coder, each.units, each.agreement.value, each.alpha) for coder, each in rows],
        )
        _say(f"{name}: {sentence}\n" for sentence in figures.pooled.notes + figures.pooled.left_out.notes)
        for coder, each in figures.coders.items():
            if with_matrices and (matrix := each.confusion) and 0 < len(matrix.codes) <= MOST_ROWS:
                print_table(
                    f"{name}: {coder}",
                    ["Reference \\ coder", *matrix.codes],
                    [(code, *counts) for code, counts in zip(matrix.codes, matrix.counts, strict=True)],
                )


def _table(title: str, header: list[str], rows: list[tuple[object, ...]]) -> None:
    if rows:
        print_table(title, header, rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS:
        typer.echo(f"  {len(rows) - MOST_ROWS:,} more rows are in the output of --json.\n")


def _second_opinion(opinion: SecondOpinion) -> str:
    if opinion.value is None:
        return f"Not rechecked with {opinion.package}. {opinion.reason}"
    outcome = "agrees" if opinion.agrees else "DISAGREES"
    return f"{opinion.package} {outcome}: its unweighted alpha is {format_cell(opinion.value)}."


def _say(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        typer.echo(sentence)


def _or(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value
