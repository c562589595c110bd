"""The model beside the coders, and in each group of the corpus."""

from collections.abc import Iterator

from assay.codebook import Variable
from assay.documents.blocks import Block, Table
from assay.figures import Estimate
from assay.formatting import counted, figure, p_value
from assay.scoring.coders import MIN_UNITS
from assay.scoring.findings import UnequalError
from assay.scoring.metrics import leading
from assay.scoring.results import Metrics
from evaluation.reports.coding import MOST_CODERS
from evaluation.reports.subject import Subject
from evaluation.reports.wording import bracketed, reasons, sentences
from evaluation.scores import analyses
from evaluation.scores.questions import CodersQuestion, GroupsQuestion


def beside_coders(subject: Subject, variable: Variable) -> Iterator[Block]:
    lead = subject.scores[variable.name].headline
    assert subject.view
    assert lead
    if not 1 < len(subject.coders) <= MOST_CODERS:
        return
    found = analyses.coders(subject.view, CodersQuestion(variable=variable.name))
    compared = {subject.pseudonyms[name]: each for name, each in found.coders.items() if each.coder}
    if not compared:
        return

    def led(metrics: Metrics | None) -> Estimate | None:
        return metrics.figure(*leading(variable)) if metrics else None

    is_tested = found.passes is not None
    rows = [
        [
            *(coder, f"{each.units:,}", bracketed(led(each.coder)), bracketed(led(each.model))),
            figure((each.coder_advantage or 0) - (each.model_advantage or 0)),
            p_value(each.p) * is_tested,
            ("yes" if each.beaten else "no") * is_tested,
        ]
        for coder, each in sorted(compared.items())
    ]
    recalls = ", ".join(f"“{variable.titles[code]}” {bracketed(each)}" for code, each in found.recall.items())
    yield Table(
        f"{lead.title} of each coder and of the model on “{variable.name}”, against the other coders",
        ["Coder", "Units", "That coder", "The model", "Coder's lead", "p", "Stands in"],
        rows,
        note=sentences(
            f"For coders who share {MIN_UNITS} units with others, on the units where they gave an answer.",
            "The lead is the share of units where the coder fits the others better, less that where the "
            "model does.",
            f"Alternative annotator test (Calderon et al., 2025) that it is below {found.epsilon:g}, with "
            "the Benjamini-Yekutieli correction applied to these p-values:",
            found.conclusion,
            f"Its recall against all coders' majority: {recalls}." * bool(recalls),
            reasons(led(side) for each in compared.values() for side in (each.coder, each.model)),
        ),
    ).without_empty_columns()


def by_group(subject: Subject, variable: Variable) -> Iterator[Block]:
    lead = subject.scores[variable.name].headline
    assert subject.view
    assert lead
    if subject.group_by is None:
        return
    found = analyses.groups(subject.view, GroupsQuestion(variable=variable.name, column=subject.group_by))
    yield Table(
        f"“{variable.name}” by {subject.group_by}",
        ["Group", "Units", lead.title, "Mean absolute error" if variable.is_numeric else "Accuracy"],
        [
            [
                *(name, f"{each.headline.units:,}", bracketed(each.headline.estimate)),
                bracketed(each.mae if variable.is_numeric else each.accuracy),
            ]
            for name, each in found.groups.items()
        ],
        note=sentences(
            found.conclusion,
            _tested("Test of unequal error", found.test),
            _tested("Test of its direction", found.bias_test),
            "Each is judged at .025." * bool(found.bias_test),
            f"Left out: {counted(found.without_group, 'unit')} with no group." * bool(found.without_group),
            reasons(each.headline.estimate for each in found.groups.values()),
        ),
    )


def _tested(title: str, test: UnequalError | None) -> str | None:
    if test is None or test.p is None:
        return None
    return f"{title}: chi-square({test.degrees_of_freedom}) = {test.chi_square:.2f}, p {p_value(test.p)}."
