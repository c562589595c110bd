"""Real installations for tests: `assay serve` and its workers, as separate processes on 127.0.0.1."""

import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
import yaml

ROOT = Path(__file__).parent.parent
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
ASSAY = [sys.executable, "-m", "assay_site"]
PASSWORD = "only-for-this-test"


def wait_until(condition, what, seconds=90):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}"
        time.sleep(0.05)
    return value


def database_url(name):
    """The address of another database on the server that DATABASE_URL names."""
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()


def sign_up(client, link, name):
    """Fill in the form behind a one-time link, which leaves `client` signed in as a browser is."""
    client.get(link).raise_for_status()
    fields = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    answer = client.post(link, data=fields | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})
    assert answer.status_code == 302, answer.text
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


class Installation:
    """An installation in its own data folder. Nothing runs until `start`."""

    def __init__(self, folder, environment):
        self.data = folder / "data"
        self.log = folder / "server.log"
        self.environment = os.environ | {"ASSAY_DATA": str(self.data), "PYTHONPATH": str(ROOT)} | environment
        self.port = 0
        self.processes = []

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def output(self):
        """What the server and its workers have printed since they last started."""
        return self.log.read_text()

    def command(self, *arguments, check=True):
        """Run `assay ...` on this installation."""
        result = subprocess.run([*ASSAY, *arguments], env=self.environment, capture_output=True, text=True)
        assert not (check and result.returncode), result.stderr
        return result

    def start(self, host="127.0.0.1"):
        self.log.write_text("")
        self.start_web(self.port, host)
        if self.environment.get("REDIS_URL"):
            self.start_worker()
        self.port = int(wait_until(self._printed_port, "the server to start"))

    def stop(self, *, kill=False):
        for process in self.processes:
            process.kill() if kill else process.terminate()
        while self.processes:
            self.processes.pop().wait(30)

    def restart(self, *, kill=False):
        """Stop, by `kill -9` if asked, and start again at the same address."""
        self.stop(kill=kill)
        self.start()

    @cached_property
    def token(self):
        return self.command("token", "admin", "--create-admin").stdout.splitlines()[-1]

    @cached_property
    def api(self):
        """A client for /api/v1/, signed in as the administrator "admin"."""
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=90, trust_env=False)

    def get(self, path, **options):
        """An anonymous request."""
        return httpx.get(self.url + path, timeout=90, trust_env=False, **options)

    def start_web(self, port, host="127.0.0.1"):
        return self._start_service("web", "--host", host, "--port", str(port))

    def start_worker(self):
        return self._start_service("worker", "--jobs", "1")

    def _start_service(self, name, *overrides):
        """Run the command that docker-compose.yml gives the service."""
        command = [*ASSAY, *SERVICES[name]["command"][1:], *overrides]
        with self.log.open("a") as log:
            self.processes.append(subprocess.Popen(command, env=self.environment, stdout=log, stderr=log))
        return self.processes[-1]

    def _printed_port(self):
        assert all(process.poll() is None for process in self.processes), self.output
        match = re.search(r"Assay is running at \S+?(?::(\d+))?/\n", self.output)
        return match and (self.port or match[1])


@contextmanager
def installation(folder, **environment):
    """A new installation, on a new PostgreSQL database when DATABASE_URL is set."""
    folder.mkdir(exist_ok=True)
    with _new_database() as url:
        site = Installation(folder, {"DATABASE_URL": url} | environment)
        try:
            yield site
        finally:
            site.stop()


@contextmanager
def _new_database():
    if not os.environ.get("DATABASE_URL"):
        yield ""
        return
    name = f"assay_test_{uuid.uuid4().hex}"
    with psycopg.connect(database_url("postgres"), autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield database_url(name)
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")
