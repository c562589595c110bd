from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.imports.uploads import store_blocks
from evaluation.embeddings.checking import run_check
from evaluation.embeddings.options import NewAnalogySet, NewCheck, NewVectors
from evaluation.embeddings.storing import add_analogy_set, add_vectors
from tests.analogies import as_text, planted, question_text
from tests.permissions.table import API, MODELLERS, PAGE, RESEARCHERS, Route

VECTORS, QUESTIONS = as_text(planted(6, spoilt=[0])), question_text(6).encode()


def prepare(study):
    study.project.imports.create(kind="units", complete=True, metadata_columns=["outlet"])
    embedding = add_vectors(study.owner, store_blocks(study.project.pk, "v", [VECTORS]), NewVectors())
    questions = add_analogy_set(study.owner, QUESTIONS, "q", NewAnalogySet())
    check = run_check(study.owner, NewCheck(embeddings=[embedding.pk], analogy_set=questions.pk))
    return {"embedding": embedding.pk, "set": questions.pk, "check": check.pk}


def file_of(content):
    return lambda values: {"file": SimpleUploadedFile("file.txt", content)}


CHECK = API + "analogy-checks/{check}/"

ROUTES = [
    *(
        Route("GET", PAGE + "embeddings/" + page, MODELLERS)
        for page in ("", "add/", "checks/{check}/", "checks/{check}/model/")
    ),
    Route("GET", API + "embeddings/", MODELLERS),
    Route("POST", API + "embeddings/", MODELLERS, file_of(VECTORS), multipart=True),
    Route("POST", API + "embeddings/training/", MODELLERS, {"column": "outlet"}),
    Route("GET", API + "embeddings/{embedding}/file/", MODELLERS),
    Route("DELETE", API + "embeddings/{embedding}/", RESEARCHERS),
    Route("GET", API + "analogy-sets/", MODELLERS),
    Route("POST", API + "analogy-sets/", MODELLERS, file_of(QUESTIONS), multipart=True),
    Route("GET", API + "analogy-sets/{set}/file/", MODELLERS),
    Route("GET", API + "analogy-checks/", MODELLERS),
    Route("POST", API + "analogy-checks/", MODELLERS, lambda values: {"embeddings": [values["embedding"]]}),
    *(Route("GET", CHECK + part, MODELLERS) for part in ("", "misses/", "chart/")),
    Route("DELETE", CHECK, RESEARCHERS),
]
