from django.utils import timezone

from annotation.models import Assignment, Coding
from annotation.reliability.stored import current_reliability, current_variable
from tests.permissions.table import API, CODERS, PAGE, RESEARCHERS, SECRET, Route


def prepare(study):
    units = study.add_units(4)
    coders = study.coders[:2]
    codings = [(unit, coder, {"relevant": str(at)}) for unit in units[:3] for at, coder in enumerate(coders)]
    open_round = study.add_round(codings, closed=False)
    turn = Assignment.objects.create(round=open_round, unit=units[0], coder=study.coders[2], position=0)
    Coding.objects.create(assignment=turn, answers={"relevant": "0"}, comment=SECRET)
    closed = study.add_round(
        [(units[3], coder, {"relevant": "0"}) for coder in coders], feedback_released_at=timezone.now()
    )
    current_reliability(open_round)
    current_variable(open_round, "relevant")
    return {"round": open_round.pk, "closed": closed.pk}


ROUND = API + "rounds/{round}/"
FIGURES = ROUND + "reliability/"
DID_NOT_CODE = RESEARCHERS

ROUTES = [
    Route("GET", PAGE + "reliability/", RESEARCHERS),
    Route("GET", PAGE + "reliability/{round}/", RESEARCHERS, shows_answers=True),
    Route("GET", PAGE + "reliability/{round}/embedded/", RESEARCHERS),
    Route("GET", PAGE + "reliability/{round}/units/", RESEARCHERS, shows_answers=True),
    Route("GET", PAGE + "reliability/{round}/review/", RESEARCHERS, shows_answers=True),
    Route("GET", PAGE + "feedback/{closed}/", CODERS, hidden_from=DID_NOT_CODE),
    Route("GET", API + "reliability/", RESEARCHERS),
    Route("GET", API + "reliability/table/", RESEARCHERS),
    Route("GET", API + "reliability/chart/", RESEARCHERS),
    *(
        Route("GET", FIGURES + path, RESEARCHERS, shows_answers=True)
        for path in (
            "",
            "tables/variables/",
            "pace-chart/",
            "variable/?variable=relevant",
            "variable/tables/pairs/?variable=relevant",
            "variable/drift-chart/?variable=relevant",
            "units/",
        )
    ),
    Route("GET", ROUND + "discussions/", RESEARCHERS, shows_answers=True),
    Route("PUT", ROUND + "discussions/", RESEARCHERS, {"unit": "u1", "variable": "tone"}, shows_answers=True),
    Route("PUT", API + "rounds/{closed}/feedback/released/", RESEARCHERS),
    Route("GET", API + "rounds/{closed}/feedback/", CODERS, hidden_from=DID_NOT_CODE),
]
