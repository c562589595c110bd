"""Finding scores."""

from django.db.models import Max, QuerySet
from django.shortcuts import get_object_or_404

from annotation.models import Member, Project
from assay.scoring.options import Reading
from evaluation.models import GoldSet, Run, Score
from evaluation.scores.view import ScoreView


def scores_of(project: Project) -> QuerySet[Score]:
    scores = Score.objects.filter(run__project=project).select_related("run", "gold_set__codebook_version")
    return scores.defer("run__prompt", "run__training_units").order_by("pk")


def view_of(member: Member, score_id: int, part: str | None) -> ScoreView:
    return ScoreView(get_object_or_404(scores_of(member.project), pk=score_id), part)


def latest_scores(gold_set: GoldSet) -> QuerySet[Score]:
    """The newest score of each run on this version of the gold set."""
    newest = gold_set.scores.values("run").annotate(newest=Max("pk")).values("newest")
    return scores_of(gold_set.project).filter(pk__in=newest)


def last_readings(run: Run) -> dict[str, Reading]:
    last = run.scores.defer("figure_data").order_by("pk").last()
    return last.readings if last else {}


def runs_tried(gold_set: GoldSet) -> int:
    """On any of its versions. The more there are, the more the best one's score owes to luck."""
    return Score.objects.filter(gold_set__in=gold_set.versions).values("run").distinct().count()
