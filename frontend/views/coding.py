from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotation.access import Can
from annotation.codings.exposure import CORRECTION_WINDOW
from annotation.codings.form import codebook_form
from annotation.codings.pool import HOLD
from annotation.codings.queue import own_part
from annotation.codings.shown import MAX_PREFETCH
from annotation.models import Member
from frontend.pages import project_page, show


def coding_screen(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    part = own_part(member, round_id)
    round_ = part.round
    settings = {
        "url": reverse("api:start_work", args=[member.project_id, round_id]),
        "member": member.pk,
        "training": round_.is_training and not part.is_reference,
        "explains": round_.is_training and part.is_reference,
        "prefetch": MAX_PREFETCH,
        "remembered": CORRECTION_WINDOW,
        "form": codebook_form(round_.codebook_version.codebook).model_dump(),
    }
    hold_minutes = int(HOLD.total_seconds() / 60)
    return show(
        request,
        member,
        "coding/screen.html",
        round=round_,
        part=part,
        settings=settings,
        hold_minutes=hold_minutes,
    )


urlpatterns = [project_page("rounds/<int:round_id>/code/", coding_screen, Can.CODE, "code")]
