from uuid import UUID

from django.http import HttpRequest
from ninja import Query, Router

from annotation.access import Can, enter
from annotation.api.rounds import ROUND
from annotation.codings import queue, saving
from annotation.codings.form import CodebookForm, codebook_form
from annotation.codings.queue import Work, own_part
from annotation.codings.saving import NewCoding
from annotation.codings.shown import MAX_PREFETCH, PastUnit, Saved
from annotation.rounds.progress import OwnRound, own_rounds
from annotation.rounds.staffing import finish_part

router = Router(tags=["Coding"])


@router.get("/projects/{int:project_id}/work/", response=list[OwnRound])
def list_own_rounds(request: HttpRequest, project_id: int) -> list[OwnRound]:
    """The rounds that you code in."""
    return own_rounds(enter(request, project_id, Can.CODE))


@router.get(ROUND + "work/form/", response=CodebookForm)
def get_question_form(request: HttpRequest, project_id: int, round_id: int) -> CodebookForm:
    """The round's questions, with their instructions as HTML."""
    part = own_part(enter(request, project_id, Can.CODE), round_id)
    return codebook_form(part.round.codebook_version.codebook)


@router.post(ROUND + "work/", response=Work)
def start_work(
    request: HttpRequest,
    project_id: int,
    round_id: int,
    prefetch: int = Query(1, ge=1, le=MAX_PREFETCH),  # type: ignore[type-arg]
) -> Work:
    """Your next units, or why there are none. In a first-come round this holds them for you."""
    return queue.start_work(member=enter(request, project_id, Can.CODE), round_id=round_id, count=prefetch)


@router.post(ROUND + "work/codings/", response=Saved)
def save_coding(request: HttpRequest, project_id: int, round_id: int, coding: NewCoding) -> Saved:
    """Save your answers to a unit and get the next. Saving the same assignment again corrects it."""
    return saving.save_coding(member=enter(request, project_id, Can.CODE), round_id=round_id, given=coding)


@router.get(ROUND + "work/codings/", response=list[PastUnit])
def list_own_codings(
    request: HttpRequest, project_id: int, round_id: int, before: UUID | None = None, flagged: bool = False
) -> list[PastUnit]:
    """Up to 20 of your codings, the latest first. Give the last one's assignment as `before` for more."""
    part = own_part(enter(request, project_id, Can.CODE), round_id)
    return queue.past_units(part, before=before, flagged=flagged)


@router.post(ROUND + "work/hand-in/", response={204: None})
def hand_in(request: HttpRequest, project_id: int, round_id: int) -> None:
    """Make your answers final. Units that you have not coded go to the other coders."""
    member = enter(request, project_id, Can.CODE)
    finish_part(member=member, part=own_part(member, round_id))
