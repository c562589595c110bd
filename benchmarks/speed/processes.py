"""Time, and what processes use as Linux reports it."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def timed(action: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
    start = time.perf_counter()
    result = action(*arguments)
    return time.perf_counter() - start, result


def family(pid: int) -> list[int]:
    """A process and all its descendants."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [pid, *(p for path in lists for child in path.read_text().split() for p in family(int(child)))]


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(pid: int) -> float:
    return _megabytes(pid, "VmRSS")


def peak_megabytes(pid: int) -> float:
    return _megabytes(pid, "VmHWM")


def reset_peak(pid: int) -> float:
    """Start the peak afresh, from the size that is returned."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return resident_megabytes(pid)


def _megabytes(pid: int, field: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) * 1024 / 1e6
