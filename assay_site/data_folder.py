"""The folder that holds an installation: its secret key, its uploads and, by default, its database."""

import os
import secrets
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import platformdirs

DATABASE = "assay.sqlite3"
FILES = "files"
SECRET_KEY = "secret-key"


def locate() -> Path:
    return Path(os.environ.get("ASSAY_DATA") or platformdirs.user_data_dir("assay", False)).resolve()


def create(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    """The folder's key, generated on first use."""
    path = folder / SECRET_KEY
    if not path.exists():
        # Web and workers may start together. A link appears whole, and only the first one succeeds.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()


def backup_path(folder: Path, occasion: str, suffix: str) -> Path:
    """Where to keep a copy that Assay makes on its own before it changes the installation."""
    return create(folder / "backups") / f"{occasion}-{datetime.now():%Y-%m-%d-%H%M%S-%f}{suffix}"
