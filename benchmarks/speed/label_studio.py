"""Label Studio, with everything off that calls another host."""

import json
import os
from collections.abc import Callable
from pathlib import Path

import httpx
import pandas as pd

from benchmarks.speed.product import STUDY, Cycle, Product, client
from tests.generated import variables

SECRET = "benchmark-" + "k" * 30
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
}
# Its server answers more slowly on a kept connection.
CLOSE = {"Connection": "close"}


def _result(answers: dict[str, str]) -> list[dict[str, object]]:
    return [
        {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": [code]}}
        for name, code in answers.items()
    ]


class LabelStudio(Product):
    name, package = "Label Studio", "label-studio==1.23.2"

    def __init__(self, folder: Path, programs: Path) -> None:
        super().__init__(folder)
        self.programs = programs
        self.api = client(f"{self.url}/api/", headers={"Authorization": f"Token {SECRET}"} | CLOSE)

    def command(self) -> tuple[list[str], dict[str, str]]:
        command = [
            *(self.programs / "label-studio", "start", "--no-browser", "--internal-host", "127.0.0.1"),
            *("-p", self.port, "--data-dir", self.folder, "--enable-legacy-api-token"),
            *("--username", "admin@example.org", "--password", SECRET, "--user-token", SECRET),
        ]
        return list(map(str, command)), OFFLINE | {"PATH": os.environ["PATH"], "HOME": str(self.folder)}

    def _new_project(self, **options: object) -> None:
        questions = "".join(
            f'<Choices name="{name}" toName="text">'
            + "".join(f'<Choice value="{code}"/>' for code in codes)
            + "</Choices>"
            for name, _, codes in variables(STUDY)
        )
        form = f'<View><Text name="text" value="$text"/>{questions}</View>'
        created = self.api.post("projects", json={"title": "Timing", "label_config": form} | options)
        self.project = f"projects/{created.json()['id']}/"

    def _prepare_post(self, path: str, rows: list[dict[str, object]], counted: str) -> Callable[[], None]:
        body, headers = json.dumps(rows).encode(), {"Content-Type": "application/json"}

        def post() -> None:
            assert self.api.post(self.project + path, content=body, headers=headers).json()[counted] == len(
                rows
            )

        return post

    def prepare_import(self, texts: pd.DataFrame, **options: object) -> Callable[[], None]:
        self._new_project(**options)
        return self._prepare_post("import", texts.reset_index().to_dict("records"), "task_count")

    def prepare_coding(self, texts: pd.DataFrame) -> None:
        self.prepare_import(texts, maximum_annotations=STUDY.coders + 1)()

    def sign_in(self, number: int) -> tuple[httpx.Client, str, Cycle]:
        browser = client(self.url, headers=CLOSE)
        browser.get("/user/signup/")
        form = {"email": f"coder-{number}@example.org", "password": SECRET}
        browser.post("/user/signup/", data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        next_task = f"/api/{self.project}next/"
        tasks = [browser.get(next_task).json()["id"]]

        def cycle(answers: dict[str, str]) -> None:
            browser.post(f"/api/tasks/{tasks[-1]}/annotations/", json={"result": _result(answers)})
            tasks.append(browser.get(next_task).json()["id"])
            assert tasks[-1] != tasks[-2]

        return browser, f"/{self.project}data?labeling=1", cycle

    def prepare_coded(self, texts: pd.DataFrame, labels: pd.DataFrame) -> None:
        self._new_project()
        tasks = [
            {"data": text, "annotations": [{"result": _result(answers)}]}
            for text, answers in zip(
                texts.reset_index().to_dict("records"), labels.to_dict("records"), strict=True
            )
        ]
        self.tasks = self.api.post(f"{self.project}import?return_task_ids=true", json=tasks).json()[
            "task_ids"
        ]

    def prepare_predictions(self, predictions: pd.DataFrame) -> Callable[[], None]:
        rows = [
            {"task": task, "result": _result(answers)}
            for task, answers in zip(self.tasks, predictions.to_dict("records"), strict=True)
        ]
        return self._prepare_post("import/predictions", rows, "created")

    def prepare_export(self) -> Callable[[], None]:
        def export() -> None:
            text = self.api.get(f"{self.project}export?exportType=JSON&download_all_tasks=true").content
            assert text.count(b'"outlet"') == len(self.tasks)

        return export
