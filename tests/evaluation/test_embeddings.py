import gzip
import io
import sys
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.imports.uploads import project_folder
from annotation.models import Unit
from assay.analogies.training import tokenise
from assay_jobs.running import run_jobs
from evaluation.models import AnalogyCheck, AnalogySet, CheckedModel, Embedding, EmbeddingFile
from tests.analogies import as_binary, as_text, planted, question_text, sentences
from tests.archives import download, restore
from tests.clients import ApiClient
from tests.study import make_study


@pytest.fixture
def client(study, api):
    return api(study.researcher)


def finished(response):
    assert response.status_code == 202, response.content
    [job] = run_jobs()
    return job


def send(study, client, path, name, content, **options):
    return client.upload(study.api(path), {"file": SimpleUploadedFile(name, content), **options})


def upload(study, client, name, content, **options):
    return finished(send(study, client, "embeddings/", name, content, **options))


def check(study, client, embeddings, pairs, **options):
    questions = send(study, client, "analogy-sets/", "pairs.txt", question_text(pairs).encode()).json()
    body = {"embeddings": embeddings, "analogy_set": questions["id"], **options}
    return client.get(finished(client.post(study.api("analogy-checks/"), body)).result["check_url"]).json()


def add_texts(study, counts, pairs):
    Unit.objects.bulk_create(
        Unit(project=study.project, key=f"{group}{n}", text=text, metadata={"leaning": group})
        for seed, (group, count) in enumerate(counts.items())
        for n, text in enumerate(sentences(count, pairs, seed))
    )
    study.project.imports.create(kind="units", complete=True, metadata_columns=["leaning"])


def stored_files(study):
    return set(default_storage.listdir(project_folder(study.project.pk) + "/uploads")[1])


def test_unequal_groups_are_not_comparable_and_the_gap_shrinks_at_equal_size(study, client):
    add_texts(study, {"large": 12000, "small": 2000}, pairs=30)

    def trained(equal_size):
        options = {"column": "leaning", "equal_size": equal_size, "seeds": 2, "dimensions": 24}
        options |= {"algorithm": "skip-gram", "epochs": 10}
        job = finished(client.post(study.api("embeddings/training/"), options))
        return check(study, client, job.result["embeddings"], 30, minimum=0)["figures"]

    unequal, equal = trained(False), trained(True)
    assert [model["tokens"] for model in unequal["models"]] == [36000, 6000]
    assert (unequal["outcome"], unequal["gaps"][0]["finding"]) == ("not comparable", "different")
    assert "6.0 times as many tokens" in " ".join(unequal["reasons"])
    assert [model["tokens"] for model in equal["models"]] == [6000, 6000]
    assert equal["gaps"][0]["finding"] != "different"
    assert abs(equal["gaps"][0]["difference"]["value"]) < unequal["gaps"][0]["difference"]["value"] / 3


def test_a_seed_gives_the_same_vectors_again(study, client):
    add_texts(study, {"one": 200, "other": 100}, pairs=3)
    options = {"column": "leaning", "groups": "one\n", "seeds": 2, "dimensions": 4, "epochs": 1}

    def train(**changes):
        return finished(client.post(study.api("embeddings/training/"), options | changes))

    def file(job, repetition):
        [pk] = job.result["embeddings"]
        return client.get(study.api(f"embeddings/{pk}/file/?repetition={repetition}")).getvalue()

    first = train()
    assert train().result == first.result
    assert file(train(seed=1), 1) == file(first, 2) != file(first, 1)
    study.project.units.filter(key="one0").update(text="other words")
    assert train().result != first.result
    assert "No text has “third”" in train(groups=["third"]).error
    assert "No word occurs 900 times" in train(min_count=900).error


def test_tokens_keep_the_marks_of_any_script():
    assert tokenise("«Größe», हिन्दी भाषा! U.S.") == ["größe", "हिन्दी", "भाषा", "u", "s"]
    assert tokenise("\ufeffRe\xadgie\xadrung\u200bund\u200e") == ["regierung", "und"]


def test_without_gensim_training_says_what_to_install(study, client, signed_in, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    refused = client.post(study.api("embeddings/training/"), {"column": "leaning"})
    assert refused.status_code == 400 and "make embeddings" in refused.content.decode()
    assert "make embeddings" in signed_in(study.researcher).get(study.page("embeddings/add/")).text


def test_uploads_are_compared_and_their_misses_outlive_them(
    study, client, django_capture_on_commit_callbacks
):
    good = upload(study, client, "good.vec.gz", gzip.compress(as_text(planted(20))), tokens=9000)
    poor = upload(study, client, "poor.bin", as_binary(planted(19, spoilt=range(12))))
    ids = good.result["embeddings"] + poor.result["embeddings"]
    made = check(study, client, ids, 20)
    assert (made["name"], made["outcome"], made["figures"]["shared"]) == (
        "good / poor",
        "not comparable",
        342,
    )
    assert check(study, client, ids, 20)["id"] == made["id"]

    response = client.get(study.api(f"embeddings/{ids[0]}/file/"))
    assert response["Content-Disposition"].endswith('"good.txt.gz"')
    assert gzip.decompress(response.getvalue()) == as_text(planted(20))
    assert "good / poor" in client.delete(study.api(f"analogy-sets/{made['analogy_set']}/")).json()["detail"]
    report = client.get(study.api(f"analogy-checks/{made['id']}/report/?format=tex")).text
    poor = made["figures"]["models"][1]["alone"]
    assert "Not comparable" in report and f"All sections & {poor['correct']} & {poor['wrong']} & 38" in report

    before = stored_files(study)
    with django_capture_on_commit_callbacks(execute=True):
        assert client.delete(study.api(f"embeddings/{ids[1]}/")).status_code == 204
    assert len(before - stored_files(study)) == 1

    def misses(query):
        return client.get(study.api(f"analogy-checks/{made['id']}/misses/?model=poor&{query}")).json()

    assert misses("limit=1")["count"] == made["figures"]["models"][1]["alone"]["wrong"]
    skipped = misses("outcome=skipped&word=B0")["items"]
    assert [(miss["words"][0], miss["instead"]) for miss in skipped] == [("a0", ["a19"]), ("a19", ["a19"])]


def test_a_faulty_or_repeated_upload_leaves_nothing_behind(study, client):
    content = as_text(planted(3))
    first = upload(study, client, "v.txt", content)
    kept = stored_files(study)
    assert upload(study, client, "v.txt", content).result == first.result
    assert upload(study, client, "v.txt", content[:-40]).error.startswith("v.txt, line 7: expected")
    assert "q.txt, line 1" in send(study, client, "analogy-sets/", "q.txt", b"a b c").content.decode()
    assert stored_files(study) == kept
    assert study.project.embeddings.count() == 1


def test_a_restored_copy_has_its_own_files_and_deleting_a_project_leaves_none(transactional_db):
    study = make_study()
    client, content = ApiClient(study.owner.user), as_text(planted(8, spoilt=[0]))
    made = check(study, client, upload(study, client, "v.txt", content).result["embeddings"], 8)
    archive = download(client, study.project.pk)

    def erase(project):
        client.delete(f"/api/v1/projects/{project}/", {"name": study.project.name})
        assert [job.status for job in run_jobs()] == ["done"]
        assert not default_storage.exists(project_folder(project))

    def with_entry(name, changed):
        with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
            for each in old.namelist():
                new.writestr(each, changed(old.read(each)) if name in each else old.read(each))
        return restore(client, file.getvalue())

    assert "line 17" in with_entry("files/evaluation.embeddingfile", lambda data: data[:-40]).error
    assert "do not fit" in with_entry("checkedmodel", lambda data: data.replace(b"cc", b"c")).error
    copy = restore(client, archive).result["project"]
    erase(study.project.pk)
    url = f"/api/v1/projects/{copy}/"
    assert client.get(f"{url}embeddings/{Embedding.objects.get().pk}/file/").getvalue() == content
    restored = f"{url}analogy-checks/{AnalogyCheck.objects.get().pk}/"
    assert client.get(restored).json()["figures"] == made["figures"]
    assert client.get(f"{restored}misses/").json()["count"] == made["figures"]["models"][0]["alone"]["wrong"]
    erase(copy)
    for model in (AnalogyCheck, AnalogySet, CheckedModel, Embedding, EmbeddingFile):
        assert not model.objects.exists()
