"""Saves over HTTP while much else goes on. DATABASE_URL runs it on PostgreSQL, and REDIS_URL adds Redis.

python -m benchmarks.speed.load crowd|dashboard
"""

import argparse
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Event

import httpx
import numpy as np

from benchmarks.speed.ours import browser_of, coding_screen, prepare_upload, use
from benchmarks.speed.processes import cpu_seconds, family, peak_megabytes, timed
from benchmarks.speed.product import Cycle
from benchmarks.speed.scaling import SIZES
from tests.generated import Size, answers
from tests.servers import Installation, installation, wait_until
from tests.services import free_port

CROWD, BESIDE_A_JOB = Size(units=1_000_000, coded=500, coders=200, variables=20), 50
SECONDS_BETWEEN_SAVES, CROWD_SECONDS, DASHBOARD_SECONDS = 2, 60, 30
GOLD_UNITS, PREDICTED = 1300, 3
POLL_SECONDS = 0.7
ANSWERS = answers(np.arange(1000), CROWD, seed=0).to_dict("records")


@contextmanager
def coding(title: str, site: Installation, screens: list[Cycle]) -> Iterator[list[float]]:
    """Each coder saves every two seconds during the block. Yields the times at which saves were acknowledged.

    A wait counts from when the save was due, so a slow answer does not thin out the load.
    """
    waits, saved, errors, stop = [], [], [], Event()

    def work(number: int) -> None:
        random = Random(number)
        due = time.perf_counter() + random.uniform(0, SECONDS_BETWEEN_SAVES)
        while not stop.wait(due - time.perf_counter()):
            try:
                screens[number](random.choice(ANSWERS))
                saved.append(time.perf_counter())
            except (AssertionError, httpx.HTTPError) as error:
                errors.append(error)
            waits.append(time.perf_counter() - due)
            due += SECONDS_BETWEEN_SAVES

    web = site.processes[0].pid
    cpu, start = cpu_seconds(web), time.perf_counter()
    with ThreadPoolExecutor(len(screens)) as threads:
        coders = threads.map(work, range(len(screens)))
        try:
            yield saved
        finally:
            stop.set()
        list(coders)
    seconds = time.perf_counter() - start
    median, high, longest = np.quantile(waits, [0.5, 0.95, 1]) * 1000
    print(
        f"{len(screens)} coders, {title}: {len(saved):,} saves in {seconds:.0f} s, {len(errors)} errors; "
        f"median {median:.0f} ms, p95 {high:.0f} ms, longest {longest:.0f} ms; "
        f"the first web process used {(cpu_seconds(web) - cpu) / seconds:.0%} of a core",
        *errors[:1],
        flush=True,
    )


def start(site: Installation, coders: int, project: int, round_: int) -> list[Cycle]:
    site.start()
    wait_until(lambda: site.get("/healthz").json()["worker"] == "ok", "the worker")
    return [coding_screen(browser_of(site.url, f"coder-{n + 1}"), project, round_) for n in range(coders)]


def at_a_second_web_process(site: Installation, coders: range, project: int, round_: int) -> list[Cycle]:
    site.start_web(port := free_port())
    wait_until(lambda: f":{port}/" in site.output, "the second web process")
    url = f"http://127.0.0.1:{port}"
    return [coding_screen(browser_of(url, f"coder-{n + 1}"), project, round_) for n in coders]


def crowd(site: Installation) -> None:
    from annotation.models import Coding
    from tests.sized_study import SizedStudy

    made = SizedStudy(CROWD).add_texts()
    run = made.predictions(seed=2, variables=PREDICTED)
    gold = made.predictions(seed=3, variables=PREDICTED).sample(GOLD_UNITS, random_state=0)
    made.call("", "imports/gold/?drawn_at_random=true", table=gold)
    project, round_ = made.values["project"], made.call("", "rounds/", {"units": CROWD.coded})["id"]
    screens = start(site, CROWD.coders, project, round_)
    with coding("one web process", site, screens) as first:
        time.sleep(CROWD_SECONDS)
    moved = at_a_second_web_process(site, range(CROWD.coders // 2, CROWD.coders), project, round_)
    with coding("two web processes", site, screens[: -len(moved)] + moved) as shared:
        time.sleep(CROWD_SECONDS)
    owner = browser_of(site.url, "owner")
    uploads = [prepare_upload(owner, made.study.api("runs/"), run.iloc[turn:]) for turn in range(3)]
    with coding("a million predictions being scored", site, screens[:BESIDE_A_JOB]) as second:
        print("Upload to score:", ", ".join(f"{timed(upload)[0]:.1f} s" for upload in uploads))
    assert Coding.objects.count() == len(first) + len(shared) + len(second)
    score = made.study.api(f"scores/{made.study.project.runs.last().scores.get().pk}/")
    for path in ("units/", "shares/", "shares/?column=outlet"):
        print(f"First request for {path}: {timed(owner.get, score + path)[0]:.1f} s")
    pids = [pid for process in site.processes for pid in family(process.pid)]
    print("Peak memory, the web process first:", ", ".join(f"{peak_megabytes(pid):.0f} MB" for pid in pids))


def watcher(browser: httpx.Client, page: str, shown: dict[int, float]) -> Callable[[], int]:
    """One poll as the page makes it. `shown` gets the time at which each count of codings first showed."""
    seen = {"X-Seen": ""}

    def poll() -> int:
        text = browser.get(page, headers=seen).text
        if match := re.search(r'data-seen="([^"]+)".*?From ([\d,]+) independent', text, re.DOTALL):
            seen["X-Seen"] = match[1]
            shown.setdefault(int(match[2].replace(",", "")), time.perf_counter())
        time.sleep(POLL_SECONDS)
        return max(shown, default=0)

    return poll


def dashboard(site: Installation) -> None:
    from annotation.models import Coding
    from tests.sized_study import SizedStudy

    size = SIZES["middle"]
    made = SizedStudy(size).add_texts().add_open_round()
    project, round_ = made.values["project"], made.values["round"]
    screens, owner = start(site, size.coders, project, round_), browser_of(site.url, "owner")
    with coding("nobody watching", site, screens):
        time.sleep(DASHBOARD_SECONDS / 2)

    counted = Coding.objects.filter(assignment__round=round_, assignment__kind="regular").order_by("pk")
    shown: dict[int, float] = {}
    poll = watcher(owner, made.study.page(f"reliability/{round_}/"), shown)
    before = counted.count()
    print(f"A worker's first figures: {timed(wait_until, lambda: poll() == before, 'the figures')[0]:.1f} s")
    with coding("the dashboard open", site, screens):
        end = time.monotonic() + DASHBOARD_SECONDS
        wait_until(lambda: poll() and time.monotonic() > end, "the end")
    offset, saved = (
        time.time() - time.perf_counter(),
        list(counted.values_list("saved_at", flat=True)[before:]),
    )
    wait_until(lambda: poll() == before + len(saved), "the last figures")
    waits = [
        min(at for count, at in shown.items() if count >= number) + offset - at_save.timestamp()
        for number, at_save in enumerate(saved, start=before + 1)
    ]
    print(f"From a save to the dashboard: median {np.median(waits):.1f} s, longest {max(waits):.1f} s")

    with coding(f"a round of {size.coded * size.coders:,} assignments opening", site, screens):
        owner.post(made.study.api("rounds/"), json={"units": size.coded})
        time.sleep(SECONDS_BETWEEN_SAVES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    scenes = {"crowd": crowd, "dashboard": dashboard}
    parser.add_argument("scene", choices=scenes)
    scene = scenes[parser.parse_args().scene]
    with TemporaryDirectory() as folder, installation(Path(folder)) as site:
        use(site)
        scene(site)


if __name__ == "__main__":
    main()
