"""Install Assay as a user would, far from the checkout, and check that it serves styled pages.

Usage: check_install.py WHEEL_OR_URL [COMMAND]
"""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

SECONDS_TO_START = 300
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def main(source: str, command: str = "demo") -> None:
    with TemporaryDirectory() as folder:
        # Outside the checkout, .python-version does not hold: this is the machine's own Python.
        subprocess.run(["python3", "-m", "venv", "venv"], cwd=folder, env=ENVIRONMENT, check=True)
        programs = Path(folder, "venv", "bin")
        subprocess.run([programs / "pip", "install", "--quiet", source], env=ENVIRONMENT, check=True)
        subprocess.run([programs / "python", "--version"], check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        arguments = [command, "--data", "data", "--port", str(port)]
        with subprocess.Popen([programs / "assay", *arguments], cwd=folder, env=ENVIRONMENT) as server:
            try:
                with httpx.Client(base_url=f"http://127.0.0.1:{port}", follow_redirects=True) as client:
                    wait_for_worker(client, server)
                    for page in ("/", "/api/v1/docs/"):
                        check_styled(client, page)
            finally:
                server.terminate()
    print(f"`assay {command}` from {source} serves styled pages.")


def wait_for_worker(client: httpx.Client, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + SECONDS_TO_START
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if client.get("/healthz").json()["worker"] == "ok":
                return
        time.sleep(0.2)
    sys.exit("The server or its worker did not start.")


def check_styled(client: httpx.Client, page: str) -> None:
    html = client.get(page).raise_for_status().text
    assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', html)
    types = [client.get(asset).raise_for_status().headers["Content-Type"] for asset in assets]
    if not any(kind.startswith("text/css") for kind in types):
        sys.exit(f"{page} has no stylesheet.")


if __name__ == "__main__":
    main(*sys.argv[1:])
