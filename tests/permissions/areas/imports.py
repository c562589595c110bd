from django.core.files.base import ContentFile

from annotation.imports.options import CodingsOptions, UnitsOptions
from annotation.imports.requests import create_import
from annotation.imports.uploads import store_file
from annotation.models import Import
from tests.permissions.table import API, MODELLERS, PAGE, RESEARCHERS, SECRET, Route

_FILE = {"path": "gone", "name": "file.csv", "size": 1, "fingerprint": ""}
ROWS = {"rows": [{"id": "1", "text": "A text."}]}


def prepare(study):
    def upload(kind, content, options):
        file = store_file(study.project.pk, "file.csv", ContentFile(content.encode()))
        return create_import(member=study.owner, kind=kind, upload=file, options=options).pk

    study.add_round([(study.add_units(1)[0], study.coders[1], {"note": SECRET})])
    done = Import.objects.create(
        project=study.project,
        kind="units",
        complete=True,
        report={"summary": ""},
        file=_FILE,
        created_by=study.owner.user,
    )
    return {
        "done": done.pk,
        "texts": upload("units", "id,text\n1,A text.\n", UnitsOptions()),
        "codings": upload("codings", f"id,coder,note\n1,a,{SECRET}\n", CodingsOptions()),
    }


ROUTES = [
    Route("GET", API + "imports/", RESEARCHERS),
    Route("POST", API + "imports/?kind=units", RESEARCHERS, ROWS),
    Route("POST", API + "imports/units/", RESEARCHERS, ROWS),
    Route("POST", API + "imports/codings/", RESEARCHERS, ROWS),
    Route("GET", API + "imports/{texts}/", RESEARCHERS),
    Route("DELETE", API + "imports/{texts}/", RESEARCHERS),
    Route("GET", API + "imports/{codings}/preview/", RESEARCHERS, shows_answers=True),
    Route("PATCH", API + "imports/{texts}/options/", RESEARCHERS, {"separator": ","}),
    Route("POST", API + "imports/{texts}/start/", RESEARCHERS),
    Route("POST", API + "imports/{done}/undo/", RESEARCHERS),
    Route("GET", API + "exports/units/", MODELLERS),
    Route("GET", API + "exports/codings/", RESEARCHERS, shows_answers=True),
    Route("GET", PAGE + "imports/", RESEARCHERS),
    Route("GET", PAGE + "imports/new/?kind=units", RESEARCHERS),
    Route("GET", PAGE + "imports/{codings}/", RESEARCHERS, shows_answers=True),
    Route("GET", PAGE + "exports/", RESEARCHERS),
]
