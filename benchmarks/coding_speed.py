"""Time saving a unit and getting the next, over HTTP against `assay serve`, as the coding screen does it.

python -m benchmarks.coding_speed [--units 16250] [--design all|first_come] [--cycles 200]
"""

import argparse
import http.client
import json
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from uuid import uuid4

import django

from tests.servers import installation

CODERS = 8
ANSWERS = {"relevant": "1", "topic": "jobs", "tone": "1"}


class Coder:
    """A signed-in browser that holds 20 units."""

    def __init__(self, port: int, url: str, session: str) -> None:
        self.connection, self.url = http.client.HTTPConnection("127.0.0.1", port), url
        csrf = "c" * 32
        self.headers = {"Cookie": f"{session}; csrftoken={csrf}", "X-CSRFToken": csrf}
        self.queue = self.post("?prefetch=20", {})["queue"]

    def post(self, path: str, body: dict[str, Any]) -> Any:
        self.connection.request("POST", self.url + path, json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        answer = json.load(response)
        assert response.status == 200, answer
        return answer

    def code(self, cycles: int) -> list[float]:
        times = []
        for _ in range(cycles):
            coding = {"assignment": self.queue[0], "answers": ANSWERS, "request_id": uuid4().hex}
            start = time.perf_counter()
            self.queue = self.post("codings/", coding | {"prefetch": 20, "have": self.queue[1:]})["queue"]
            times.append(time.perf_counter() - start)
        return times


def open_study(units: int, design: str, coded: float) -> tuple[str, list[str]]:
    """A round of eight codings a unit, with the share `coded` of it done. Returns its address and cookies."""
    from django.conf import settings

    from annotation.bulk import insert_rows
    from annotation.models import Coding, Unit
    from annotation.rounds.opening import open_round
    from annotation.rounds.options import Design, NewRound
    from tests.clients import page_client
    from tests.study import add_member, make_study

    study = make_study()
    study.publish()
    coders = study.coders + [add_member(study.project, f"coder-{n}", "coder") for n in range(4, CODERS + 1)]
    insert_rows(Unit, ["key", "text"], ((str(n), "word " * 30) for n in range(units)), project=study.project)
    spread = Design(kind="first_come", coders_per_unit=CODERS) if design == "first_come" else Design()
    start = time.perf_counter()
    round_ = open_round(member=study.owner, options=NewRound(units="all", design=spread))
    print(f"Opened {round_.assignments.count():,} assignments in {time.perf_counter() - start:.2f} s")
    behind = round_.assignments.filter(position__lt=units * coded).exclude(coder=None)
    rows = [(pk, json.dumps(ANSWERS)) for pk in behind.values_list("pk", flat=True)]
    insert_rows(Coding, ["assignment_id", "answers"], rows)
    behind.update(state="done")
    name = settings.SESSION_COOKIE_NAME
    cookies = [f"{name}={page_client(coder.user).cookies[name].value}" for coder in coders]
    return study.api(f"rounds/{round_.pk}/work/"), cookies


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=16_250)
    parser.add_argument("--design", choices=["all", "first_come"], default="all")
    parser.add_argument("--coded", type=float, default=0.5, help="The share that is done, in the design all.")
    parser.add_argument("--cycles", type=int, default=200)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as site:
        site.start()
        os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="assay_site.settings")
        django.setup()
        url, cookies = open_study(given.units, given.design, given.coded)
        coders = [Coder(site.port, url, cookie) for cookie in cookies]
        coders[0].code(20)
        cpu = cpu_seconds(site.processes[0].pid)
        times = coders[0].code(given.cycles)
        cpu = (cpu_seconds(site.processes[0].pid) - cpu) / given.cycles
        print(
            f"One coder: median {statistics.median(times) * 1000:.1f} ms, {cpu * 1000:.1f} ms of server CPU"
        )
        start = time.perf_counter()
        with ThreadPoolExecutor(CODERS) as threads:
            times = [t for own in threads.map(lambda coder: coder.code(given.cycles), coders) for t in own]
        rate = len(times) / (time.perf_counter() - start)
        print(f"{CODERS} coders: {rate:.0f} cycles a second, the slowest in {max(times) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
