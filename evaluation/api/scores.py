from typing import Literal

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from ninja import Field, Router

from annotation.access import Can, enter
from annotation.api.downloads import GIVES_TABLE, ChartFormat, chart_response, table_response
from annotation.log import record
from assay.gold.fitness import Fitness
from assay.scoring.findings import Comparison
from assay.scoring.options import Reading
from assay.scoring.results import RunScore, Verdict
from assay.simulation.plans import Gap
from assay.tables import ExportFormat
from evaluation.gold.finding import current_gold_sets, frozen_gold_set
from evaluation.gold.options import Part
from evaluation.models import GoldSet
from evaluation.planning.gaps import score_gaps
from evaluation.scores.finding import latest_scores, runs_tried, view_of
from evaluation.scores.leaderboard import Leaderboard, leaderboard
from evaluation.scores.view import ScoreView, open_parts

router = Router(tags=["Scores"])
SCORE = "/projects/{int:project_id}/scores/{int:score_id}/"
BOARD = "/projects/{int:project_id}/gold-sets/{int:gold_set_id}/leaderboard/"


class ScoreOut(RunScore):
    id: int
    run: int
    gold_set: int
    part: Part
    readings: dict[str, Reading]
    verdicts: dict[str, Verdict] = Field(description="For the variables whose gold set has a threshold.")
    fitness: dict[str, Fitness] = Field(description="Of the gold set, by variable.")
    gaps: dict[str, Gap] = Field(description="The expected gap to the true F1, by variable that has an F1.")
    runs_tried: int = Field(description="On this gold set.")


def _frozen(request: HttpRequest, project_id: int, gold_set_id: int) -> GoldSet:
    return frozen_gold_set(enter(request, project_id, Can.MODEL).project, gold_set_id)


@router.get(SCORE, response=ScoreOut)
def get_score(request: HttpRequest, project_id: int, score_id: int, part: Part | None = None) -> ScoreOut:
    """Of a split gold set, the default part is development while the test part is sealed, and then test."""
    view = view_of(enter(request, project_id, Can.MODEL), score_id, part)
    score = view.score
    return ScoreOut(
        **dict(view.figures),
        id=score.pk,
        run=score.run_id,
        gold_set=score.gold_set_id,
        part=view.part,
        readings=score.readings,
        verdicts=view.verdicts,
        fitness=score.gold_set.fitness,
        gaps=score_gaps(view),
        runs_tried=runs_tried(score.gold_set),
    )


@router.get(SCORE + "chart/")
def get_score_chart(
    request: HttpRequest,
    project_id: int,
    score_id: int,
    kind: Literal["plot", "precision-recall", "calibration"],
    variable: str | None = None,
    category: str | None = None,
    part: Part | None = None,
    format: ChartFormat = "svg",
) -> HttpResponse:
    from evaluation.scores.charts import score_chart

    view = view_of(enter(request, project_id, Can.MODEL), score_id, part)
    name = view.name_of(variable)
    return chart_response(
        score_chart(view, name, kind, category), f"{view.score.run.name} {name} {kind}", format
    )


@router.get("/projects/{int:project_id}/exports/scores/", openapi_extra=GIVES_TABLE)
def export_scores(
    request: HttpRequest, project_id: int, format: ExportFormat = "csv"
) -> StreamingHttpResponse:
    """A row for each figure, of each run's newest score on each gold set. Sealed parts are left out."""
    from evaluation.scores.tables import scores_table

    member = enter(request, project_id, Can.MODEL)
    views = [
        ScoreView(score, part)
        for gold_set in current_gold_sets(member.project)
        for score in latest_scores(gold_set)
        for part in open_parts(gold_set)
    ]
    record(member, "exported", "Exported the scores.")
    return table_response(scores_table(views), f"{member.project.name} scores", format)


@router.get(BOARD, response=Leaderboard)
def get_leaderboard(
    request: HttpRequest,
    project_id: int,
    gold_set_id: int,
    variable: str | None = None,
    part: Part | None = None,
) -> Leaderboard:
    return leaderboard(_frozen(request, project_id, gold_set_id), variable, part)


@router.get(BOARD + "comparison/", response=Comparison)
def get_comparison(
    request: HttpRequest, project_id: int, gold_set_id: int, variable: str, part: Part | None = None
) -> Comparison:
    """Paired tests between the runs, with Holm's adjustment."""
    from evaluation.scores.analyses import comparison

    return comparison(_frozen(request, project_id, gold_set_id), variable, part)


@router.get(BOARD + "chart/")
def get_leaderboard_chart(
    request: HttpRequest,
    project_id: int,
    gold_set_id: int,
    variable: str | None = None,
    part: Part | None = None,
    format: ChartFormat = "svg",
) -> HttpResponse:
    from evaluation.scores.charts import leaderboard_chart

    board = leaderboard(_frozen(request, project_id, gold_set_id), variable, part)
    return chart_response(leaderboard_chart(board), f"leaderboard {board.variable}", format)
