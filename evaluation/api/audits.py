from django.http import HttpRequest
from ninja import Query, Router

from annotation.access import Can, enter
from annotation.api.rounds import RoundOut
from annotation.models import Round
from assay.figures import Figures
from evaluation.api.gold_sets import GOLD_SET
from evaluation.api.scores import SCORE
from evaluation.audits.finding import audits_of
from evaluation.audits.opening import NewAudit, open_audit, suggested_size
from evaluation.audits.results import Audit, Corrected
from evaluation.gold.finding import gold_set_of
from evaluation.scores.finding import view_of
from evaluation.scores.questions import Question

router = Router(tags=["Scores"])


class Audits(Figures):
    audits: list[Audit]
    suggested_units: int


@router.get(SCORE + "corrected/", response=Corrected)
def get_corrected_score(
    request: HttpRequest, project_id: int, score_id: int, question: Query[Question]
) -> Corrected:
    """Precision, recall and F1 as they would be against error-free gold, from the votes and from audits."""
    from evaluation.scores.corrected import corrected

    return corrected(
        view_of(enter(request, project_id, Can.MODEL), score_id, question.part), question.variable
    )


@router.get(GOLD_SET + "audits/", response=Audits)
def list_audits(
    request: HttpRequest, project_id: int, gold_set_id: int, variable: str | None = None
) -> Audits:
    """The audits so far, and the size suggested for another."""
    gold_set = gold_set_of(enter(request, project_id, Can.RESEARCH), gold_set_id)
    return Audits(audits=audits_of(gold_set), suggested_units=suggested_size(gold_set, variable))


@router.post(GOLD_SET + "audits/", response={201: RoundOut})
def open_audit_round(request: HttpRequest, project_id: int, gold_set_id: int, options: NewAudit) -> Round:
    """Opens a blind round on a random part of the gold set. Its codings never become votes."""
    member = enter(request, project_id, Can.RESEARCH)
    return open_audit(member=member, gold_set=gold_set_of(member, gold_set_id), options=options)
