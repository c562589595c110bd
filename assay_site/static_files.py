"""Static files live under a prefix that changes with them, so browsers may keep them for good."""

import hashlib
from importlib.util import find_spec
from pathlib import Path


def fingerprint(*apps: str) -> str:
    """A digest of the apps' static files. One prefix for all also covers imports between ES modules."""
    digest = hashlib.sha256()
    for spec in map(find_spec, apps):
        assert spec and spec.origin
        for path in sorted(Path(spec.origin).with_name("static").rglob("*")):
            if path.is_file():
                with path.open("rb") as file:
                    digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:10]
