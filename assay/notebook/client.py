"""A client for one project on a running installation."""

import io
import os
import time
from collections.abc import Mapping, Sequence
from types import TracebackType
from typing import Any, Literal, Self

import httpx
import pandas as pd
from pydantic import JsonValue
from pydantic_core import to_json
from tqdm import tqdm

from assay.codebook import Codebook
from assay.notebook.answers import ProjectReliability, ProjectScore, UploadedRun
from assay.scoring.options import Reading
from assay.tables.writing import write_table

Part = Literal["all", "development", "test"]

_TIMEOUT = httpx.Timeout(600, connect=10)
_LONGEST_PAUSE = 1.0
_PATIENCE_SECONDS = 120


class AssayError(Exception):
    """The server's reason for a refusal or a failed job."""


def _refusal(response: httpx.Response) -> AssayError:
    if response.headers.get("Content-Type", "").startswith("application/json"):
        return AssayError(response.json()["detail"])
    return AssayError(f"{response.url} answered {response.status_code}. Is that Assay's address?")


class Client:
    """`url` and `token` default to the environment's ASSAY_URL and ASSAY_TOKEN."""

    def __init__(self, project: int, *, url: str | None = None, token: str | None = None) -> None:
        url, token = url or os.environ.get("ASSAY_URL"), token or os.environ.get("ASSAY_TOKEN")
        if not url or not token:
            raise AssayError("Give a url and a token, or set ASSAY_URL and ASSAY_TOKEN.")
        self._project = f"/api/v1/projects/{project}/"
        self._http = httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=_TIMEOUT
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._http.close()

    def units(self, gold_set: int | None = None) -> pd.DataFrame:
        """Texts and metadata by id. With a gold set, only its units, and the `part` that each is in."""
        units = self._table("exports/units/")
        if gold_set is None:
            return units
        parts = self._table(f"gold-sets/{gold_set}/ids/")["part"]
        column = "part_" if "part" in units else "part"
        return units[units.index.isin(parts.index)].assign(**{column: parts})

    def codebook(self, version: int | None = None) -> Codebook:
        """By default, the latest version."""
        return Codebook.model_validate(self.request("GET", self._version(version)).json()["codebook"])

    def prompt(self, version: int | None = None) -> str:
        """The codebook as instructions for a model."""
        return self.request("GET", f"{self._version(version)}export/", params={"format": "prompt"}).text

    def upload(
        self,
        predictions: pd.DataFrame,
        *,
        unit: str | None = None,
        name: str | None = None,
        model: str | None = None,
        prompt: str | None = None,
        parameters: Mapping[str, JsonValue] | None = None,
        training_units: Sequence[str] | None = None,
        gold_set: int | None = None,
        readings: Mapping[str, Reading] | None = None,
        **options: JsonValue,
    ) -> UploadedRun:
        """Store a run and wait for its score. It has a column for each variable that the model coded.

        The ids are in the column `unit`, or else in the named index. `options` are the endpoint's others.
        """
        file = io.BytesIO()
        write_table(predictions, file, "parquet")
        given = {
            "unit": [unit or predictions.index.names[0] or "unit"],
            "name": name,
            "model": model,
            "prompt": prompt,
            "parameters": parameters,
            "training_units": None if training_units is None else list(map(str, training_units)),
            "gold_set": gold_set,
            "readings": readings,
        } | options
        fields = {
            key: value if isinstance(value, str) else to_json(value).decode()
            for key, value in given.items()
            if value is not None
        }
        files = {"file": ("predictions.parquet", file.getvalue())}
        result = self.wait(self.request("POST", "runs/", data=fields, files=files, repeatable=True))
        return UploadedRun.model_validate(result | {"score": result["score"] and self.score(result["score"])})

    def rescore(
        self, run: int, *, gold_set: int | None = None, readings: Mapping[str, Reading] | None = None
    ) -> ProjectScore:
        """Score a stored run against another gold set, or with its values read in another way."""
        body = {"gold_set": gold_set, "readings": {key: dict(each) for key, each in (readings or {}).items()}}
        accepted = self.request("POST", f"runs/{run}/scores/", json=body, repeatable=True)
        return self.score(self.wait(accepted)["score"])

    def score(self, score: int, part: Part | None = None) -> ProjectScore:
        answer = self.request("GET", f"scores/{score}/", params={"part": part} if part else {})
        return ProjectScore.model_validate_json(answer.content)

    def reliability(self, round: int) -> ProjectReliability:
        return ProjectReliability.model_validate_json(
            self.request("GET", f"rounds/{round}/reliability/").content
        )

    def items(self, kind: Literal["rounds", "gold-sets", "runs"]) -> list[dict[str, Any]]:
        """To look up ids."""
        return self._items(f"{kind}/")

    def request(self, method: str, path: str, *, repeatable: bool = False, **options: Any) -> httpx.Response:
        """Any endpoint, with httpx's options. A path with no leading slash is within the project.

        It waits and asks again where the server says to. A write may have been saved before a 503, so
        it is then sent again only if it is `repeatable`: twice has the effect of once.
        """
        url = path if path.startswith("/") else self._project + path
        passing = {429, 503} if repeatable or method.upper() in ("GET", "HEAD") else {429}
        if not isinstance(options.get("content"), bytes | str | None):
            passing = set()  # the first try uses up a stream
        waited = 0
        while not (response := self._http.request(method, url, **options)).is_success:
            asked = response.headers.get("Retry-After", "")
            if response.status_code not in passing or not asked.isdecimal():
                raise _refusal(response)
            waited += (pause := max(int(asked), 1))
            if waited > _PATIENCE_SECONDS:
                raise _refusal(response)
            time.sleep(pause)
        return response

    def wait(self, accepted: httpx.Response) -> dict[str, Any]:
        """Follow the job of a 202 answer with a progress bar, and return its result."""
        job, pause = accepted.json()["job"], 0.02
        with tqdm(desc=job["title"], total=1, bar_format="{l_bar}{bar}| {elapsed}", leave=False) as bar:
            while job["finished_at"] is None:
                time.sleep(pause := min(pause * 1.4, _LONGEST_PAUSE))
                job = self.request("GET", job["url"]).json()
                bar.n = job["progress"]
                bar.set_description(job["message"] or job["title"])
        if job["status"] != "done":
            raise AssayError(job["error"] or "The job was cancelled.")
        return job["result"] or {}

    def _table(self, path: str) -> pd.DataFrame:
        frame = pd.read_parquet(io.BytesIO(self.request("GET", path, params={"format": "parquet"}).content))
        return frame.set_index(frame.columns[0])

    def _items(self, path: str) -> list[dict[str, Any]]:
        items: list[dict[str, Any]] = []
        while True:
            page = self.request("GET", path, params={"offset": len(items)}).json()
            items += page["items"]
            if len(items) >= page["count"]:
                return items

    def _version(self, number: int | None) -> str:
        number = number or max((each["number"] for each in self._items("codebook/versions/")), default=None)
        if number is None:
            raise AssayError("The project has no published codebook yet.")
        return f"codebook/versions/{number}/"
