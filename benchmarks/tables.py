"""Times writing and reading simulated units and codings: python benchmarks/tables.py [UNITS] [FORMAT]...

Each step runs in a process of its own, so that its peak memory is its own. Unix only.
"""

import os
import random
import resource
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from assay.tables.codings import read_codings
from assay.tables.opening import open_table
from assay.tables.units import read_units
from assay.tables.writing import export_format, write_table

CHUNK = 10_000


def units(count: int) -> Iterator[pd.DataFrame]:
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnopé,", k=6)) for _ in range(5000)]
    texts = pd.Series([" ".join(chance.choices(words, k=28)) for _ in range(CHUNK)])
    for start in range(0, count, CHUNK):
        ids = pd.Series(range(start, start + CHUNK)).astype("str")
        yield pd.DataFrame({"id": ids, "text": texts + ids, "outlet": "Daily", "year": 2020})


def codings(count: int) -> Iterator[pd.DataFrame]:
    chance = random.Random(0)
    answers = {f"variable {n}": chance.choices("abc", k=CHUNK) for n in range(5)}
    for start in range(0, count, CHUNK):
        rows = pd.Series(range(start, start + CHUNK))
        yield pd.DataFrame({"id": rows // 4, "coder": rows % 4, **answers})


def write(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        write_table(chunks, file, export_format(path.name))


def count_units(path: Path) -> int:
    return sum(len(chunk.ids) for chunk in read_units(open_table(path)))


def measure(label: str, step: Callable[[], object]) -> None:
    if os.fork():
        os.wait()
        return
    start = time.process_time()
    step()
    own, parser = resource.getrusage(resource.RUSAGE_SELF), resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = time.process_time() - start + parser.ru_utime + parser.ru_stime
    print(f"{label:24}{seconds:7.2f} s CPU{(own.ru_maxrss + parser.ru_maxrss) / 1024:7.0f} MB", flush=True)
    os._exit(0)


def main(count: int, formats: list[str]) -> None:
    with TemporaryDirectory() as folder:
        for kind in formats:
            path = Path(folder) / f"units.{kind}"
            measure(f"write units, {kind}", partial(write, units(count), path))
            measure(f"read units, {kind}", partial(count_units, path))
        path = Path(folder) / "codings.csv"
        measure("write codings, csv", partial(write, codings(count), path))
        measure("read codings, csv", lambda: read_codings(open_table(path)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000, sys.argv[2:] or ["csv", "jsonl", "parquet"])
