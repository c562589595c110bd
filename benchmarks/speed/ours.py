"""Assay as `assay serve` runs it."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from uuid import uuid4

import django
import httpx
import pandas as pd

from benchmarks.speed.product import SECONDS_TO_WAIT, STUDY, Cycle, Product, client
from tests.generated import codebook
from tests.servers import ASSAY, Installation, wait_until

PREFETCH = 20


def use(site: Installation) -> None:
    """Start Django on the installation in this process too."""
    os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="assay_site.settings", ASSAY_ANY_HOST="true")
    django.setup()
    import_module("assay_site.upgrade").upgrade_database()


def browser_of(url: str, name: str) -> httpx.Client:
    """Signed in without a password, whose hash would take longer than all else."""
    from django.contrib.auth.models import User

    from tests.clients import page_client

    cookies = {
        key: cookie.value for key, cookie in page_client(User.objects.get(username=name)).cookies.items()
    }
    csrf = "c" * 32
    return client(url, cookies=cookies | {"csrftoken": csrf}, headers={"X-CSRFToken": csrf})


def coding_screen(browser: httpx.Client, project: int, round_: int) -> Cycle:
    work = f"/api/v1/projects/{project}/rounds/{round_}/work/"
    queue = browser.post(f"{work}?prefetch={PREFETCH}").json()["queue"]

    def cycle(answers: dict[str, str]) -> None:
        coding = {"assignment": queue[0], "answers": answers, "request_id": uuid4().hex, "active_seconds": 9}
        saved = browser.post(
            f"{work}codings/", json=coding | {"prefetch": PREFETCH, "have": queue[1:]}
        ).json()
        assert saved["counts"] and queue[0] not in saved["queue"]
        queue[:] = saved["queue"]

    return cycle


def prepare_upload(api: httpx.Client, path: str, table: pd.DataFrame) -> Callable[[], dict[str, object]]:
    """The work ends with the job, and returns its result."""
    content = table.to_csv().encode()

    def upload() -> dict[str, object]:
        job = api.base_url.join(api.post(path, files={"file": ("table.csv", content)}).json()["job"]["url"])
        wait_until(lambda: api.get(job).json()["finished_at"], "the job", SECONDS_TO_WAIT)
        finished = api.get(job).json()
        assert finished["status"] == "done", finished["error"]
        return finished["result"]

    return upload


class Assay(Product):
    name = "Assay"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.site = Installation(
            folder, dict.fromkeys(["DATABASE_URL", "REDIS_URL", "PYTHONDONTWRITEBYTECODE"], "")
        )
        self.site.port = self.port

    def command(self) -> tuple[list[str], dict[str, str]]:
        return [*ASSAY, "serve", "--port", str(self.port)], self.site.environment

    def _new_project(self) -> None:
        self.project_id = self.site.api.post("projects/", json={"name": "Timing"}).json()["id"]
        self.project = f"projects/{self.project_id}/"
        self.site.api.post(f"{self.project}codebook/versions/", json={"codebook": codebook(STUDY)})

    def prepare_import(self, texts: pd.DataFrame) -> Callable[[], None]:
        self._new_project()
        upload = prepare_upload(self.site.api, f"{self.project}imports/units/", texts)

        def import_texts() -> None:
            assert upload()["new_units"] == len(texts)

        return import_texts

    def prepare_coding(self, texts: pd.DataFrame) -> None:
        self.prepare_import(texts)()
        use(self.site)
        from annotation.models import Project
        from tests.study import add_member

        for number in range(STUDY.coders + 1):
            add_member(Project.objects.get(pk=self.project_id), f"coder-{number}", "coder")
        self.round = self.site.api.post(f"{self.project}rounds/", json={"units": "all"}).json()["id"]

    def sign_in(self, number: int) -> tuple[httpx.Client, str, Cycle]:
        browser = browser_of(self.url, f"coder-{number}")
        page = f"/{self.project}rounds/{self.round}/code/"
        return browser, page, coding_screen(browser, self.project_id, self.round)

    def prepare_coded(self, texts: pd.DataFrame, labels: pd.DataFrame) -> None:
        self.prepare_import(texts)()
        prepare_upload(self.site.api, f"{self.project}imports/codings/", labels.assign(coder="coder"))()
        prepare_upload(self.site.api, f"{self.project}imports/gold/?drawn_at_random=true", labels)()
        self.units = len(texts)

    def prepare_predictions(self, predictions: pd.DataFrame) -> Callable[[], None]:
        upload = prepare_upload(self.site.api, f"{self.project}runs/", predictions)

        def score() -> None:
            assert upload()["score"]

        return score

    def prepare_export(self) -> Callable[[], None]:
        def export() -> None:
            text = self.site.api.get(f"{self.project}exports/codings/?format=jsonl&texts=true").content
            assert text.count(b'"text"') == self.units

        return export
