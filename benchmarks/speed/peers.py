"""Assay, Potato and Label Studio over HTTP on the same generated study, one after the other. Linux only.

python -m benchmarks.speed.peers [--peers FOLDER] [--only NAME]

Each peer is installed from PyPI in a virtual environment of its own, and runs on its embedded default store.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
import krippendorff
import numpy as np
import platformdirs
from playwright.sync_api import sync_playwright

from assay.reliability.alpha import alpha
from benchmarks.alpha_speed import RESAMPLES, seconds, simulated
from benchmarks.speed.label_studio import LabelStudio
from benchmarks.speed.ours import Assay
from benchmarks.speed.potato import Potato
from benchmarks.speed.processes import resident_megabytes, timed
from benchmarks.speed.product import STUDY, Cycle, Product
from tests.generated import answers, texts

TO_CODE, CYCLES_ALONE, CYCLES_EACH, STARTS, SECONDS_TO_SETTLE = 1300, 100, 25, 3, 4
ANSWERS = answers(np.arange(TO_CODE), STUDY, seed=0).to_dict("records")


class Row(NamedTuple):
    title: str
    unit: str
    # How many times better than the best peer Assay should be.
    target: float
    more_is_better: bool = False


ROWS = {
    "save": Row("Save and get the next unit, median", "ms", 5),
    "team": Row("Eight coders, cycles a second", "", 5, more_is_better=True),
    "import": Row("Import 100,000 texts, first after a start", "s", 10),
    "predictions": Row("10,000 predictions, first after a start", "s", 10),
    "predictions again": Row("10,000 predictions, again", "s", 10),
    "export": Row("Export 10,000 units, first after a start", "s", 20),
    "export again": Row("Export 10,000 units, again", "s", 20),
    "start": Row("Start to first page, median", "s", 2),
    "memory": Row("Idle memory after a start, all processes", "MB", 1),
    "page": Row("Coding page, JS and CSS", "KB", 1),
}
MOST_PAGE_KB, MOST_SLOWING, ALPHA_TARGET = 100, 1.2, 100


def restart(product: Product) -> float:
    """Returns the seconds to the first page, once the rest of the start is over too."""
    product.stop()
    took, _ = timed(product.start)
    time.sleep(SECONDS_TO_SETTLE)
    return took


def code(cycle: Cycle, count: int) -> float:
    """The median, in milliseconds."""
    return statistics.median(timed(cycle, given)[0] for given in ANSWERS[:count]) * 1000


def page_kilobytes(browser: httpx.Client, path: str) -> float:
    """Unpacked, with an empty cache. What a page wants from other hosts is neither fetched nor counted."""
    url, responses = str(browser.base_url), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.add_cookies(
            [{"name": c.name, "value": c.value, "url": url} for c in browser.cookies.jar]
        )
        page.route(lambda wanted: not wanted.startswith(url), lambda route: route.abort())
        page.on("response", lambda response: responses.append(response))
        page.goto(url + path, wait_until="networkidle")
        assert path.partition("?")[0] in page.url, page.url
        files = {r.url: r for r in responses if r.ok and r.request.resource_type in ("script", "stylesheet")}
        return sum(len(response.body()) for response in files.values()) / 1000


def measure_coding(product: Product) -> dict[str, float]:
    product.prepare_coding(texts(TO_CODE))
    found = {"start": statistics.median(restart(product) for _ in range(STARTS))}
    found["memory"] = sum(map(resident_megabytes, product.pids))
    (browser, page, alone), *team = (product.sign_in(number) for number in range(STUDY.coders + 1))
    found["save"] = code(alone, CYCLES_ALONE)
    with ThreadPoolExecutor(len(team)) as threads:
        took, _ = timed(lambda: list(threads.map(lambda coder: code(coder[2], CYCLES_EACH), team)))
    found["team"] = len(team) * CYCLES_EACH / took
    if isinstance(product, Assay):
        code(alone, TO_CODE - 2 * CYCLES_ALONE - 1)
        found["last saves"] = code(alone, CYCLES_ALONE)
    return found | {"page": page_kilobytes(browser, page)}


def measure_files(product: Product) -> dict[str, float]:
    coded = texts(STUDY.coded)
    labels = [answers(np.arange(len(coded)), STUDY, seed).set_index(coded.index) for seed in range(3)]
    found: dict[str, float] = {}

    def first_and_again(name: str, *preparations: Callable[[], Callable[[], None]]) -> None:
        restart(product)
        for key, prepare in zip((name, f"{name} again"), preparations, strict=False):
            found[key], _ = timed(prepare())

    product.prepare_coded(coded, labels[0])
    if product.prepare_export():
        first_and_again("export", product.prepare_export, product.prepare_export)
    first_and_again("predictions", *(partial(product.prepare_predictions, run) for run in labels[1:]))
    first_and_again("import", partial(product.prepare_import, texts(STUDY.units)))
    return found


def installed(folder: Path, package: str, python: str) -> Path:
    """The folder of the peer's programs."""
    home = folder / package.partition("==")[0]
    if not (stamp := home / package).exists():
        print(f"Installing {package} in {home}. This takes some minutes, once.", flush=True)
        subprocess.run([python, "-m", "venv", "--clear", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", package], check=True)
        stamp.touch()
    return home / "bin"


def verdict(held: bool) -> str:
    return "met" if held else "**missed**"


def figure(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:,.{(value < 100) + (value < 3)}f} {unit}".strip()


def print_table(found: dict[str, dict[str, float]]) -> None:
    ours, *peers = found.values()
    print("| |", " | ".join(found), "| Against the best peer | Target |\n" + "|---" * (len(found) + 3) + "|")
    for key, row in ROWS.items():
        ratios = [peer[key] / ours[key] for peer in peers if key in peer]
        ratio = min((1 / r if row.more_is_better else r for r in ratios), default=float("nan"))
        target = f"{row.target}x" if row.target > 1 else "Less"
        target, held = (
            (f"Under {MOST_PAGE_KB} KB", ours[key] < MOST_PAGE_KB)
            if key == "page"
            else (target, ratio >= row.target)
        )
        cells = (figure(own.get(key), row.unit) for own in found.values())
        judged = f"{ratio:.1f}x | {target}, {verdict(held)}" if ratios else f" | {target}"
        print(f"| {row.title} |", " | ".join(cells), f"| {judged} |")
    flat = verdict(ours["last saves"] <= MOST_SLOWING * ours["save"])
    print(
        f"\nAssay's saves up to unit {TO_CODE:,}: {figure(ours['last saves'], 'ms')}. Target: flat, {flat}."
    )
    table = simulated(300, 3, 5)
    own = seconds(partial(alpha, table, "nominal", draws=RESAMPLES))
    theirs = RESAMPLES * seconds(partial(krippendorff.alpha, table.T, level_of_measurement="nominal"))
    print(
        f"Alpha with {RESAMPLES:,} resamples, 300 x 3: {figure(own * 1000, 'ms')}, and as many calls of "
        f"krippendorff.alpha {figure(theirs * 1000, 'ms')}: {theirs / own:.0f}x. "
        f"Target: {ALPHA_TARGET}x, {verdict(theirs / own >= ALPHA_TARGET)}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cache = platformdirs.user_cache_path("assay-peers")
    parser.add_argument("--peers", type=Path, default=cache, help=f"Where to install them. Default: {cache}")
    parser.add_argument(
        "--only", choices=["Assay", Potato.name, LabelStudio.name], help="Leave out other peers."
    )
    parser.add_argument(
        "--older-python",
        default="python3.13",
        help="For Label Studio, whose NumPy has no wheel for a later one. Default: python3.13",
    )
    given, found = parser.parse_args(), {}
    with TemporaryDirectory() as folder:
        products = [Assay(Path(folder) / "Assay")] + [
            peer(Path(folder) / peer.__name__, installed(given.peers.resolve(), peer.package, python))
            for peer, python in ((Potato, sys.executable), (LabelStudio, given.older_python))
            if given.only in (None, peer.name)
        ]
        for product in products:
            print(f"Measuring {product.name}", flush=True)
            try:
                product.start()
                found[product.name] = measure_coding(product) | measure_files(product)
            finally:
                product.stop()
    print_table(found)


if __name__ == "__main__":
    main()
