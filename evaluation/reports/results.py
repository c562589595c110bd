"""The sections on the chosen run: what it is, and its score on each variable."""

import json
from collections.abc import Iterator

from assay.codebook import Variable
from assay.documents.blocks import Block, Figure, Heading, Paragraph, Table
from assay.formatting import counted, exact, figure, percent
from assay.scoring.results import METRIC_TITLES, Confusion, Metrics, VariableScore
from evaluation.reports.history import selection
from evaluation.reports.subject import Subject
from evaluation.reports.wording import (
    NOT_RECORDED,
    PARTS,
    bracketed,
    reasons,
    requirement,
    sentences,
)
from evaluation.scores import analyses
from evaluation.scores.charts import score_chart
from evaluation.scores.questions import SharesQuestion
from evaluation.scores.view import ScoreView

# A wider matrix does not fit a page, so its fullest cells are listed.
_MOST_COLUMNS, _MOST_LISTED = 10, 20
_MOST_CURVES = 4


def model(subject: Subject) -> Iterator[Block]:
    if not (view := subject.view):
        return
    run, figures = view.score.run, view.figures
    facts = {
        "Run": run.name,
        "Model": run.model,
        "Version": run.version,
        "Date of the predictions": str(run.date or ""),
        "Parameters": json.dumps(run.parameters, ensure_ascii=False) if run.parameters else "",
        "Prompt": run.prompt and "In the appendix.",
        "Units used in training": f"{len(run.training_units):,}" if run.training_units else "none declared",
        "Repetitions": str(figures.repetitions),
        "Runs tried": selection(subject),
        "Earlier gold sets for this model": str(view.score.look - 1),
    }
    for name, reading in view.score.readings.items():
        facts[f"Reading of “{name}”"] = sentences(
            f"{counted(len(reading.mapping), 'raw value')} mapped, as the bundle lists."
            * bool(reading.mapping),
            f"Cut at {', '.join(map(exact, reading.cuts))}." * bool(reading.cuts),
            None if reading.threshold is None else f"Yes from a probability of {reading.threshold:g}.",
        )
    yield Heading("The model")
    yield Table("The run's record", None, [(name, fact or NOT_RECORDED) for name, fact in facts.items()])
    yield Paragraph(
        f"Intervals of figures from the confusion matrix come from a Bayesian bootstrap that follows the "
        f"sampling design, with {figures.draws:,} draws and seed {figures.seed}. Those of correlations and "
        "mean errors come from the design-based variance. Macro averages are over the categories that occur "
        "in the gold units. Kappa and alpha between model and gold measure agreement, not validity.",
        "note",
    )


def no_score(subject: Subject, variable: Variable) -> Iterator[Block]:
    """Its `problem` is not repeated, since that quotes the model's output."""
    view = _view(subject)
    found = view.figures.variables.get(variable.name)
    cause = "no gold unit is left to score" if found else "it has no predictions for this variable"
    if found and found.needs_mapping:
        cause = "none of its values is a valid answer"
    yield Paragraph(f"“{view.score.run.name}” has no score here: {cause}.")


def verdict(subject: Subject, variable: Variable) -> Iterator[Block]:
    view, found = _view(subject), subject.scores[variable.name]
    assert found.headline
    judged = "No threshold was set before scoring, so there is no verdict."
    if outcome := view.verdicts.get(variable.name):
        judged = sentences(
            f"Verdict: {outcome.outcome}. The requirement was {requirement(variable, outcome)}.",
            outcome.reason,
            f"At look {outcome.looks}, that is a {percent(outcome.confidence, 2)} interval."
            * (outcome.looks > 1),
        )
    lead = f"{found.headline.title} is {bracketed(found.headline.estimate)}"
    units = counted(found.headline.units, "unit")
    yield Paragraph(f"{lead}, on {units} of {PARTS[view.part]}. {judged}", "quote")
    if caveats := sentences(*_caveats(variable, found), *found.notes):
        yield Paragraph(caveats)


def _caveats(variable: Variable, found: VariableScore) -> Iterator[str]:
    if baseline := found.baseline:
        yield (
            f"Always answering “{variable.titles.get(baseline.answer, baseline.answer)}” would score "
            f"{figure(baseline.headline.value)}, with an accuracy of {figure(baseline.accuracy.value)}."
        )
    if found.unanswered_note:
        yield found.unanswered_note
    if found.seen:
        yield f"Units that the model may have seen ({found.seen:,}) are left out."
    if found.undecided or found.cannot_code:
        yield f"Unlabelled ({found.undecided:,}) and uncodable ({found.cannot_code:,}) units are left out."
    if effect := found.undecided_effect:
        lead = effect.headline
        also = f", and the leading figure {figure(lead.worst)} to {figure(lead.best)}" if lead else ""
        worst, best = figure(effect.accuracy.worst), figure(effect.accuracy.best)
        yield f"With them, accuracy could be {worst} to {best}{also}."
    if stability := found.stability:
        yield (
            f"Between repetitions, the leading figure has a standard deviation of "
            f"{figure(stability.standard_deviation)}, and {percent(stability.same_answer.value)} of units "
            "get the same answer throughout."
        )


def figures(subject: Subject, variable: Variable) -> Iterator[Block]:
    view, name = _view(subject), variable.name
    found = subject.scores[name]
    if found.categories:
        rates = {code: [each.precision, each.recall, each.f1] for code, each in found.categories.items()}
        yield Table(
            f"“{name}” by category",
            ["Category", "Gold units", "Precision", "Recall", "F1"],
            [
                [variable.titles[code], f"{found.categories[code].support:,}", *map(bracketed, estimates)]
                for code, estimates in rates.items()
            ],
            note=reasons(estimate for estimates in rates.values() for estimate in estimates),
        )
    sets: dict[str, Metrics | None] = {
        "All units" if found.categories else "Answered units": found,
        "Where the question applies": found.where_applicable,
        "Without missing and invalid answers": found.answered,
    }
    if view.part == "test":
        sets["Development part"] = ScoreView(view.score, "development").figures.variables[name]
    # A scale's figures skip unanswered units, so its n is in the verdict's sentence.
    columns = {
        title + f" (n\u00a0=\u00a0{each.units:,})" * bool(each.categories): each.overall
        for title, each in sets.items()
        if each
    }
    yield Table(
        f"“{name}” overall, on {PARTS[view.part]}",
        ["Figure", *columns],
        [
            [METRIC_TITLES[metric], *(bracketed(column.get(metric)) for column in columns.values())]
            for metric in found.overall
        ],
        note=sentences(
            found.unanswered_note,
            reasons(estimate for column in columns.values() for estimate in column.values()),
        ),
    )


def errors(subject: Subject, variable: Variable) -> Iterator[Block]:
    view, name = _view(subject), variable.name
    found = subject.scores[name]
    if found.confusion:
        yield from _confusion(variable, found.confusion, view.figures.repetitions)
    if variable.is_numeric and found.plot:
        yield Figure(f"The model's values of “{name}” against gold", score_chart(view, name, "plot", None))
    for code in found.curves if len(found.curves) <= _MOST_CURVES else ():
        curves, about = found.curves[code], f"“{name}” = “{variable.titles[code]}”"
        yield Figure(
            f"Precision and recall of {about} at each threshold. "
            f"Average precision is {bracketed(curves.average_precision)}.",
            score_chart(view, name, "precision-recall", code),
        )
        yield Figure(
            f"Calibration of the probabilities of {about}. The Brier score is {bracketed(curves.brier)}.",
            score_chart(view, name, "calibration", code),
        )


def _confusion(variable: Variable, confusion: Confusion, repetitions: int) -> Iterator[Block]:
    gold, said = ([variable.titles.get(c, c) for c in codes] for codes in (confusion.rows, confusion.columns))
    cells = {
        (row, at): count for row, counts in enumerate(confusion.counts) for at, count in enumerate(counts)
    }
    note = sentences(
        f"The {repetitions} repetitions are added up." * (repetitions > 1),
        "Counts are not weighted, unlike the figures above." * bool(confusion.shares),
    )
    if len(said) <= _MOST_COLUMNS:
        yield Table(
            f"Confusion matrix of “{variable.name}”: gold in rows, the model in columns",
            ["Gold", *said],
            [
                [title, *(f"{n:,}" for n in counts)]
                for title, counts in zip(gold, confusion.counts, strict=True)
            ],
            note,
            {(row, at + 1): n / sum(confusion.counts[row]) for (row, at), n in cells.items() if n},
        )
    elif wrong := [
        (row, at) for (row, at), n in cells.items() if n and confusion.rows[row] != confusion.columns[at]
    ]:
        commonest = sorted(wrong, key=lambda cell: -cells[cell])[:_MOST_LISTED]
        rows = [(gold[row], said[at], f"{cells[row, at]:,}") for row, at in commonest]
        yield Table(f"The commonest confusions in “{variable.name}”", ["Gold", "Model", "Units"], rows, note)


def shares(subject: Subject, variable: Variable) -> Iterator[Block]:
    """Where the gold set is a probability sample, and the run goes beyond it."""
    view = _view(subject)
    goes_beyond = view.figures.rows > subject.gold_set.size * view.figures.repetitions
    if variable.is_numeric or not goes_beyond or not subject.gold_set.is_random:
        return
    found = analyses.shares(view, SharesQuestion(variable=variable.name, column=subject.group_by))
    yield Table(
        f"Shares of “{variable.name}” among the {found.units:,} units of the corpus",
        ["Category", "Model, raw", "Gold units alone", "Corrected"],
        [
            [variable.titles[code], figure(share.raw), bracketed(share.gold), bracketed(share.corrected)]
            for code, share in found.categories.items()
        ],
        note=sentences(
            "The corrected share estimates what the coders would find in the whole corpus, their own errors "
            f"included. It uses PPI++ (Angelopoulos et al., 2023) on {found.gold_units:,} gold units.",
            *found.notes,
            reasons(share.corrected for share in found.categories.values()),
        ),
    )
    if found.groups:
        yield Table(
            f"Shares of “{variable.name}” by {subject.group_by}",
            ["Group", "Category", "Gold units", "Model, raw", "Corrected"],
            [
                [name, variable.titles[code], f"{group.gold_units:,}", figure(x.raw), bracketed(x.corrected)]
                for name, group in found.groups.items()
                for code, x in group.categories.items()
                if variable.positive in (None, code)
            ],
            note=reasons(x.corrected for group in found.groups.values() for x in group.categories.values()),
        )


def _view(subject: Subject) -> ScoreView:
    assert subject.view, "A section on a score needs a run."
    return subject.view
