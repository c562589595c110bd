"""A private PostgreSQL and Redis on 127.0.0.1, for checks that crash them or fill their disk."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.servers import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def children(process):
    """The ids of the processes that this one started. Linux only."""
    listed = Path(f"/proc/{process.pid}/task").glob("*/children")
    return sorted(int(pid) for path in listed for pid in path.read_text().split())


class Service:
    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.wait(60)

    def _run(self, *command, **options):
        with (self.folder / f"{Path(command[0]).name}.log").open("a") as log:
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **options)


class Redis(Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        self.process = self._run(
            "redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""
        )
        wait_until(lambda: listens(self.port), "Redis")


class Postgres(Service):
    """With the default settings for durability. SIGQUIT stops it as a crash does."""

    def __init__(self, folder):
        super().__init__(folder)
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parts[-2]))
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        options = ["--username=assay", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        assert self._run(self.programs / "initdb", "-D", "data", *options, user=self.user).wait() == 0

    @property
    def url(self):
        return f"postgres://assay@127.0.0.1:{self.port}/postgres"

    def start(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.process = self._run(self.programs / "postgres", *options, user=self.user)
        wait_until(self._answers, "PostgreSQL")

    def _answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True


@contextmanager
def running(kind, *arguments):
    """A service in a temporary folder of its own."""
    with ExitStack() as stack:
        service = kind(Path(stack.enter_context(TemporaryDirectory())), *arguments)
        service.start()
        stack.callback(service.stop)
        yield service
