"""The report's paragraph on the expected gap."""

from collections.abc import Iterator

from assay.codebook import Variable
from assay.documents.blocks import Block, Paragraph
from assay.formatting import figure
from evaluation.planning.gaps import score_gap
from evaluation.reports.subject import Subject
from evaluation.reports.wording import sentences


def expected_gap(subject: Subject, variable: Variable) -> Iterator[Block]:
    if not (gap := subject.view and score_gap(subject.view, variable.name)):
        return
    size = "cannot be estimated" if gap.size.value is None else f"is about {figure(gap.size.value)}"
    lead = f"The expected gap between {gap.title} on this gold set and its true value {size}."
    yield Paragraph(sentences(lead, gap.summary, *gap.notes))
