"""The report's first page: the answer, the methods paragraph, and what Song et al. ask to be stated."""

from collections.abc import Iterator

from assay.documents.blocks import Block, Heading, Paragraph, Table
from assay.formatting import counted
from evaluation.reports import methods as said
from evaluation.reports.appendices import has_instructions
from evaluation.reports.history import selection
from evaluation.reports.subject import Subject
from evaluation.reports.wording import NOT_RECORDED, PARTS, bracketed, sentences, span


def at_a_glance(subject: Subject) -> Iterator[Block]:
    gold_set, view = subject.gold_set, subject.view
    rows = []
    for name, fitness in gold_set.fitness.items():
        row = [name, NOT_RECORDED if gold_set.is_imported else bracketed(fitness.alpha), fitness.verdict]
        if view and (found := subject.scores.get(name)) and (lead := found.headline):
            verdict = view.verdicts.get(name)
            row += [lead.title, bracketed(lead.estimate), verdict.outcome if verdict else "no threshold"]
        elif view:
            row += ["", "no score", ""]
        rows.append(row)
    yield Heading("Summary")
    yield Table(
        f"The run “{view.score.run.name}” against {PARTS[subject.part]}" if view else "The gold set",
        ["Variable", "Coders' alpha", "Gold set", *(["Leading figure", "Score", "Verdict"] if view else [])],
        rows,
        note=selection(subject) if view else "No run has been scored against this gold set.",
    )
    if gold_set.versions.filter(version__gt=gold_set.version).exclude(frozen_at=None).exists():
        yield Paragraph("A later version corrects this gold set, so these figures are out of date.")


def methods(subject: Subject) -> Iterator[Block]:
    yield Heading("Methods")
    yield Paragraph(said.methods_paragraph(subject), "quote")


def checklist(subject: Subject) -> Iterator[Block]:
    gold_set = subject.gold_set
    instructions = f"Version {gold_set.codebook_version.number} of the codebook, in the appendix."
    facts = dict.fromkeys(
        ["Coding instructions", "Coder training", "Number of coders", "Inter-coder reliability"], NOT_RECORDED
    )
    if has_instructions(subject.codebook):
        facts["Coding instructions"] = instructions
    else:
        facts["Coding instructions"] += ": the codebook names its variables and categories, but has no rules"
    if not gold_set.is_imported:
        per_unit = span(subject.votes.groupby(level="unit").size())
        facts["Number of coders"] = f"{len(subject.coders):,} in all, and {per_unit} per unit."
        facts["Inter-coder reliability"] = said.reliability(subject)
        if subject.training:
            facts["Coder training"] = said.training(subject)
    labelled = span(each.labelled for each in gold_set.summary.values())
    facts["Sample size"] = f"{counted(gold_set.size, 'unit')}, with a label for {labelled} per variable."
    facts["Sampling design"] = NOT_RECORDED if gold_set.sampling == "unknown" else said.sampling(subject)
    scores = subject.scores.values()
    facts["Validation metrics"] = sentences(
        "Precision, recall and F1 for each category, their averages and accuracy."
        if any(found.categories for found in scores)
        else None,
        "For scales, correlations and mean errors." if any(found.pearson for found in scores) else None,
        "See the results." if scores else "None: no run has a score.",
    )
    facts["Runs tried"] = f"{subject.runs_tried:,} on this gold set, in any of its versions."
    caption = "What Song et al. (2020) ask a validation to report, and the number of runs tried"
    yield Table(caption, None, list(facts.items()))
