"""What the comparison asks of each product."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from subprocess import STDOUT, Popen

import httpx
import pandas as pd

from benchmarks.speed.processes import family
from tests.generated import Size
from tests.servers import wait_until
from tests.services import free_port

STUDY = Size(units=100_000, coded=10_000, coders=8)
SECONDS_TO_WAIT = 600

# Saves the unit that the coder sees and gets the next, as the product's own screen does.
Cycle = Callable[[dict[str, str]], None]


def client(url: str, **options: object) -> httpx.Client:
    def refuse_errors(response: httpx.Response) -> None:
        assert response.status_code < 400, (response.url, response.read()[:500])

    return httpx.Client(
        base_url=url,
        timeout=SECONDS_TO_WAIT,
        trust_env=False,
        verify=False,  # all is plain HTTP, and loading certificates is slow
        follow_redirects=True,
        event_hooks={"response": [refuse_errors]},
        **options,
    )


class Product(ABC):
    """A server on 127.0.0.1 with its data in `folder`. A method named `prepare_…` is not timed.

    Tables are indexed by the unit's id. Each `prepare_…` returns the work to time, which checks its outcome.
    """

    name: str

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.folder, self.url, self.process = folder, f"http://127.0.0.1:{self.port}", None
        folder.mkdir()

    @abstractmethod
    def command(self) -> tuple[list[str], dict[str, str]]:
        """What starts the server, and its environment."""

    def start(self) -> None:
        """Returns when the first page has arrived."""
        command, environment = self.command()
        with (self.folder / "server.log").open("w") as log:
            self.process = Popen(command, env=environment, cwd=self.folder, stdout=log, stderr=STDOUT)
        browser = client(self.url)

        def first_page() -> bool:
            assert self.process.poll() is None, (self.folder / "server.log").read_text()[-2000:]
            try:
                return "<html" in browser.get("/").text
            except httpx.TransportError:
                return False

        wait_until(first_page, self.name, SECONDS_TO_WAIT)

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process = None

    @property
    def pids(self) -> list[int]:
        return family(self.process.pid)

    @abstractmethod
    def prepare_coding(self, texts: pd.DataFrame) -> None:
        """A study in which every coder codes every text."""

    @abstractmethod
    def sign_in(self, number: int) -> tuple[httpx.Client, str, Cycle]:
        """A new coder's browser, the address of their coding page, and their work."""

    @abstractmethod
    def prepare_import(self, texts: pd.DataFrame) -> Callable[[], None]: ...

    @abstractmethod
    def prepare_coded(self, texts: pd.DataFrame, labels: pd.DataFrame) -> None:
        """A study with one coding of each text, for the predictions and the export."""

    @abstractmethod
    def prepare_predictions(self, predictions: pd.DataFrame) -> Callable[[], None]: ...

    def prepare_export(self) -> Callable[[], None] | None:
        """Every text with its coding, as JSON."""
        return None
