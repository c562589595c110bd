from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from ninja import Query, Router

from annotation.access import Can, enter
from annotation.api.downloads import GIVES_TABLE, ChartFormat, chart_response, table_response
from annotation.log import record
from assay.scoring.findings import BesideCoders, CorpusShares, Criterion, GroupScores
from assay.tables import ExportFormat
from evaluation.api.scores import SCORE
from evaluation.scores.finding import view_of
from evaluation.scores.questions import (
    CodersQuestion,
    CriterionQuestion,
    GroupsQuestion,
    Question,
    SharesQuestion,
)
from evaluation.scores.units import ScoredUnits, UnitsQuestion
from evaluation.scores.view import ScoreView

router = Router(tags=["Scores"])


def _view(request: HttpRequest, project_id: int, score_id: int, question: Question) -> ScoreView:
    # A small enough group gives its gold labels away, so modellers get none of these.
    return view_of(enter(request, project_id, Can.SEE_ANSWERS), score_id, question.part)


@router.get(SCORE + "units/", response=ScoredUnits)
def list_scored_units(
    request: HttpRequest, project_id: int, score_id: int, question: Query[UnitsQuestion]
) -> ScoredUnits:
    """The texts behind the errors, behind one cell, or on which two runs differ."""
    from evaluation.scores.browsing import scored_units

    return scored_units(_view(request, project_id, score_id, question), question)


@router.get(SCORE + "groups/", response=GroupScores)
def get_group_scores(
    request: HttpRequest, project_id: int, score_id: int, question: Query[GroupsQuestion]
) -> GroupScores:
    """Scores by a metadata column, with a test for unequal error."""
    from evaluation.scores.analyses import groups

    return groups(_view(request, project_id, score_id, question), question)


@router.get(SCORE + "coders/", response=BesideCoders)
def get_model_beside_coders(
    request: HttpRequest, project_id: int, score_id: int, question: Query[CodersQuestion]
) -> BesideCoders:
    """The model and each coder against the other coders, with the alternative annotator test."""
    from evaluation.scores.analyses import coders

    return coders(_view(request, project_id, score_id, question), question)


@router.get(SCORE + "shares/", response=CorpusShares)
def get_corpus_shares(
    request: HttpRequest, project_id: int, score_id: int, question: Query[SharesQuestion]
) -> CorpusShares:
    """Each category's share of the corpus, raw and corrected for the model's errors by PPI++."""
    from evaluation.scores.analyses import shares

    return shares(_view(request, project_id, score_id, question), question)


@router.get(SCORE + "criterion/", response=Criterion)
def get_criterion_validity(
    request: HttpRequest, project_id: int, score_id: int, question: Query[CriterionQuestion]
) -> Criterion:
    """The run against an outside measure in the metadata."""
    from evaluation.scores.analyses import criterion

    return criterion(_view(request, project_id, score_id, question), question)


@router.get(SCORE + "criterion/chart/")
def get_criterion_chart(
    request: HttpRequest,
    project_id: int,
    score_id: int,
    question: Query[CriterionQuestion],
    format: ChartFormat = "svg",
) -> HttpResponse:
    from assay.charts.scores import scatter_chart

    points = get_criterion_validity(request, project_id, score_id, question).plot
    return chart_response(scatter_chart(points, question.measure, "Model"), question.measure, format)


@router.get(SCORE + "inference-table/", openapi_extra=GIVES_TABLE)
def export_inference_table(
    request: HttpRequest,
    project_id: int,
    score_id: int,
    question: Query[Question],
    format: ExportFormat = "csv",
) -> StreamingHttpResponse:
    """Every unit with its prediction, gold label and chance of having one, for DSL and PPI packages."""
    from assay.scoring.tables import inference_table
    from evaluation.scores.analyses import matched

    member = enter(request, project_id, Can.SEE_ANSWERS)
    view = view_of(member, score_id, question.part)
    name = view.name_of(question.variable)
    run = matched(view, name, with_corpus=True)
    table = inference_table(run, name, probability_sample=view.score.gold_set.is_random)
    record(
        member, "exported", f"Exported gold labels and predictions of “{name}” for “{view.score.run.name}”."
    )
    return table_response(table, f"{view.score.run.name} {name} inference", format)
