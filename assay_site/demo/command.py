"""The `assay demo` command. Importing this module does not load Django."""

import os
import secrets
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from assay.errors import InputError
from assay_site import data_folder
from assay_site.commands import HostOption, PortOption
from assay_site.server import run_server

MARKER = "demo-folder"
LOGINS = {
    "researcher": "sees the whole study",
    "coder-1": "has two open rounds to try",
    "modeller": "uploads runs and sees scores",
}

FolderOption = Annotated[
    Path | None, typer.Option(file_okay=False, metavar="DIR", help="The demo's own data folder.")
]


def demo(data: FolderOption = None, host: HostOption = "127.0.0.1", port: PortOption = 8000) -> None:
    """Serve a finished example study, with simulated coders and models, and print its logins."""
    folder = data or Path(platformdirs.user_data_dir("assay-demo", False))
    _claim(folder)
    # These belong to a real installation, which the demo must never write to.
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    run_server(data=folder, host=host, port=port, prepare=_prepare)


def _claim(folder: Path) -> None:
    try:
        if not (folder / MARKER).exists() and any(data_folder.create(folder).iterdir()):
            raise InputError(f"{folder} holds other files than a demo's. Give --data a new or empty folder.")
        (folder / MARKER).touch()
    except OSError as error:
        raise InputError(f"Cannot use the data folder: {error}") from error


def _prepare(address: str) -> list[str]:
    from django.contrib.auth.models import User

    if not User.objects.exists():
        typer.echo("Building the demo study. This takes a few seconds, once.")
        from assay_site.demo.build import build_study

        build_study()
    lines = ["", "The texts of this study are invented, and its coders and models are simulated.", ""]
    for name, purpose in LOGINS.items():
        user, password = User.objects.get(username=name), secrets.token_hex(6)
        user.set_password(password)
        user.save(update_fields=["password"])
        lines.append(f"  {name:<12}password {password}   {purpose}")
    return [*lines, "", "Each start makes new passwords. To begin afresh, delete the data folder."]
