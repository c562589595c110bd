from annotation.models import RoundCoder
from tests.coding import YES, Desk, open_round
from tests.permissions.table import API, CODERS, PAGE, RESEARCHERS, SECRET, Route


def prepare(study):
    round_ = open_round(study, reference=study.owner.pk)
    Desk(round_, study.owner).code(limit=1, comment=SECRET)
    Desk(round_, study.coders[1]).code(limit=1, comment=SECRET)
    RoundCoder.objects.create(round=round_, member=study.researcher, is_reference=True)
    return {
        "round": round_.pk,
        "sample": round_.sample_id,
        "coder": study.coders[2].pk,
        "assignment": Desk(round_, study.coders[0]).next()["assignment"],
    }


ROUND = API + "rounds/{round}/"

ROUTES = [
    Route("GET", PAGE + "rounds/", RESEARCHERS),
    Route("GET", PAGE + "rounds/new/", RESEARCHERS),
    Route("GET", PAGE + "rounds/{round}/", RESEARCHERS),
    Route("GET", PAGE + "rounds/{round}/code/", CODERS),
    Route("GET", API + "rounds/", RESEARCHERS),
    Route("POST", API + "rounds/", RESEARCHERS, lambda values: {"sample": values["sample"]}),
    Route("GET", ROUND, RESEARCHERS),
    Route("DELETE", ROUND, RESEARCHERS),
    Route("POST", ROUND + "close/", RESEARCHERS),
    Route("GET", ROUND + "progress/", RESEARCHERS),
    Route("POST", ROUND + "coders/", RESEARCHERS, lambda values: {"member": values["coder"]}),
    Route("DELETE", ROUND + "coders/{coder}/", RESEARCHERS),
    Route("POST", ROUND + "coders/{coder}/admit/", RESEARCHERS),
    Route("GET", ROUND + "reference/", RESEARCHERS, shows_answers=True),
    Route("PUT", ROUND + "reference/", RESEARCHERS, [{"unit": "u1", "answers": YES}]),
    Route("GET", ROUND + "remarks/", RESEARCHERS, shows_answers=True),
    Route("GET", API + "training/", RESEARCHERS),
    Route("GET", API + "work/", CODERS),
    Route("GET", ROUND + "work/form/", CODERS),
    Route("POST", ROUND + "work/", CODERS),
    Route("GET", ROUND + "work/codings/", CODERS),
    Route(
        "POST",
        ROUND + "work/codings/",
        CODERS,
        lambda values: {"assignment": values["assignment"], "answers": YES},
        hidden_from=RESEARCHERS,
    ),
    Route("POST", ROUND + "work/hand-in/", CODERS),
]
