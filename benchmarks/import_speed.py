"""Imports and exports through the API of a real server: time, peak memory, and how long others wait to write.

Run: python -m benchmarks.import_speed [UNITS [FORMAT]]. Linux only; the texts are generated.
"""

import random
import statistics
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from assay.tables.writing import export_format, write_table
from benchmarks.startup import cpu_seconds, processes
from tests.servers import Installation, installation, wait_until

WORDS = 30
BATCH = 20_000


def texts(count: int) -> Iterator[pd.DataFrame]:
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefghijklmnopqrsté", k=draw.randint(2, 9))) for _ in range(5000)]
    for start in range(0, count, BATCH):
        numbers = range(start, min(start + BATCH, count))
        rows = [(f"doc-{n}", " ".join(draw.choices(words, k=WORDS)), f"outlet {n % 7}") for n in numbers]
        yield pd.DataFrame(rows, columns=["id", "text", "outlet"])


def codings(units: int) -> pd.DataFrame:
    draw = random.Random(0)
    rows = [(f"doc-{n}", f"coder-{c}", *draw.choices("abcd", k=3)) for n in range(units) for c in range(3)]
    return pd.DataFrame(rows, columns=["id", "coder", "first", "second", "third"])


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000


@contextmanager
def measured(site: Installation, title: str) -> Iterator[None]:
    """Meanwhile a project is renamed ten times a second, which takes the same lock as a coder's save."""
    other = site.api.post("projects/", json={"name": "Other"}).json()["id"]
    waits: list[float] = []
    stop = threading.Event()

    def write() -> None:
        while not stop.wait(0.1 * bool(waits)):
            began = time.perf_counter()
            site.api.patch(f"projects/{other}/", json={"name": f"Other {len(waits)}"}).raise_for_status()
            waits.append(time.perf_counter() - began)

    pids = processes(site.processes[0].pid)
    writer = threading.Thread(target=write)
    cpu, began = sum(map(cpu_seconds, pids)), time.perf_counter()
    writer.start()
    try:
        yield
    finally:
        seconds = time.perf_counter() - began
        stop.set()
        writer.join()
    pids = processes(site.processes[0].pid)
    print(
        f"{title}: {seconds:.2f} s ({sum(map(cpu_seconds, pids)) - cpu:.2f} s of CPU); peak memory "
        f"{' + '.join(f'{peak_megabytes(pid):.0f}' for pid in pids)} MB; other writes took "
        f"{statistics.median(waits or [0]) * 1000:.0f} ms, at most {max(waits, default=0) * 1000:.0f} ms",
        flush=True,
    )


def upload(site: Installation, url: str, path: Path) -> None:
    with path.open("rb") as file:
        job = site.url + site.api.post(url, files={"file": file}).raise_for_status().json()["job"]["url"]
    wait_until(lambda: site.api.get(job).json()["finished_at"], "the import", seconds=1800)
    if error := site.api.get(job).json()["error"]:
        sys.exit(error)


def download(site: Installation, url: str) -> None:
    with site.api.stream("GET", url, timeout=1800) as response:
        for _ in response.raise_for_status().iter_bytes():
            pass


def main(units: str = "100000", format: str = "csv") -> None:
    count, coded = int(units), min(int(units), 10_000)
    with TemporaryDirectory() as folder, installation(Path(folder)) as site:
        files = {kind: Path(folder) / f"{kind}.{format}" for kind in ("units", "codings")}
        for path, chunks in zip(files.values(), (texts(count), codings(coded)), strict=True):
            with path.open("wb") as file:
                write_table(chunks, file, export_format(path.name))
        site.start()
        wait_until(lambda: site.get("/healthz").json()["worker"] == "ok", "the worker")
        # The first of each also loads pandas.
        for turn in ("first", "second") if count <= 100_000 else ("first",):
            project = f"projects/{site.api.post('projects/', json={'name': turn}).json()['id']}/"
            for kind, size in (("units", count), ("codings", coded * 3)):
                with measured(site, f"Import {size:,} {kind}, {turn} time"):
                    upload(site, f"{project}imports/{kind}/", files[kind])
                with measured(site, f"Export {size:,} {kind}, {turn} time"):
                    download(site, f"{project}exports/{kind}/?format={format}")


if __name__ == "__main__":
    main(*sys.argv[1:])
