"""The dashboard over HTTP: 13,000 units, 10 coders and 20 variables, with retests and a reference.

It times opening the pages, the wait until a new coding shows, and saves with and without a watcher.
Run: python -m benchmarks.dashboard
"""

import json
import os
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import django
import httpx
import numpy as np

from tests.servers import installation, wait_until

UNITS, CODERS, RETESTS, REFERENCE, STILL_TO_CODE = 13_000, 10, 100, 200, 100
CATEGORIES = np.array([2, 5, 5, 8] * 5)
TYPES = ["binary", "nominal", "ordinal", "nominal"] * 5
NAMES = [f"v{number}" for number in range(len(CATEGORIES))]
POLL_SECONDS = 0.7
# The whole team saves five times a second, which is about ten times a real team's pace.
SAVES, SECONDS_BETWEEN_SAVES = 100, 0.2


def open_study() -> tuple[int, int, list[str]]:
    """The project's and the round's ids, and the tokens of the coders and the researcher's session."""
    from annotation.accounts.tokens import create_token
    from annotation.bulk import insert_rows
    from annotation.models import Coding
    from annotation.rounds.opening import open_round
    from annotation.rounds.options import NewRound
    from tests.clients import page_client
    from tests.study import add_member, make_study

    study = make_study()
    study.coders += [add_member(study.project, f"coder-{n}", "coder") for n in range(4, CODERS + 1)]
    variables = [
        {"name": name, "type": kind, "categories": [{"code": str(code)} for code in range(count)]}
        for name, kind, count in zip(NAMES, TYPES, CATEGORIES, strict=True)
    ]
    study.publish({"variables": variables})
    units = study.add_units(UNITS)
    round_ = open_round(member=study.owner, options=NewRound(units="all", retest_units=RETESTS))
    done = round_.assignments.filter(position__lt=UNITS + RETESTS - STILL_TO_CODE)
    turns = np.array(done.values_list("pk", "unit_id"))
    rng = np.random.default_rng(0)
    truth = rng.integers(CATEGORIES, size=(units[-1].pk + 1, len(NAMES)))
    shape = len(turns), len(NAMES)
    right = rng.random(shape) < np.linspace(0.75, 0.95, len(NAMES))
    answers = np.where(right, truth[turns[:, 1]], rng.integers(CATEGORIES, size=shape)).astype(str).tolist()
    rows = [
        (pk, json.dumps(dict(zip(NAMES, row, strict=True))), rng.lognormal(3, 0.5))
        for pk, row in zip(turns[:, 0].tolist(), answers, strict=True)
    ]
    insert_rows(Coding, ["assignment_id", "answers", "active_seconds"], rows)
    done.update(state="done")
    known = [
        (u, study.owner, dict(zip(NAMES, map(str, truth[u.pk]), strict=True))) for u in units[:REFERENCE]
    ]
    study.add_codings(round_, known, "reference")
    secrets = [create_token(user=coder.user, name="benchmark")[1] for coder in study.coders]
    cookies = page_client(study.researcher.user).cookies
    return study.project.pk, round_.pk, [*secrets, "; ".join(f"{k}={v.value}" for k, v in cookies.items())]


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def code(work: str, tokens: list[str]) -> list[float]:
    """How long each save took."""
    seconds = []
    with httpx.Client(trust_env=False, timeout=60) as client:
        for turn in range(SAVES):
            headers = {"Authorization": f"Bearer {tokens[turn % len(tokens)]}"}
            assignment = client.post(work, headers=headers).json()["queue"][0]
            coding = {"assignment": assignment, "answers": dict.fromkeys(NAMES, "0")}
            response = client.post(work + "codings/", json=coding, headers=headers).raise_for_status()
            seconds.append(response.elapsed.total_seconds())
            time.sleep(SECONDS_BETWEEN_SAVES)
    return seconds


def watch(client: httpx.Client, page: str, stop: Event) -> list[tuple[float, int]]:
    """Poll as the page does. Returns when each version of the figures showed, and its count of codings."""
    seen, shown = "", {}
    while not stop.wait(POLL_SECONDS):
        response = client.get(page, headers={"X-Seen": seen})
        if match := re.search(r'data-seen="([^"]+)".*?From ([\d,]+) independent', response.text, re.DOTALL):
            seen = match[1]
            shown.setdefault(int(match[2].replace(",", "")), time.time())
    return [(at, count) for count, at in shown.items()]


def regular_save_times(round_id: int) -> list[float]:
    """When each coding that the page counts was saved, in order."""
    from annotation.models import Coding

    codings = Coding.objects.filter(assignment__round=round_id, assignment__kind="regular").order_by("pk")
    return [at.timestamp() for at in codings.values_list("saved_at", flat=True)]


def refresh_cpu_seconds(round_id: int) -> float:
    """Of a worker that has computed the round before. Unlike the waits, this holds on a busy machine."""
    from annotation.models import Round
    from annotation.reliability.compute import compute_summary

    round_ = Round.objects.get(pk=round_id)
    compute_summary(round_)
    start = time.process_time()
    compute_summary(round_)
    return time.process_time() - start


def describe(seconds: list[float]) -> str:
    median, high = np.quantile(seconds, [0.5, 0.95]) * 1000
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms"


def main() -> None:
    with TemporaryDirectory() as folder, installation(Path(folder)) as site:
        site.start()
        os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="assay_site.settings")
        django.setup()
        project, round_id, (*tokens, cookie) = open_study()
        client = httpx.Client(base_url=site.url, headers={"Cookie": cookie}, trust_env=False, timeout=60)
        overview = f"/projects/{project}/reliability/"
        page = f"{overview}{round_id}/"
        pages = {
            "The round": page,
            "All rounds": overview,
            "One variable": f"{page}?variable=v3",
            "Retests": f"{page}?tab=retest",
            "Units behind a cell": f"{page}units/?variable=v3",
        }
        for title, url in pages.items():
            first = timed(lambda u=url: wait_until(lambda: "Computing" not in client.get(u).text, "figures"))
            later = [timed(lambda u=url: client.get(u).raise_for_status()) for _ in range(20)]
            print(f"{title}: {describe(later)} (first time {first:.1f} s)")

        work = f"{site.url}/api/v1/projects/{project}/rounds/{round_id}/work/"
        print(f"A save, nobody watching: {describe(code(work, tokens))}")
        wait_until(lambda: ">Live<" in client.get(page).text, "current figures")
        stop, start = Event(), time.time()
        with ThreadPoolExecutor(1) as thread:
            watcher = thread.submit(watch, client, page, stop)
            print(f"A save, dashboard open: {describe(code(work, tokens))}")
            wait_until(lambda: ">Live<" in client.get(page).text, "current figures")
            time.sleep(2 * POLL_SECONDS)
            stop.set()
        waits = [
            min(at for at, count in watcher.result() if count >= number) - saved
            for number, saved in enumerate(regular_save_times(round_id), start=1)
            if saved > start
        ]
        print(f"One refresh: {refresh_cpu_seconds(round_id):.2f} s of CPU. Load: {os.getloadavg()[0]:.1f}")
        median, longest = statistics.median(waits), max(waits)
        print(f"From a save to the page: median {median:.1f} s, longest {longest:.1f} s")


if __name__ == "__main__":
    main()
