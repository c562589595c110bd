"""The section on the score corrected for coder error."""

from collections.abc import Iterator

from assay.codebook import Variable
from assay.correction.results import Rates
from assay.documents.blocks import Block, Table
from assay.formatting import counted, figure
from evaluation.reports.subject import Subject
from evaluation.reports.wording import bracketed, reasons, sentences
from evaluation.scores.corrected import corrected


def corrected_score(subject: Subject, variable: Variable) -> Iterator[Block]:
    """Only where the votes or an audit give something to set beside the observed figures."""
    if not subject.view or not variable.codes:
        return
    found = corrected(subject.view, variable.name)
    rows, notes = [_row("Observed", found.observed)], []
    if votes := found.votes:
        rows.append(_row("From the votes", votes.overall, as_range=votes.is_range))
        notes += [
            f"Models of the coders' errors were fitted to the votes on {counted(votes.units, 'unit')}, "
            "and the bounds span every model that the votes leave open.",
            "With two votes a unit it is a range." * votes.is_range,
            f"It assumes this: {votes.assumes}",
            reasons([votes.overall.f1]),
        ]
    if audit := found.audit:
        rows.append(_row("Against the auditor", audit.overall))
        notes += [
            f"An auditor coded {counted(audit.audited, 'random unit')} blind, "
            f"and differed from the gold label on {audit.differing:,}.",
            audit.assumes,
            *audit.notes,
            reasons([audit.overall.f1]),
        ]
    if notes:
        caption = f"“{variable.name}” corrected for coder error"
        yield Table(caption, [found.title, "F1", "Precision", "Recall"], rows, note=sentences(*notes))


def _row(title: str, rates: Rates, *, as_range: bool = False) -> list[str]:
    cells = (
        f"{figure(each.low, 2)} to {figure(each.high, 2)}"
        if as_range and each.low is not None
        else bracketed(each)
        for _, each in rates
    )
    return [title, *cells]
