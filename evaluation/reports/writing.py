"""Putting a report together. To add a section, write a function that yields blocks and list it here."""

from collections.abc import Callable, Iterable
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from assay import __version__
from assay.codebook import Variable
from assay.documents.blocks import Block, Document, Heading
from assay.documents.html import to_html
from assay.documents.latex import to_latex
from assay.documents.word import to_word
from assay_jobs.running import report_progress
from evaluation.models import Report
from evaluation.reports import appendices, coding, comparisons, embeddings, gold, results, rivals, summary
from evaluation.reports.bundle import write_bundle
from evaluation.reports.corrected import corrected_score
from evaluation.reports.gap import expected_gap
from evaluation.reports.methods import methods_paragraph
from evaluation.reports.subject import Subject

Section = Callable[[Subject], Iterable[Block]]
VariableSection = Callable[[Subject, Variable], Iterable[Block]]

RENDERERS = {"html": to_html, "docx": to_word, "tex": to_latex}

# For each variable on which the chosen run has a score.
SCORE_SECTIONS: list[VariableSection] = [
    results.verdict,
    results.figures,
    corrected_score,
    expected_gap,
    results.errors,
    comparisons.beside_coders,
    comparisons.by_group,
    results.shares,
]


def _results(subject: Subject) -> Iterable[Block]:
    variables = subject.gold_set.variables
    for at, variable in enumerate(variables if subject.views else []):
        report_progress(0.2 + 0.4 * at / len(variables), f"Writing the results for “{variable.name}”")
        sections = SCORE_SECTIONS if variable.name in subject.scores else [results.no_score]
        yield Heading(f"Results for “{variable.name}”")
        for section in (*sections, rivals.all_runs):
            yield from section(subject, variable)


SECTIONS: list[Section] = [
    summary.at_a_glance,
    summary.methods,
    summary.checklist,
    gold.gold_set,
    coding.coders,
    coding.reliability,
    results.model,
    _results,
    embeddings.analogy_checks,
    appendices.references,
    appendices.codebook,
    appendices.prompt,
]


def compose(subject: Subject) -> Document:
    return Document(
        title=f"{subject.gold_set.project.name}: validation report",
        subtitle=f"Gold set “{subject.gold_set.title}”. Written on {timezone.localdate()} "
        f"by Assay {__version__}. Brackets hold 95% intervals.",
        blocks=[block for section in SECTIONS for block in section(subject)],
    )


def write_files(report: Report, group_by: str | None) -> None:
    as_of = timezone.now()
    report_progress(0.05, "Reading the votes and scores")
    subject = Subject(report.gold_set, report.run_id, report.texts, group_by)
    document = compose(subject)
    for at, (extension, render) in enumerate(RENDERERS.items()):
        report_progress(0.6 + 0.07 * at, f"Writing the {extension} file")
        _store(report.path(extension), BytesIO(render(document)))
    report_progress(0.8, "Packing the replication bundle")
    with TemporaryFile() as packed:
        write_bundle(subject, packed)
        _store(report.path("zip"), packed)
    report.run = subject.view.score.run if subject.view else None
    report.methods, report.as_of = methods_paragraph(subject), as_of
    report.save(update_fields=["run", "methods", "as_of"])


def _store(path: str, content: IO[bytes]) -> None:
    # An interrupted attempt may have left the file.
    default_storage.delete(path)
    default_storage.save(path, File(content))
