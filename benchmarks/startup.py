"""Start to first page, and idle memory and CPU of all processes. Linux only.

Run: python -m benchmarks.startup
"""

import os
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.servers import Installation, installation, wait_until

RUNS = 5
IDLE_SECONDS = 10


def processes(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [pid, *(p for path in lists for child in path.read_text().split() for p in processes(int(child)))]


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def first_page(site: Installation) -> tuple[float, float]:
    """Seconds on the clock, and of the web process's CPU, until a page has arrived."""
    began = time.perf_counter()
    site.start()
    site.get("/", follow_redirects=True).raise_for_status()
    return time.perf_counter() - began, cpu_seconds(site.processes[0].pid)


def report_idle(site: Installation) -> None:
    wait_until(lambda: site.get("/healthz").json()["worker"] == "ok", "the worker")
    time.sleep(2)
    pids = [pid for process in site.processes for pid in processes(process.pid)]
    before = sum(map(cpu_seconds, pids))
    time.sleep(IDLE_SECONDS)
    load = (sum(map(cpu_seconds, pids)) - before) / IDLE_SECONDS
    sizes = [resident_megabytes(pid) for pid in pids]
    print(f"Idle: {sum(sizes):.0f} MB ({' + '.join(f'{size:.0f}' for size in sizes)}), {load:.1%} of a core")


def main() -> None:
    starts: dict[str, list[tuple[float, float]]] = {"New installation": [], "Existing installation": []}
    for run in range(RUNS):
        with TemporaryDirectory() as folder, installation(Path(folder)) as site:
            for timings in starts.values():
                site.stop()
                timings.append(first_page(site))
                if run == 0:
                    report_idle(site)
    for name, timings in starts.items():
        clock, cpu = map(statistics.median, zip(*timings, strict=True))
        print(f"{name}: first page after {clock:.2f} s ({cpu:.2f} s of CPU), median of {RUNS}")


if __name__ == "__main__":
    main()
