"""The sections on the coders: their work, their training and their reliability."""

from collections.abc import Iterator

from annotation.reliability.stored import current_reliability
from assay.documents.blocks import Block, Heading, Paragraph, Table
from assay.formatting import figure, percent
from assay.reliability.results import Coefficient, Comparisons, SecondOpinion
from evaluation.reports.methods import coding, training
from evaluation.reports.subject import Subject
from evaluation.reports.wording import bracketed, grouped, quoted, reasons, sentences

# A crowd is described by the methods paragraph and the bundle.
MOST_CODERS = 40


def coders(subject: Subject) -> Iterator[Block]:
    yield Heading("Coders and reliability")
    if subject.gold_set.is_imported:
        yield Paragraph(coding(subject))
        return
    yield Paragraph(sentences(coding(subject), training(subject), "Coders appear under pseudonyms."))
    if len(subject.coders) > MOST_CODERS:
        return
    units = subject.votes.groupby(level="coder").size()
    numbers = {round_.pk: number for round_, number in subject.round_numbers.items()}
    records: dict[str, list[str]] = {coder: [] for coder in subject.coders}
    for result in subject.training:
        records[result.coder].append(
            sentences(
                f"Round {numbers[result.round_id]}: {result.units_coded:,} of {result.units:,} units.",
                f"{percent(result.share)} of answers matched the researcher's." if result.answers else None,
                None if result.passed is None else "Passed." if result.passed else "Did not pass.",
                "Admitted without a pass." if result.waived_for else None,
            )
        )
    rows = [
        (coder, f"{units[coder]:,}", "\n".join(record) or "not recorded") for coder, record in records.items()
    ]
    yield Table("The coders", ["Coder", "Gold units coded", "Training"], rows)


def reliability(subject: Subject) -> Iterator[Block]:
    gold_set = subject.gold_set
    if gold_set.is_imported:
        return
    evidence = gold_set.evidence
    rows = []
    for name, found in evidence.items():
        variable = gold_set.variable(name)
        level = "sets (MASI)" if variable.type == "multilabel" else variable.level
        row = [name, level, f"{found.alpha.units:,}", bracketed(found.alpha), _recheck(found.second_opinion)]
        rows.append([*row, figure(subject.open_alpha[name].value)] if gold_set.is_sealed else row)
    opinions = {name: found.second_opinion for name, found in evidence.items() if found.second_opinion}
    unchecked = {name: opinion.reason for name, opinion in opinions.items() if opinion.reason}
    yield Table(
        "Inter-coder reliability of the gold set",
        [
            "Variable",
            "Level",
            "Units",
            "Krippendorff's alpha",
            "Recheck, unweighted" if gold_set.sampling == "weighted" else "Recheck",
            *["Development part"] * gold_set.is_sealed,
        ],
        rows,
        note=sentences(
            "On the units with at least two answers, without training units, retests and tie-breaks.",
            *{f"The recheck is by the Python package {each.package}." for each in opinions.values()},
            "It knows no weights, so it checks the unweighted alpha." * (gold_set.sampling == "weighted"),
            *(f"Not made for {quoted(names)}: {reason}" for reason, names in grouped(unchecked).items()),
            reasons(found.alpha for found in evidence.values()),
        ),
    )
    yield from _over_rounds(subject)


def _recheck(opinion: SecondOpinion | None) -> str:
    if opinion is None or opinion.value is None:
        return "not made"
    return f"{figure(opinion.value)}, {'agrees' if opinion.agrees else 'DISAGREES'}"


def _over_rounds(subject: Subject) -> Iterator[Block]:
    """Every closed round, so that the ones that went badly are on record too."""
    closed = {round_: number for round_, number in subject.round_numbers.items() if not round_.is_open}
    rows = []
    for round_, number in closed.items():
        found = current_reliability(round_)
        about = f"{number}{'*' * (round_ in subject.rounds)}, {round_.purpose}"
        for name in (each.name for each in subject.gold_set.variables if each.name in found.variables):
            alphas = [found.variables[name].alpha, _pooled(found.intra, name), _pooled(found.reference, name)]
            cells = [
                f"{bracketed(each)}\nn\u00a0=\u00a0{each.units:,}" if each and each.units else ""
                for each in alphas
            ]
            if any(cells):
                rows.append([name, about, str(round_.codebook_version.number), *cells])
    header = [
        "Variable",
        "Round",
        "Codebook",
        "Between coders",
        "Within coders (retest)",
        "With the researcher",
    ]
    used = [at for at in range(len(header)) if any(row[at] for row in rows)]
    if rows and (len(closed) > 1 or used[-1] > header.index("Between coders")):
        names = list(subject.gold_set.summary)
        rows.sort(key=lambda row: names.index(row[0]))
        yield Table(
            "Krippendorff's alpha in each closed round of the project",
            [header[at] for at in used],
            [[row[at] for at in used] for row in rows],
            note="* The round gave votes to this gold set.",
        )
    if header.index("Within coders (retest)") not in used:
        yield Paragraph("Intra-coder reliability is not recorded: no closed round has a retest.", "note")


def _pooled(comparisons: Comparisons | None, name: str) -> Coefficient | None:
    found = comparisons.variables.get(name) if comparisons else None
    return found.pooled.alpha if found else None
