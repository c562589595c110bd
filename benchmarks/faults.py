"""Kill Assay's processes and restart its services at random moments, while people work. Linux only.

python -m benchmarks.faults [--database postgresql|sqlite] [--faults 200] [--seed 1]

Exits with status 1 if a coding is lost or doubled, a job hangs or fails for another cause than the faults,
half an import shows, a score is wrong, or a request ends in a server error other than 503.
"""

import argparse
import os
import signal
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from random import Random
from subprocess import Popen
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psycopg

from benchmarks.fault_users import PATIENCE_SECONDS, Coder, Record, Researcher
from tests.servers import Installation, sign_up, wait_until
from tests.services import Postgres, Redis, Service, children, running

CODERS = 4
LONGEST_CALM_SECONDS = 3
# Then a job may end in peace, so that studies advance on a slow machine too.
FAULTS_IN_A_ROW = 4
# Short, so that jobs recover between faults.
LEASE_SECONDS = "3"

Faults = dict[str, Callable[[], None]]


def kill_and_start(site: Installation, role: str, start: Callable[[], object]) -> None:
    process = _process(site, role)
    process.kill()
    process.wait()
    site.processes.remove(process)
    started = site.output.count("Press Ctrl-C")
    start()
    # A command that finds no database as it starts says so and ends, which is left to a service manager.
    wait_until(lambda: site.output.count("Press Ctrl-C") > started, f"assay {role}", PATIENCE_SECONDS)


def kill_workers(site: Installation, role: str) -> None:
    """The processes that run the jobs. Their parent starts others."""
    for pid in wait_until(lambda: children(_process(site, role)), "a worker"):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def restart(service: Service, how: signal.Signals, random: Random) -> None:
    service.stop(how)
    time.sleep(random.uniform(0, 2))
    service.start()


def _process(site: Installation, role: str) -> Popen[bytes]:
    return next(process for process in site.processes if role in process.args)


def install(stack: ExitStack, database: str, random: Random) -> tuple[Installation, Faults]:
    environment = {"ASSAY_JOB_LEASE_SECONDS": LEASE_SECONDS, "DATABASE_URL": "", "REDIS_URL": ""}
    faults: Faults = {}
    if database == "postgresql":
        postgres, redis = stack.enter_context(running(Postgres)), stack.enter_context(running(Redis))
        environment |= {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        faults["Redis killed"] = partial(restart, redis, signal.SIGKILL, random)
        faults["PostgreSQL restarted"] = partial(restart, postgres, signal.SIGINT, random)
        faults["PostgreSQL crashed"] = partial(restart, postgres, signal.SIGQUIT, random)
    site = Installation(Path(stack.enter_context(TemporaryDirectory())), environment)
    stack.callback(site.stop)
    site.start()
    faults["web process killed"] = partial(kill_and_start, site, "serve", lambda: site.start_web(site.port))
    faults["workers killed"] = partial(kill_workers, site, "serve" if database == "sqlite" else "worker")
    if database == "postgresql":
        faults["`assay worker` killed"] = partial(kill_and_start, site, "worker", site.start_worker)
    return site, faults


def is_healthy(site: Installation) -> bool:
    with suppress(httpx.TransportError):
        return bool(site.get("/healthz").is_success)
    return False


def query(site: Installation, sql: str) -> list[Any]:
    url = site.environment["DATABASE_URL"]
    with closing(psycopg.connect(url) if url else sqlite3.connect(site.data / "assay.sqlite3")) as database:
        return list(database.execute(sql))


def check_jobs(site: Installation, record: Record) -> None:
    """From the table, since the API does not list the jobs that refresh reliability."""
    unfinished = "SELECT id FROM assay_jobs_job WHERE finished_at IS NULL"
    wait_until(lambda: not query(site, unfinished), "every job to end", PATIENCE_SECONDS)
    jobs = query(site, "SELECT kind, status, attempts, error FROM assay_jobs_job WHERE NOT housekeeping")
    for _, status, attempts, _ in jobs:
        record.counts[f"jobs {status}" + " after an interruption" * (status == "done" and attempts > 1)] += 1
    for kind, error in query(site, "SELECT kind, error FROM assay_jobs_job WHERE status != 'done'"):
        record.expect("was interrupted" in error, [True], f"{kind} failed with “{error}”")
    if not site.environment["DATABASE_URL"]:
        record.expect(query(site, "PRAGMA integrity_check"), [[("ok",)]], "SQLite's own check")


def check_codings(researcher: Researcher, project: str, acknowledged: list[tuple[str, ...]]) -> None:
    rows = researcher.table(f"{project}exports/codings/?revisions=true&texts=true")
    stored = Counter((row["coder"], row["text"], row["tone"], row["comment"]) for row in rows)
    record = researcher.record
    record.counts["codings acknowledged"] = len(acknowledged)
    record.expect(list(Counter(acknowledged) - stored), [[]], "Lost codings")
    record.expect(list(stored - Counter(acknowledged)), [[]], "Codings stored twice, or never sent")
    counting = Counter((row["coder"], row["round"], row["unit"]) for row in rows if row["counts"] == "true")
    record.expect(set(counting.values()), [{1}], "Codings that count, for each coder and unit")


def run(site: Installation, faults: Faults, count: int, random: Random) -> Record:
    record = Record()
    client = partial(httpx.Client, base_url=site.url, timeout=60, trust_env=False)
    researcher = Researcher(client(headers=site.api.headers), record)
    project = researcher.new_project()
    researcher.import_texts(project)
    coders = {}
    for name in (f"coder-{number}" for number in range(CODERS)):
        link = researcher.ask("POST", f"{project}invitations/", json={})["url"]
        coders[name] = Coder(sign_up(client(), link, name), record)
    members = [m["id"] for m in researcher.ask("GET", f"{project}members/")["items"] if m["name"] in coders]
    rounds = []
    for half, design in enumerate(({"kind": "all"}, {"kind": "first_come", "coders_per_unit": 1})):
        options = {"units": "all", "design": design, "coders": members[half::2]}
        rounds.append(f"{project}rounds/{researcher.ask('POST', f'{project}rounds/', json=options)['id']}/")

    with ThreadPoolExecutor(CODERS + 1) as threads:
        coding = [
            threads.submit(coder.code, rounds[number % 2], name, Random(random.random()))
            for number, (name, coder) in enumerate(coders.items())
        ]
        studies = threads.submit(researcher.run_studies, Random(random.random()))
        # Every kind comes up in turn, so that a short run has them all.
        turns = [name for _ in range(count) for name in random.sample(sorted(faults), len(faults))]
        try:
            for number, name in enumerate(turns[:count], 1):
                if number % FAULTS_IN_A_ROW == 0:
                    record.job_ended.clear()
                    record.job_ended.wait(PATIENCE_SECONDS)
                time.sleep(random.uniform(0, LONGEST_CALM_SECONDS))
                if any(work.done() for work in (*coding, studies)):
                    break
                print(f"{number}: {name}", file=sys.stderr)
                researcher.send("GET", f"{rounds[0]}reliability/?wait=false")
                faults[name]()
                record.counts[f"faults: {name}"] += 1
                wait_until(lambda: is_healthy(site), f"recovery after: {name}", PATIENCE_SECONDS)
        finally:
            record.finish.set()
    studies.result()
    check_codings(researcher, project, [saved for own in coding for saved in own.result()])
    check_jobs(site, record)
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["postgresql", "sqlite"], default="postgresql")
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--log", type=Path, help="Keep what the server and its workers printed in this file.")
    given = parser.parse_args()
    random = Random(given.seed)
    with ExitStack() as stack:
        site, faults = install(stack, given.database, random)
        if given.log:
            stack.callback(lambda: given.log.write_text(site.output))
        record = run(site, faults, given.faults, random)
    for name, count in sorted(record.counts.items()):
        print(f"{count:>8,}  {name}")
    print(f"{len(record.broken):>8,}  broken promises", *Counter(record.broken), sep="\n")
    sys.exit(bool(record.broken))


if __name__ == "__main__":
    main()
