"""From figure to fix: the units behind a figure, the team's meeting and the coders' feedback."""

from django.http import HttpRequest
from ninja import Query, Router
from ninja.pagination import paginate

from annotation.access import Can, enter
from annotation.api.rounds import ROUND
from annotation.reliability.discussions import DiscussionIn, record_discussion
from annotation.reliability.feedback import Feedback, feedback_for, release_feedback, released_round
from annotation.reliability.stored import visible_round
from annotation.reliability.units import Cases, Discussed, UnitQuery, find_cases

router = Router(tags=["Reliability"])


@router.get(ROUND + "reliability/units/", response=Cases)
def list_reliability_units(
    request: HttpRequest, project_id: int, round_id: int, query: Query[UnitQuery]
) -> Cases:
    """The units behind a figure, with codings and comments. By default, the worst disagreements."""
    return find_cases(visible_round(enter(request, project_id, Can.SEE_ANSWERS), round_id), query)


@router.get(ROUND + "discussions/", response=list[Discussed])
@paginate
def list_discussions(request: HttpRequest, project_id: int, round_id: int) -> list[Discussed]:
    round_ = visible_round(enter(request, project_id, Can.SEE_ANSWERS), round_id)
    return [Discussed.of(one) for one in round_.discussions.select_related("unit").order_by("pk")]


@router.put(ROUND + "discussions/", response=Discussed)
def put_discussion(request: HttpRequest, project_id: int, round_id: int, outcome: DiscussionIn) -> Discussed:
    """Record what the team agreed. It is no coding, and later codings of the unit are not independent."""
    member = enter(request, project_id, Can.SEE_ANSWERS)
    return Discussed.of(
        record_discussion(member=member, round_=visible_round(member, round_id), outcome=outcome)
    )


@router.put(ROUND + "feedback/released/", response={204: None})
def put_feedback_released(request: HttpRequest, project_id: int, round_id: int) -> None:
    """Let each coder of a closed round see their own feedback. This cannot be taken back."""
    member = enter(request, project_id, Can.RESEARCH)
    release_feedback(member=member, round_=visible_round(member, round_id))


@router.get(ROUND + "feedback/", response=Feedback)
def get_own_feedback(request: HttpRequest, project_id: int, round_id: int) -> Feedback:
    """The caller's own feedback as a coder of the round."""
    member = enter(request, project_id, Can.CODE)
    return feedback_for(member, released_round(member, round_id))
