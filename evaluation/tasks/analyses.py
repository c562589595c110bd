from contextlib import suppress
from typing import Any

from assay.errors import InputError
from assay_jobs.registry import task
from evaluation.models import Score
from evaluation.scores import questions
from evaluation.scores.stored import Kind
from evaluation.scores.view import ScoreView


@task(lane="quick", housekeeping=True)
def analyse_score(*, kind: Kind, score_id: int, asked: dict[str, Any]) -> None:
    """Store the analysis that a page waits for, or why there is none."""
    from evaluation.scores import analyses
    from evaluation.scores.corrected import corrected

    view = ScoreView(Score.objects.get(pk=score_id), asked["part"])
    with suppress(InputError):
        match kind:
            case "comparison":
                analyses.comparison(view.score.gold_set, asked["variable"], view.part)
            case "corrected":
                corrected(view, asked["variable"])
            case "groups":
                analyses.groups(view, questions.GroupsQuestion(**asked))
            case "coders":
                analyses.coders(view, questions.CodersQuestion(**asked))
            case "shares":
                analyses.shares(view, questions.SharesQuestion(**asked))
            case "criterion":
                analyses.criterion(view, questions.CriterionQuestion(**asked))
