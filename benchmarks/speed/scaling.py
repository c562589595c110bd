"""Time every job, page, endpoint and command on a simulated study. DATABASE_URL runs it on PostgreSQL.

python -m benchmarks.speed.scaling small|middle|large

Requests and jobs run in this process, with the libraries already loaded. Commands run as they do for a user.
"""

import argparse
import json
import os
import pkgutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.speed.ours import use
from benchmarks.speed.processes import peak_megabytes, reset_peak, timed
from tests.generated import Size, answers, codings, variables
from tests.servers import Installation, installation

SIZES = {
    "small": Size(units=1300, coded=130, coders=10, variables=20),
    "middle": Size(units=130_000, coded=13_000, coders=10, variables=20),
    "large": Size(units=1_300_000, coded=130_000, coders=10, variables=20),
}
# A read is repeated until that has taken this long, and at most five times.
SECONDS_TO_REPEAT = 1


def load_libraries() -> None:
    for package in map(import_module, ("assay", "annotation", "evaluation")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.startswith("assay.analogies"):
                import_module(module.name)
    render, altair = import_module("assay.charts.render"), import_module("altair")
    render.to_svg(altair.Chart().mark_point())


@contextmanager
def step(title: str) -> Iterator[None]:
    before = reset_peak(os.getpid())
    start, cpu = time.perf_counter(), time.process_time()
    yield
    seconds, grown = time.perf_counter() - start, peak_megabytes(os.getpid()) - before
    print(f"{seconds:9.2f} s {time.process_time() - cpu:7.2f} s of CPU {grown:+6.0f} MB  {title}", flush=True)


def as_after_a_start(values: dict[str, Any]) -> None:
    """Forget what only the worker would hold, and the analyses that the report has stored."""
    from annotation.reliability.snapshot import _last_comparisons
    from evaluation.models import Analysis, Score
    from evaluation.planning.gaps import gold_labels
    from evaluation.scores.view import ScoreView

    Analysis.objects.all().delete()
    # Freezing leaves a packed gold set behind, and this makes it again.
    gold_labels(ScoreView(Score.objects.get(pk=values["score"])))
    _last_comparisons.cache_clear()


def time_requests(values: dict[str, Any], only: str) -> None:
    from django.contrib.auth.models import User
    from django.db import connection

    from assay_jobs.running import run_jobs
    from tests.clients import page_client
    from tests.sized_study import requests_to

    as_after_a_start(values)
    print("\n    First     Again   Its jobs  Memory  Status")
    slowest: dict[str, list[tuple[float, str]]] = {}
    for request in (request for request in requests_to(values) if only in request.title):
        client, reads = page_client(User.objects.get(username=request.user)), request.route.method == "GET"
        client.raise_request_exception = False
        before = reset_peak(os.getpid())
        first, status = timed(request.send, client)
        grown = peak_megabytes(os.getpid()) - before
        jobs, ran = timed(run_jobs)
        times: list[float] = []
        while reads and len(times) < 5 and sum(times) < SECONDS_TO_REPEAT:
            seconds, status = timed(request.send, client)
            times.append(seconds)
        again = float(np.median(times or [first]))
        cells = (f"{seconds * 1000:7.0f} ms" for seconds in (first, again, jobs * bool(ran)))
        print(*cells, f"{grown:+5.0f} MB", status, request.title, flush=True)
        kind = "Writes" if not reads else "Reading endpoints" if "api" in request.route.url else "Pages"
        slowest.setdefault(f"{kind}, first time", []).append((first, request.title))
        slowest.setdefault(f"{kind}, again", []).append((again, request.title))
    for kind, found in slowest.items():
        median, (longest, title) = np.median([seconds for seconds, _ in found]), max(found)
        print(f"{len(found)} {kind}: median {median * 1000:.0f} ms, slowest {longest * 1000:.0f} ms, {title}")
    connection.close()


def time_copy(made: Any) -> None:
    """Restore the archive as a second project, and delete that."""
    from django.core.files.storage import default_storage

    from evaluation.tasks.archive import archive_path
    from tests.archives import restore

    with default_storage.open(archive_path(made.values["project"], made.values["archive"])) as file:
        archive = file.read()
    with step("Restore an archive"):
        job = restore(made.client, archive, "Copy")
    assert job.status == "done", job.error
    made.call(
        "Delete a project", f"/api/v1/projects/{job.result['project']}/", {"name": "Copy"}, method="delete"
    )


def time_commands(site: Installation, size: Size) -> None:
    with TemporaryDirectory() as name:
        coded, gold, run, backup = (f"{name}/{file}" for file in ("c.csv", "g.csv", "r.csv", "backup.zip"))
        codings(np.arange(1, size.coded + 1), size).to_csv(coded)
        numbers = np.arange(1, size.units + 1)
        answers(numbers, size, seed=2).assign(id=[f"u{n}" for n in numbers]).to_csv(run, index=False)
        levels = [(name, kind.replace("binary", "nominal")) for name, kind, _ in variables(size)]
        columns = ["--unit", "id", *(f"--variable={name}:{level}" for name, level in levels)]
        with installation(Path(name) / "restored") as empty:
            for where, command in (
                (site, ["reliability", coded, "--coder", "coder", *columns]),
                (site, ["gold", coded, "--coder", "coder", "--out", gold, *columns]),
                (site, ["score", "--gold", gold, "--predictions", run, *columns]),
                (site, ["token", "owner"]),
                (site, ["backup", backup]),
                (empty, ["restore", backup]),
            ):
                print(f"{timed(where.command, *command)[0]:9.2f} s  assay {command[0]}", flush=True)


def measure(site: Installation, size: Size, only: str) -> None:
    use(site)
    load_libraries()
    from tests.sized_study import SizedStudy

    kept, made = site.data / "values.json", None
    if not kept.exists():
        made = SizedStudy(size, step).finish()
        kept.write_text(json.dumps(made.values))
    time_requests(json.loads(kept.read_text()), only)
    if made:
        print()
        time_commands(site, size)
        time_copy(made)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument(
        "--keep",
        type=Path,
        help="Keep the study in this folder, and in the very database that DATABASE_URL names. "
        "If it is there already, time only its requests.",
    )
    parser.add_argument("--only", default="", help="Time the requests whose title has this text.")
    given = parser.parse_args()
    if given.keep:
        measure(Installation(given.keep, {}), SIZES[given.size], given.only)
        return
    with TemporaryDirectory() as folder, installation(Path(folder)) as site:
        measure(site, SIZES[given.size], given.only)


if __name__ == "__main__":
    main()
