"""The people of benchmarks/faults.py. They use only the API, and note each promise that it breaks."""

import csv
import io
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from threading import Event
from typing import Any
from uuid import uuid4

import httpx

CODEBOOK = {"variables": [{"name": "tone", "type": "nominal", "categories": [{"code": c} for c in "abc"]}]}
# Imports are written 5,000 rows at a time, so each of these takes several transactions.
UNITS, CODED_UNITS, VOTERS = 12_000, 2_000, 3
PATIENCE_SECONDS = 180


@dataclass
class Record:
    counts: Counter[str] = field(default_factory=Counter)
    broken: list[str] = field(default_factory=list)
    finish: Event = field(default_factory=Event)
    job_ended: Event = field(default_factory=Event)

    def expect(self, found: object, allowed: Sequence[object], what: str) -> None:
        if found not in allowed:
            self.broken.append(f"{what}: {found!r:.300}, and not {allowed!r:.300}")


@dataclass
class User:
    http: httpx.Client
    record: Record

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Repeat the request while the server is away or says that it is, as the coding screen does."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                answer = self.http.request(method, path, **options)
                if answer.status_code < 500:
                    return answer
                self.record.expect(answer.status_code, [502, 503], f"The status of {method} {path}")
            except httpx.TransportError:
                pass
            self.record.counts["requests sent again"] += 1
            time.sleep(0.3)
        raise TimeoutError(f"{method} {path} got no answer")

    def ask(self, method: str, path: str, **options: Any) -> Any:
        answer = self.send(method, path, **options)
        assert answer.is_success, f"{method} {path}: {answer.text}"
        return answer.json()


class Coder(User):
    def code(self, round_: str, name: str, random: Random) -> list[tuple[str, ...]]:
        """Returns each acknowledged save as (coder, text, answer, comment). One in ten is then corrected."""
        saved = []
        while not self.record.finish.wait(random.uniform(0, 0.8)):
            unit = self.ask("POST", f"{round_}work/")["units"][0]
            for _ in range(1 + (random.random() < 0.1)):
                mark, tone = str(uuid4()), random.choice("abc")
                coding = {"assignment": unit["assignment"], "answers": {"tone": tone}, "comment": mark}
                self.ask("POST", f"{round_}work/codings/", json=coding | {"request_id": mark})
                saved.append((name, unit["text"], tone, mark))
        return saved


class Researcher(User):
    def new_project(self) -> str:
        project = f"/api/v1/projects/{self.ask('POST', '/api/v1/projects/', json={'name': 'Faults'})['id']}/"
        self.ask("POST", f"{project}codebook/versions/", json={"codebook": CODEBOOK})
        return project

    def import_texts(self, project: str) -> None:
        rows = ((n, f"Text {n}", "first" if n in (0, UNITS - 1) else "") for n in range(UNITS))
        self._import(
            project, "imports/units/", ("id", "text", "edge"), rows, "units/?column=edge&value=first"
        )

    def run_studies(self, random: Random) -> None:
        while not self.record.finish.is_set():
            self.run_study(random)
            self.record.counts["studies from texts to score"] += 1

    def table(self, path: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.send("GET", path).content.decode("utf-8-sig"))))

    def run_study(self, random: Random) -> None:
        project, expect = self.new_project(), self.record.expect
        self.import_texts(project)
        later = ((n, "later" if n in (0, UNITS - 1) else "middle") for n in range(UNITS))
        self._import(project, "imports/units/?text=", ("id", "wave"), later, "units/?column=wave&value=later")
        units = self.table(f"{project}exports/units/")
        expect((len(units), sum(bool(unit["wave"]) for unit in units)), [(UNITS, UNITS)], "Units")

        truth = [random.choice("abc") for _ in range(CODED_UNITS)]
        votes = ((n, f"voter-{v}", tone) for n, tone in enumerate(truth) for v in range(VOTERS))
        round_ = self._import(project, "imports/codings/", ("id", "coder", "tone"), votes)["rounds"][0]["id"]
        expect(len(self.table(f"{project}exports/codings/")), [CODED_UNITS * VOTERS], "Imported codings")

        self._freeze_gold_set(project, round_)
        guesses = [random.choice("abc") for _ in range(UNITS)]
        score = self._work(f"{project}runs/", files=_file(("id", "tone"), enumerate(guesses)))["score_url"]
        accuracy = self.ask("GET", score)["variables"]["tone"]["accuracy"]["value"]
        expect(
            round(accuracy * CODED_UNITS),
            [sum(map(str.__eq__, truth, guesses, strict=False))],
            "Right predictions",
        )
        expect([len(run["scores"]) for run in self.ask("GET", f"{project}runs/")["items"]], [[1]], "Scores")
        logged = Counter(event["action"] for event in self.ask("GET", f"{project}log/")["items"])
        expect([logged[kind] for kind in ("imported", "gold_frozen", "run_uploaded")], [[3, 1, 1]], "The log")

    def _freeze_gold_set(self, project: str, round_: int) -> None:
        draft = self.ask("POST", f"{project}gold-sets/", json={"rounds": [round_]})
        gold_set = f"{project}gold-sets/{draft['id']}/"
        if self._follow(draft["job"])["status"] != "done":
            self._work(f"{gold_set}count/")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.ask("GET", gold_set)["frozen_at"]:
            # If the answer to a freeze was lost, asking again is refused.
            answer = self.send("POST", f"{gold_set}freeze/", json={})
            assert answer.is_success or time.monotonic() < deadline, answer.text
            self._follow(answer.json()["job"]) if answer.is_success else time.sleep(0.3)

    def _import(
        self, project: str, path: str, columns: Sequence[str], rows: Iterable[Any], edges: str = ""
    ) -> Any:
        """`edges` lists the file's first and last unit, which must appear together."""

        def look() -> None:
            if edges:
                self.record.expect(len(self.ask("GET", project + edges)["items"]), [0, 2], f"Half of {path}")
            elif self.ask("GET", f"{project}rounds/")["count"]:
                shown = len(self.table(f"{project}exports/codings/"))
                self.record.expect(shown, [CODED_UNITS * VOTERS], f"Half of {path}")
            self.record.counts["looks at a running import"] += 1

        return self._work(project + path, look, files=_file(columns, rows))

    def _work(self, path: str, look: Any = lambda: None, **options: Any) -> Any:
        """The job's result. A job that fails is asked for again, as its user would."""
        while True:
            is_calm = self.record.finish.is_set()
            job = self._follow(self.ask("POST", path, **options)["job"], look)
            if job["status"] == "done":
                return job["result"]
            assert not is_calm, f"{path} fails without a fault: {job['error']}"

    def _follow(self, job: Any, look: Any = lambda: None) -> Any:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not job["finished_at"]:
            assert time.monotonic() < deadline, f"This job hangs: {job}"
            time.sleep(0.2)
            job = self.ask("GET", job["url"])
            look()
        self.record.job_ended.set()
        return job


def _file(columns: Sequence[str], rows: Iterable[Any]) -> dict[str, tuple[str, str]]:
    text = io.StringIO()
    csv.writer(text).writerows([columns, *rows])
    return {"file": ("table.csv", text.getvalue())}
