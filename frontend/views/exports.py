from pathlib import Path

from django.http import HttpRequest, HttpResponse

from annotation.access import Can, blind_rounds
from annotation.models import Member
from frontend.pages import project_page, show

# Each template in this folder is a card of downloads. They are shown in the order of their names.
_CARDS = Path(__file__).parent.parent / "templates" / "exports" / "cards"


def exports(request: HttpRequest, member: Member) -> HttpResponse:
    cards = [f"exports/cards/{card.name}" for card in sorted(_CARDS.glob("*.html"))]
    return show(request, member, "exports/page.html", cards=cards, blind_in=blind_rounds(member).first())


urlpatterns = [project_page("exports/", exports, Can.RESEARCH, "exports")]
