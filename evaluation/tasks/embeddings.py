from annotation.imports.uploads import Upload
from annotation.jobs import result_url
from annotation.models import Member
from assay.figures import Figures
from assay_jobs.registry import task
from evaluation.embeddings.checking import run_check
from evaluation.embeddings.options import NewCheck, NewTraining, NewVectors
from evaluation.embeddings.storing import add_vectors
from evaluation.embeddings.training import train


class Added(Figures):
    embeddings: list[int]


class Checked(Figures):
    check: int
    check_url: str


@task(lane="long")
def store_vectors(*, member_id: int, upload: Upload, options: NewVectors) -> Added:
    return Added(embeddings=[add_vectors(Member.objects.get(pk=member_id), upload, options).pk])


@task(lane="long")
def train_vectors(*, member_id: int, options: NewTraining) -> Added:
    return Added(embeddings=[each.pk for each in train(Member.objects.get(pk=member_id), options)])


@task(lane="long")
def check_analogies(*, member_id: int, options: NewCheck) -> Checked:
    check = run_check(Member.objects.get(pk=member_id), options)
    return Checked(check=check.pk, check_url=result_url(check.project_id, f"analogy-checks/{check.pk}/"))
