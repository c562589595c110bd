"""Keeping a worker process alive beside the server, or on its own."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

logger = logging.getLogger(__name__)

SECONDS_TO_STOP = 5


@contextmanager
def supervised_worker(lanes: Sequence[str]) -> Iterator[None]:
    """Run a worker for these lanes during the block, and start another whenever it dies."""
    stopping = threading.Event()
    keeper = threading.Thread(target=_keep_alive, args=(lanes, stopping), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()


def _keep_alive(lanes: Sequence[str], stopping: threading.Event) -> None:
    # -P keeps a file in the user's working folder from shadowing a package.
    command = [sys.executable, "-P", "-m", "assay_jobs", *lanes]
    while not stopping.is_set():
        # The pipe closes however this process ends, and the worker follows. Ctrl-C reaches only us.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while not stopping.wait(0.5):
                if worker.poll() is not None:
                    logger.warning("The worker ended with status %s. Starting another.", worker.returncode)
                    break
            with suppress(subprocess.TimeoutExpired):
                worker.communicate(timeout=SECONDS_TO_STOP)
            worker.kill()
