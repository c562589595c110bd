"""Results as DataFrames, and as the HTML that Jupyter shows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

import pandas as pd

from assay.display import Tabular
from assay.figures import CONFIDENCE
from assay.formatting import format_cell
from assay.gold.rules import GoldSummary
from assay.notebook.answers import ProjectScore
from assay.reliability.results import (
    VERDICT_TITLES,
    Coefficient,
    Comparison,
    Comparisons,
    FileReliability,
    Headline,
    Reliability,
)
from assay.scoring.results import METRIC_TITLES, RunScore, VariableScore
from assay.scoring.rows import COLUMNS, figure_rows

_ALPHA = f"Alpha ({CONFIDENCE:.0%} interval)"


def frame_of(result: Tabular) -> pd.DataFrame:
    if isinstance(result, GoldSummary):
        rows = {name: each.model_dump(exclude={"categories"}) for name, each in result.variables.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("variable")
    if isinstance(result, RunScore):
        return pd.DataFrame(list(figure_rows(result)), columns=COLUMNS)
    if isinstance(result, Comparisons):
        return pd.DataFrame(
            {"variable": name, "coder": coder} | row
            for name, coder, each in _comparisons(result)
            for row in _coefficient_rows(each)
        )
    assert isinstance(result, Reliability | FileReliability)
    return pd.DataFrame(
        {"variable": name} | row for name, each in result.variables.items() for row in _coefficient_rows(each)
    )


def html_of(result: Tabular) -> str:
    if isinstance(result, RunScore):
        return "".join(_score_html(result))
    if isinstance(result, Reliability | FileReliability):
        return "".join(_reliability_html(result))
    if isinstance(result, Comparisons):
        return _table(
            ["Variable", "Coder", "Units", "Agreement", _ALPHA],
            [
                (name, coder or "All, pooled", each.units, each.agreement, each.alpha)
                for name, coder, each in _comparisons(result)
            ],
        )
    return frame_of(result).to_html()


def _comparisons(result: Comparisons) -> Iterator[tuple[str, str | None, Comparison]]:
    for name, each in result.variables.items():
        yield name, None, each.pooled
        yield from ((name, coder, own) for coder, own in each.coders.items())


def _coefficient_rows(figures: Headline | Comparison) -> Iterator[dict[str, object]]:
    for name, each in figures:
        if isinstance(each, Coefficient):
            yield {"coefficient": name} | dict(each)


def _reliability_html(result: Reliability | FileReliability) -> Iterator[str]:
    variables: Mapping[str, Headline] = result.variables
    yield _table(
        ["Variable", "Level", "Units", "Coders", _ALPHA, "Agreement", f"Verdict at {result.threshold:g}"],
        [
            (name, each.level, each.units, each.coders, each.alpha, each.holsti, VERDICT_TITLES[each.verdict])
            for name, each in variables.items()
        ],
    )
    for name, each in variables.items():
        yield _paragraphs(f"{name}: {note}" for note in (*each.left_out.notes, *each.notes))
    if isinstance(result, FileReliability):
        yield _paragraphs(result.notes)
    for field, title in (
        ("intra_coder", "Against their own first coding"),
        ("reference", "Against the reference"),
    ):
        if comparisons := getattr(result, field, None):
            yield f"<h4>{title}</h4>{html_of(comparisons)}"


def _score_html(result: RunScore) -> Iterator[str]:
    verdicts = result.verdicts if isinstance(result, ProjectScore) else {}
    counts = ("units", "missing", "invalid", "undecided", "cannot_code", "seen")
    yield _table(
        ["Variable", "Metric", "Score", *(count.replace("_", " ").capitalize() for count in counts)],
        [
            (
                name,
                each.headline and each.headline.title,
                each.headline and each.headline.estimate,
                *(getattr(each, count) for count in counts),
            )
            for name, each in result.variables.items()
        ],
    )
    for name, each in result.variables.items():
        verdict = (
            [f"{verdicts[name].outcome.capitalize()}. {verdicts[name].reason}"] if name in verdicts else []
        )
        remarks = (each.problem or each.unanswered_note, *verdict, *each.notes)
        yield _paragraphs(f"{name}: {note}" for note in remarks if note)
        if each.headline:
            yield f"<details><summary>All figures of {escape(name)}</summary>{_details(each)}</details>"
    notes = [f"Parentheses hold {CONFIDENCE:.0%} intervals."]
    if result.unknown:
        notes.append(f"Unknown ids: {result.unknown:,}, such as “{result.unknown_ids[0]}”.")
    if result.not_predicted:
        notes.append(f"Not predicted: {', '.join(result.not_predicted)}.")
    if isinstance(result, ProjectScore) and result.part != "all":
        notes.append(f"These figures are of the {result.part} part.")
    yield _paragraphs([" ".join(notes)])


def _details(score: VariableScore) -> str:
    overall = _table(["Metric", "Score"], [(METRIC_TITLES[key], each) for key, each in score.overall.items()])
    rows = [
        (code, each.support, each.precision, each.recall, each.f1) for code, each in score.categories.items()
    ]
    return overall + (_table(["Category", "Gold units", "Precision", "Recall", "F1"], rows) if rows else "")


def _table(header: list[str], rows: Iterable[Sequence[object]]) -> str:
    return pd.DataFrame([list(map(format_cell, row)) for row in rows], columns=header).to_html(index=False)


def _paragraphs(sentences: Iterable[str]) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)
