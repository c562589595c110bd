from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from tests.gold import frozen_gold
from tests.permissions.table import API, PAGE, RESEARCHERS, SECRET, Route


def prepare(study):
    codings = [(unit, coder, {"tone": "1"}) for unit in study.add_units(2) for coder in study.coders]
    gold_set = frozen_gold(study, [study.add_round(codings)])
    report = study.project.reports.create(gold_set=gold_set, methods=SECRET, as_of=timezone.now())
    default_storage.save(report.path("zip"), ContentFile(SECRET))
    return {"report": report.pk}


ROUTES = [
    Route("GET", PAGE + "report/", RESEARCHERS),
    Route("GET", API + "reports/", RESEARCHERS, shows_answers=True),
    Route("POST", API + "reports/", RESEARCHERS, {}, shows_answers=True),
    Route("GET", API + "reports/{report}/", RESEARCHERS, shows_answers=True),
    Route("GET", API + "reports/{report}/file/?format=zip", RESEARCHERS, shows_answers=True),
]
