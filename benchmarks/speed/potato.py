"""Potato. It reads texts and predictions from files when it starts, so loading them is a restart."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import httpx
import pandas as pd
import yaml

from benchmarks.speed.product import STUDY, Cycle, Product, client
from tests.generated import variables

KEY = "benchmark-" + "k" * 32


class Potato(Product):
    name, package = "Potato", "potato-annotation==2.12.1"

    def __init__(self, folder: Path, programs: Path) -> None:
        super().__init__(folder)
        self.programs = programs
        self._configure("first", pd.DataFrame({"text": ["A text."]}, pd.Index(["u1"], name="id")))

    def command(self) -> tuple[list[str], dict[str, str]]:
        options = ["--host", "127.0.0.1", "-p", str(self.port)]
        return [str(self.programs / "potato"), "start", "config.yaml", *options], {"PATH": os.environ["PATH"]}

    def _configure(self, name: str, texts: pd.DataFrame, **more: object) -> None:
        self.texts = texts
        texts.reset_index().to_json(self.folder / f"{name}.jsonl", orient="records", lines=True)
        config = {
            "annotation_task_name": name,
            "task_dir": ".",
            "output_annotation_dir": f"{name}-output",
            "data_files": [f"{name}.jsonl"],
            "item_properties": {"id_key": "id", "text_key": "text"},
            "admin_api_key": KEY,
            "secret_key": KEY,
            "user_config": {"allow_all_users": True},
            "annotation_schemes": [
                {"annotation_type": "radio", "name": variable, "description": variable, "labels": codes}
                for variable, _, codes in variables(STUDY)
            ],
        }
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config | more))

    def prepare_coding(self, texts: pd.DataFrame) -> None:
        self.stop()
        self._configure("coding", texts)
        self.start()

    def sign_in(self, number: int) -> tuple[httpx.Client, str, Cycle]:
        browser = client(self.url)
        browser.post("/register", data={"email": f"coder-{number}", "pass": KEY, "action": "signup"})

        def shown() -> str:
            return re.search(r'id="instance_id"[^>]*value="([^"]+)"', browser.get("/annotate").text)[1]

        units = [shown()]

        def cycle(answers: dict[str, str]) -> None:
            unit = {"instance_id": units[-1]}
            chosen = {f"{variable}:{code}": code for variable, code in answers.items()}
            saved = browser.post("/updateinstance", json=unit | {"annotations": chosen}).json()
            assert saved["status"] == "success", saved
            headers = {"X-Potato-Navigation": "1"}
            browser.post("/annotate", json=unit | {"action": "next_instance"}, headers=headers)
            units.append(shown())
            assert units[-1] != units[-2]

        return browser, "/annotate", cycle

    def prepare_import(self, texts: pd.DataFrame) -> Callable[[], None]:
        self.stop()
        self._configure("import", texts)
        return self.start

    def prepare_coded(self, texts: pd.DataFrame, labels: pd.DataFrame) -> None:
        self.texts = texts

    def prepare_predictions(self, predictions: pd.DataFrame) -> Callable[[], None]:
        self.stop()
        predictions.to_json(self.folder / "predictions.json", orient="index")
        self._configure(
            "predicted", self.texts, pre_annotation={"enabled": True, "predictions_file": "predictions.json"}
        )
        return self.start
