import io
import json

from tests.permissions.table import API, MEMBERS, PAGE, RESEARCHERS, Route
from tests.study import CODEBOOK


def prepare(study):
    return {"version": study.publish().number}


ROUTES = [
    Route("GET", PAGE + "codebook/", MEMBERS),
    Route("GET", PAGE + "codebook/{version}/", MEMBERS),
    Route("GET", PAGE + "codebook/edit/", RESEARCHERS),
    Route("GET", PAGE + "codebook/publish/", RESEARCHERS),
    Route("GET", API + "codebook/versions/", MEMBERS),
    Route("POST", API + "codebook/versions/", RESEARCHERS, {"codebook": CODEBOOK}),
    Route("GET", API + "codebook/versions/{version}/", MEMBERS),
    Route("GET", API + "codebook/versions/{version}/changes/", MEMBERS),
    Route("GET", API + "codebook/versions/{version}/export/", MEMBERS),
    Route("GET", API + "codebook/draft/", RESEARCHERS),
    Route("PUT", API + "codebook/draft/", RESEARCHERS, {"content": CODEBOOK}),
    Route(
        "POST",
        API + "codebook/draft/file/",
        RESEARCHERS,
        lambda values: {"file": io.StringIO(json.dumps(CODEBOOK))},
        multipart=True,
    ),
]
