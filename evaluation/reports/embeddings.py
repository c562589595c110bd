"""The project's analogy checks of word embeddings."""

from collections.abc import Iterator

from django.utils import timezone

from assay import __version__
from assay.analogies.results import FINDING_TITLES, REACH_TITLES, ComparedModel, ModelComparison
from assay.charts.analogies import sections_chart
from assay.documents.blocks import Block, Document, Figure, Heading, Paragraph, Table
from assay.formatting import counted, figure, p_value, percent
from evaluation.models import AnalogyCheck
from evaluation.reports.subject import Subject
from evaluation.reports.wording import bracketed, reasons, sentences

_MOST_SHOWN = 5
_METHOD = (
    "For each analogy “a is to b as c is to d”, a model answered with the word whose vector is nearest to "
    "b − a + c by cosine, other than a, b and c. Questions with a word that it lacks were skipped. Intervals "
    "come from leaving out one word pair at a time, with pairs around one word taken as one, and include the "
    "variation between seeds where a model has several."
)


def analogy_checks(subject: Subject) -> Iterator[Block]:
    checks = subject.gold_set.project.analogy_checks.select_related("analogy_set").order_by("-pk")
    if not (made := checks.count()):
        return
    yield Heading("Word embeddings")
    newest = f"These are the newest {_MOST_SHOWN}." * (made > _MOST_SHOWN)
    yield Paragraph(sentences(_METHOD, f"The project has {counted(made, 'analogy check')}.", newest))
    for check in list(checks[:_MOST_SHOWN])[::-1]:
        yield from _check(check)


def check_document(check: AnalogyCheck) -> Document:
    made = counted(check.project.analogy_checks.count(), "analogy check")
    return Document(
        title=f"{check.project.name}: analogy check",
        subtitle=f"Checked on {timezone.localdate(check.created_at)}. Written by Assay {__version__}. "
        "Brackets hold 95% intervals.",
        blocks=[Heading("Word embeddings"), Paragraph(f"{_METHOD} The project has {made}."), *_check(check)],
    )


def _check(check: AnalogyCheck) -> Iterator[Block]:
    found = check.figures
    matching = found.models[0].alone.matching
    yield Heading(check.name, 2)
    yield Paragraph(sentences(f"{found.outcome.capitalize()}.", *found.reasons))
    yield Table(
        f"Accuracy on the {found.shared:,} of {found.questions:,} questions in “{check.analogy_set.name}” "
        "that every model can answer",
        ["Model", "Tokens", "Words", "Coverage", "Accuracy", "Minimum"],
        [
            [
                model.name,
                f"{model.tokens:,}" if model.tokens else "not known",
                f"{model.alone.shape.words:,}",
                percent(model.alone.coverage.value),
                bracketed(model.accuracy),
                REACH_TITLES[model.minimum],
            ]
            for model in found.models
        ],
        note=sentences(
            f"They hold {counted(found.word_pairs, 'separate word pair')}.",
            f"At most {matching.vocabulary:,} words of a model count, "
            f"and letter case {'matters' if matching.case_sensitive else 'is ignored'}.",
            *(
                f"“{name}”: {origin}."
                for name, origin in check.checked.order_by("pk").values_list("name", "origin")
            ),
            reasons(model.accuracy for model in found.models),
        ),
    )
    if found.shared:
        yield from _comparison(found)
    yield from map(_sections, found.models)


def _comparison(found: ModelComparison) -> Iterator[Block]:
    yield Figure(
        "Accuracy by section, with 95% intervals where word pairs suffice. The dashed line is the minimum",
        sections_chart(found),
    )
    if found.gaps:
        yield Table(
            "Differences in accuracy, paired on the same questions",
            ["Models", "Difference", "p", "Finding"],
            [
                [
                    f"{gap.first} − {gap.second}",
                    bracketed(gap.difference),
                    p_value(gap.p_holm),
                    FINDING_TITLES[gap.finding],
                ]
                for gap in found.gaps
            ],
            note=f"Two are equal if the whole interval lies within ±{figure(found.standard.margin)}. "
            "P-values, but not intervals, are Holm-adjusted.",
        )


def _sections(model: ComparedModel) -> Table:
    return Table(
        f"“{model.name}” on all the questions that it can answer",
        ["Section", "Correct", "Wrong", "Skipped", "Accuracy", "Coverage"],
        [
            [
                section,
                *(f"{round(count, 1):,}" for count in (tally.correct, tally.wrong, tally.skipped)),
                bracketed(tally.accuracy),
                bracketed(tally.coverage),
            ]
            for section, tally in [*model.alone.sections.items(), ("All sections", model.alone)]
        ],
        note="Counts are means over the seeds." * (len(model.alone.seed_accuracies) > 1),
    )
