"""The charts of a score, for pages, downloads and the report."""

from typing import Literal

from assay.charts import scores
from assay.charts.render import Chart
from assay.errors import InputError
from evaluation.scores.leaderboard import Leaderboard
from evaluation.scores.view import ScoreView


def score_chart(
    view: ScoreView, name: str, kind: Literal["plot", "precision-recall", "calibration"], category: str | None
) -> Chart:
    found = view.variable(name)
    if kind == "plot":
        if not found.plot:
            raise InputError(f"“{name}” has no plot: it is no scale, or has no answers.")
        return scores.scatter_chart(found.plot, "Gold", "Model")
    if not (curves := found.curves.get(category or next(iter(found.curves), ""))):
        raise InputError("The run gives no probabilities for this category.")
    return (
        scores.calibration_chart(curves) if kind == "calibration" else scores.precision_recall_chart(curves)
    )


def leaderboard_chart(board: Leaderboard) -> Chart:
    scored = {entry.name: entry.headline for entry in board.entries if entry.headline}
    if not scored:
        raise InputError("No run has a score yet.")
    lead, verdict = next(iter(scored.values())), board.entries[0].verdict
    # The threshold may be for another figure than the one that is drawn.
    is_drawn = verdict and (verdict.metric, verdict.category) == (lead.metric, lead.category)
    estimates = {name: headline.estimate for name, headline in scored.items()}
    return scores.intervals_chart(estimates, lead.title, verdict.threshold if verdict and is_drawn else None)
