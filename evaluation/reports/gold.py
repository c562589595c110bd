"""The section on the gold set: where it comes from, what it holds, and whether it can judge a model."""

from collections.abc import Iterator

from annotation.models import Sample
from assay.documents.blocks import Block, Heading, Table
from assay.formatting import counted, figure
from evaluation.reports.history import split
from evaluation.reports.subject import Subject
from evaluation.reports.wording import NOT_RECORDED, sentences

_MOST_STRATA = 40


def gold_set(subject: Subject) -> Iterator[Block]:
    yield Heading("The gold set")
    yield _facts(subject)
    yield from _strata(subject)
    yield _labels(subject)
    yield from _fitness(subject)


def _facts(subject: Subject) -> Table:
    gold = subject.gold_set
    notes = " ".join(gold.notes)
    for round_, number in subject.round_numbers.items():
        notes = notes.replace(f"“{round_.name}”", f"Round {number}")
    facts = {
        "Name": gold.title,
        "Frozen": f"{gold.frozen_at:%Y-%m-%d}",
        "Content hash (SHA-256)": gold.content_hash,
        "Correction": gold.correction_note,
        "Samples": "\n".join(map(_sample, subject.samples)) if gold.sampling != "unknown" else NOT_RECORDED,
        "Split": f"{split(subject)} Seed {gold.split_seed}." if gold.test_share else "None.",
        "Notes": notes,
    }
    return Table("The gold set's record", None, [(name, fact) for name, fact in facts.items() if fact])


def _sample(sample: Sample) -> str:
    by = f" by {sample.options['by']}" if "by" in sample.options else ""
    seed = NOT_RECORDED if sample.seed is None else sample.seed
    is_drawn = sample.design in (Sample.Design.RANDOM, Sample.Design.STRATIFIED)
    return sentences(
        f"{sample.get_design_display()}{by}: {sample.size:,} of {counted(sample.frame_size, 'unit')}.",
        f"Seed {seed}." if is_drawn else None,
        "It enlarges an earlier sample." if sample.enlarges_id else None,
    )


def _strata(subject: Subject) -> Iterator[Block]:
    strata = subject.design.groupby("stratum")["probability"]
    if 1 < len(strata) <= _MOST_STRATA:
        rows = [(str(name), f"{len(chances):,}", figure(chances.mean(), 4)) for name, chances in strata]
        yield Table("Strata", ["Stratum", "Gold units", "Mean inclusion probability"], rows)


def _labels(subject: Subject) -> Table:
    summary = subject.gold_set.summary
    titles = {
        "labelled": "Labelled",
        "single_vote": "By one vote",
        "adjudicated": "Adjudicated",
        "not_applicable": "Not applicable",
        "undecided": "Undecided",
        "uncodable": "Uncodable",
        "not_coded": "Not coded",
    }
    shown = [
        field for field in titles if field == "labelled" or any(getattr(s, field) for s in summary.values())
    ]
    return Table(
        "Units by how their label was decided",
        ["Variable", "Rule", *(titles[field] for field in shown)],
        [
            [name, each.method or "imported", *(f"{getattr(each, field):,}" for field in shown)]
            for name, each in summary.items()
        ],
        note="Labelled units include those decided by one vote or by adjudication."
        if {"single_vote", "adjudicated"} & set(shown)
        else "",
    )


def _fitness(subject: Subject) -> Iterator[Block]:
    yield Heading("Fitness to judge a model", 2)
    for name, fitness in subject.gold_set.fitness.items():
        rows = [
            (check.name, check.status, sentences(check.finding, check.remedy and f"To mend: {check.remedy}"))
            for check in fitness.checks
        ]
        yield Table(f"Fitness for “{name}”: {fitness.verdict}", ["Check", "Status", "Finding"], rows)
