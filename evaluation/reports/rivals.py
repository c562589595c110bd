"""All runs on one variable, and the chosen one's paired tests against the others."""

from collections.abc import Iterator

from assay.codebook import Variable
from assay.documents.blocks import Block, Figure, Heading, Table
from assay.figures import Estimate
from assay.formatting import counted, p_value
from assay.scoring.compare import MAX_RUNS
from evaluation.reports.subject import Subject
from evaluation.reports.wording import PARTS, bracketed, reasons, sentences
from evaluation.scores import analyses
from evaluation.scores.charts import leaderboard_chart
from evaluation.scores.leaderboard import leaderboard

_MOST_DRAWN = 30


def all_runs(subject: Subject, variable: Variable) -> Iterator[Block]:
    name = variable.name
    board = leaderboard(subject.gold_set, name, subject.part)
    leads = [entry.headline for entry in board.entries if entry.headline]
    chosen = subject.view.score.run.name if subject.view else ""
    if all(entry.name == chosen for entry in board.entries):
        return
    views = {view.score.run_id: view for view in subject.views}
    second = "mae" if variable.is_numeric else "accuracy"
    yield Heading("All runs", 2)
    yield Table(
        f"The runs on “{name}”, against {PARTS[board.part]}",
        [
            *("Run", leads[0].title if leads else "Score"),
            *("Mean absolute error" if variable.is_numeric else "Accuracy", "Units", "Unanswered", "Verdict"),
        ],
        [
            [
                entry.name,
                bracketed(entry.headline.estimate) if entry.headline else "no score",
                bracketed(views[entry.run].variable(name).figure(second)),
                f"{entry.units:,}",
                f"{entry.unanswered:,}" + f" in {entry.repetitions} repetitions" * (entry.repetitions > 1),
                entry.verdict.outcome if entry.verdict else "none",
            ]
            for entry in board.entries
        ],
        note=sentences(
            f"In all, {counted(board.runs_tried, 'run')} were tried on this gold set.",
            "Runs whose unanswered units may flatter them come last." * any(x.is_selective for x in leads),
            reasons(lead.estimate for lead in leads),
        ),
    )
    if len(leads) > 1:
        drawn = board.model_copy(update={"entries": board.entries[:_MOST_DRAWN]})
        which = "each run" if len(board.entries) <= _MOST_DRAWN else f"the best {_MOST_DRAWN} runs"
        yield Figure(
            f"{leads[0].title} on “{name}” for {which}. A dashed line is the threshold.",
            leaderboard_chart(drawn),
        )
        yield from _paired(subject, name, chosen, leads[0].title)


def _paired(subject: Subject, name: str, chosen: str, title: str) -> Iterator[Block]:
    pairs = analyses.comparison(subject.gold_set, name, subject.part).pairs
    own = [pair for pair in pairs if chosen in (pair.first, pair.second)]
    if not own:
        return
    rows = [
        [
            pair.second if pair.first == chosen else pair.first,
            f"{pair.units:,}",
            bracketed(pair.difference if pair.first == chosen else _negated(pair.difference)),
            p_value(pair.p_holm),
            "yes" if pair.distinguishable else "no",
            p_value(pair.mcnemar.p_holm) if pair.mcnemar else "",
        ]
        for pair in own
    ]
    yield Table(
        f"“{chosen}” minus each other run on “{name}”, paired on the same units",
        ["Other run", "Units", f"Difference in {title}", "p", "Told apart", "McNemar p"],
        rows,
        note=sentences(
            f"P-values, but not intervals, are Holm-adjusted over {counted(len(pairs), 'pair')} of runs.",
            "McNemar's exact test compares accuracy." * any(pair.mcnemar for pair in own),
            f"Only the best {MAX_RUNS} runs are compared." * (len(subject.views) > MAX_RUNS),
            reasons(pair.difference for pair in own),
        ),
    ).without_empty_columns()


def _negated(estimate: Estimate) -> Estimate:
    value, low, high = (
        None if each is None else -each for each in (estimate.value, estimate.high, estimate.low)
    )
    return Estimate(value=value, low=low, high=high, reason=estimate.reason)
