"""The project's analogy checks of word embeddings."""

from collections.abc import Iterator

from assay.analogies.results import FINDING_TITLES, REACH_TITLES
from assay.charts.analogies import sections_chart
from assay.documents.blocks import Block, Figure, Heading, Paragraph, Table
from assay.formatting import counted, p_value, percent
from evaluation.models import AnalogyCheck
from evaluation.reports.subject import Subject
from evaluation.reports.wording import bracketed, reasons, sentences

_MOST_SHOWN = 5


def analogy_checks(subject: Subject) -> Iterator[Block]:
    checks = subject.gold_set.project.analogy_checks.select_related("analogy_set").order_by("-pk")
    if not (made := checks.count()):
        return
    yield Heading("Word embeddings")
    yield Paragraph(
        sentences(
            "For each analogy “a is to b as c is to d”, a model answered with the word whose vector is nearest "
            "to b − a + c by cosine, other than a, b and c. Questions with a word that it lacks were skipped.",
            "Intervals come from leaving out one word pair at a time, and include the variation between seeds.",
            f"The project has {counted(made, 'analogy check')}.",
            f"These are the newest {_MOST_SHOWN}." * (made > _MOST_SHOWN),
        )
    )
    for check in list(checks[:_MOST_SHOWN])[::-1]:
        yield from _check(check)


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
            f"They hold {counted(found.word_pairs, 'word pair')}. At most {matching.vocabulary:,} words of a "
            f"model count, and letter case {'matters' if matching.case_sensitive else 'is ignored'}.",
            *(
                f"“{name}”: {origin}."
                for name, origin in check.checked.order_by("pk").values_list("name", "origin")
            ),
            reasons(model.accuracy for model in found.models),
        ),
    )
    if not found.shared:
        return
    yield Figure(
        "Accuracy by section, with 95% intervals. The dashed line is the minimum", sections_chart(found)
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
            note="P-values, but not intervals, are Holm-adjusted.",
        )
