from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.imports.uploads import store_blocks
from evaluation.embeddings.checking import run_check
from evaluation.embeddings.options import NewAnalogySet, NewCheck, NewVectors
from evaluation.embeddings.storing import add_analogy_set, add_vectors
from tests.analogies import as_text, planted, question_text
from tests.permissions.table import API, PAGE, RESEARCHERS, Route

VECTORS, QUESTIONS = as_text(planted(6, spoilt=[0])), question_text(6).encode()


def prepare(study):
    study.project.imports.create(kind="units", complete=True, metadata_columns=["outlet"])
    embedding = add_vectors(study.owner, store_blocks(study.project.pk, "v", [VECTORS]), NewVectors())
    questions = add_analogy_set(study.owner, QUESTIONS, "q", NewAnalogySet())
    check = run_check(study.owner, NewCheck(embeddings=[embedding.pk], analogy_set=questions.pk))
    unused = add_analogy_set(study.owner, QUESTIONS, "unused", NewAnalogySet())
    return {"embedding": embedding.pk, "set": unused.pk, "check": check.pk}


def file_of(content):
    return lambda values: {"file": SimpleUploadedFile("file.txt", content)}


CHECK = API + "analogy-checks/{check}/"

ROUTES = [
    *(
        Route("GET", PAGE + "embeddings/" + page, RESEARCHERS)
        for page in ("", "add/", "checks/{check}/", "checks/{check}/model/")
    ),
    Route("GET", API + "embeddings/", RESEARCHERS),
    Route("POST", API + "embeddings/", RESEARCHERS, file_of(VECTORS), multipart=True),
    Route("POST", API + "embeddings/training/", RESEARCHERS, {"column": "outlet"}),
    Route("GET", API + "embeddings/{embedding}/file/", RESEARCHERS),
    Route("DELETE", API + "embeddings/{embedding}/", RESEARCHERS),
    Route("GET", API + "analogy-sets/", RESEARCHERS),
    Route("POST", API + "analogy-sets/", RESEARCHERS, file_of(QUESTIONS), multipart=True),
    Route("GET", API + "analogy-sets/{set}/file/", RESEARCHERS),
    Route("DELETE", API + "analogy-sets/{set}/", RESEARCHERS),
    Route("GET", API + "analogy-checks/", RESEARCHERS),
    Route("POST", API + "analogy-checks/", RESEARCHERS, lambda values: {"embeddings": [values["embedding"]]}),
    *(Route("GET", CHECK + part, RESEARCHERS) for part in ("", "misses/", "chart/", "report/?format=tex")),
    Route("DELETE", CHECK, RESEARCHERS),
]
