from evaluation.gold.adjudication import adjudicate
from evaluation.gold.drafts import start_correction
from evaluation.gold.options import Decision
from tests.gold import draft_gold, finished, freeze_gold
from tests.permissions.table import API, MODELLERS, PAGE, RESEARCHERS, SECRET, Route

DECISION = {"unit": "u1", "variable": "tone", "label": "0", "reason": SECRET}


def prepare(study):
    round_ = study.add_round([(unit, study.coders[0], {"tone": "1"}) for unit in study.add_units(2)])
    first = draft_gold(study, [round_])
    adjudicate(member=study.owner, gold_set=first, decision=Decision(**DECISION))
    freeze_gold(study, first, test_share=0.5)
    second = finished(start_correction(member=study.owner, gold_set=first, note=SECRET))
    adjudicate(member=study.owner, gold_set=second, decision=Decision(**DECISION | {"label": "-1"}))
    return {"round": round_.pk, "frozen": first.pk, "draft": second.pk}


def with_labels(method, url, body=None):
    return Route(method, url, RESEARCHERS, body, shows_answers=True)


FROZEN, DRAFT = API + "gold-sets/{frozen}/", API + "gold-sets/{draft}/"

ROUTES = [
    Route("GET", API + "gold-sets/", MODELLERS),
    Route("GET", FROZEN, MODELLERS),
    Route("GET", DRAFT, RESEARCHERS, hidden_from={"modeller"}),
    Route("POST", FROZEN + "targets/", RESEARCHERS, {"variable": "tone", "threshold": 0.8}),
    Route("POST", FROZEN + "reveal/", RESEARCHERS),
    with_labels("POST", API + "gold-sets/", lambda values: {"rounds": [values["round"]]}),
    with_labels("DELETE", DRAFT),
    with_labels("POST", DRAFT + "count/"),
    with_labels("POST", DRAFT + "freeze/", {"undecided": "refuse"}),
    with_labels("POST", FROZEN + "corrections/", {"note": "A slip."}),
    with_labels("GET", FROZEN + "units/"),
    with_labels("GET", FROZEN + "adjudications/"),
    with_labels("POST", DRAFT + "adjudications/", DECISION),
    with_labels("GET", DRAFT + "diff/"),
    with_labels("POST", DRAFT + "tie-breaks/", {"coders": []}),
    with_labels("GET", FROZEN + "table/"),
    with_labels("POST", API + "imports/gold/", {"rows": [{"id": "u1", "tone": "1"}]}),
    Route("GET", FROZEN + "ids/", MODELLERS),
    Route("GET", PAGE + "gold-sets/", MODELLERS),
    Route("GET", PAGE + "gold-sets/{frozen}/", MODELLERS),
    Route("GET", PAGE + "gold-sets/{draft}/", RESEARCHERS, hidden_from={"modeller"}),
    with_labels("GET", PAGE + "gold-sets/new/"),
    with_labels("GET", PAGE + "gold-sets/{frozen}/labels/"),
    with_labels("GET", PAGE + "gold-sets/{draft}/adjudicate/?unit=u1"),
    with_labels("GET", PAGE + "gold-sets/{draft}/diff/"),
]
