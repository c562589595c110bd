"""Serving an installation: waitress, and the embedded worker unless Redis is configured."""

import gc
import ipaddress
import os
import signal
import socket
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from assay.errors import InputError
from assay_site.installation import open_installation

THREADS = 8
MAX_CONNECTIONS = 1000
FORM_OVERHEAD_BYTES = 1024**2


def run_server(*, data: Path | None, host: str, port: int, prepare: Callable[[str], Iterable[str]]) -> None:
    """Serve until interrupted.

    `prepare` is called with the site's address once the database is ready, before the worker starts and
    before any request is answered. It returns lines to print.
    """
    listener = _listen(host, port)
    if not _is_loopback(listener.getsockname()[0]):
        os.environ["ASSAY_ANY_HOST"] = "true"  # others may know this machine by any name or number
    gc.disable()  # loading makes next to no garbage, and looking for it takes a tenth of the start
    open_installation(data)

    from django.conf import settings
    from django.core.handlers.wsgi import WSGIHandler
    from django.db import connection
    from django.urls import get_resolver
    from waitress.server import create_server

    from assay_jobs.registry import LANES
    from assay_jobs.supervisor import supervised_worker
    from assay_site.spooling import RoomCheckingChannel

    # Loads every view: not in the first request, and not while the starting worker competes for the CPU.
    get_resolver().reverse_dict  # noqa: B018
    gc.freeze()  # what is loaded by now stays, so collections need not walk it
    gc.enable()
    address = settings.PUBLIC_URL or _address(listener)
    lines = [f"Assay is running at {address}/", f"Data folder: {settings.DATA_DIR}", *prepare(address)]
    connection.close()
    with suppress(KeyboardInterrupt), nullcontext() if settings.REDIS_URL else supervised_worker(LANES):
        stop_on_sigterm()
        server = create_server(WSGIHandler(), sockets=[listener], **_waitress_options())
        server.channel_class = RoomCheckingChannel  # type: ignore[union-attr]
        print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)
        server.run()


def stop_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def _waitress_options() -> dict[str, Any]:
    from django.conf import settings

    options = {
        "ident": "Assay",
        "threads": THREADS,
        "connection_limit": MAX_CONNECTIONS,
        "asyncore_use_poll": True,
        "recv_bytes": 64 * 1024,  # at the default of 8 KB, an upload takes twice as long
        "max_request_body_size": settings.MAX_UPLOAD_BYTES + FORM_OVERHEAD_BYTES,
    }
    if settings.PUBLIC_URL.startswith("https://"):
        # waitress speaks no TLS, so every request has come through one proxy that does.
        options |= {"url_scheme": "https", "trusted_proxy": "*", "trusted_proxy_headers": {"x-forwarded-for"}}
    return options


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen: {error.strerror}. Choose another --port or --host.") from error


def _is_loopback(number: str) -> bool:
    return ipaddress.ip_address(number).is_loopback


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
        with suppress(OSError):
            host = next((n for n in socket.gethostbyname_ex(host)[2] if not _is_loopback(n)), host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
