"""Files that users send, kept where the web process and the workers both find them."""

import hashlib
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from assay.errors import InputError
from assay.figures import Figures
from assay.tables import ReadOptions
from assay_jobs.faults import require_room

if TYPE_CHECKING:
    from assay.tables.table import Table


class Upload(Figures):
    """A stored file. It can be a task's argument, or be kept in a JSON field."""

    path: str
    name: str
    size: int
    # The SHA-256 of its content.
    fingerprint: str

    def open_table(self, options: ReadOptions) -> Table:
        from assay.tables.opening import open_table

        return open_table(Path(default_storage.path(self.path)), options, name=self.name)

    def delete(self) -> None:
        default_storage.delete(self.path)


def files_of(table: Table, options: ReadOptions) -> list[Table]:
    """Each of the tables that were sent together, unless the user chose one."""
    if table.name.lower().endswith(".zip") and table.sheets and options.sheet is None:
        return [replace(table.sheet(name), name=name, sheets=[]) for name in table.sheets]
    return [table]


def project_folder(project_id: int) -> str:
    """Where in the storage a project's files are."""
    return f"projects/{project_id}"


def check_size(size: int) -> None:
    if size > settings.MAX_UPLOAD_BYTES:
        raise InputError(f"The file has more than {settings.MAX_UPLOAD_BYTES:,} bytes, which is the limit.")


def store_file(project_id: int, name: str, file: File[bytes]) -> Upload:
    check_size(size := file.size)
    if not size:
        raise InputError(f"{name} is empty.")
    require_room(size)
    digest = hashlib.sha256()
    for block in file.chunks():
        digest.update(block)
    path = default_storage.save(f"{project_folder(project_id)}/uploads/{uuid4().hex}", file)
    return Upload(path=path, name=name, size=size, fingerprint=digest.hexdigest())


def store_blocks(project_id: int, name: str, blocks: Iterable[bytes]) -> Upload:
    with TemporaryFile() as spool:
        spool.writelines(blocks)
        return _store_spool(project_id, name, spool)


def store_together(project_id: int, files: Sequence[File[bytes]]) -> Upload:
    """Several files as one zip, in which each is a sheet."""
    by_name = {file.name or "": file for file in files}
    if len(by_name) < len(files):
        raise InputError("Two of the files have the same name. Rename one.")
    with TemporaryFile() as spool:
        with zipfile.ZipFile(spool, "w") as archive:
            # In order and undated, so that the same files have the same fingerprint.
            for name in sorted(by_name):
                with archive.open(zipfile.ZipInfo(name), "w") as entry:
                    shutil.copyfileobj(by_name[name], entry)
        return _store_spool(project_id, f"{len(files)} files.zip", spool)


def _store_spool(project_id: int, name: str, spool: IO[bytes]) -> Upload:
    spool.flush()
    file = File(spool, name)
    file.size = spool.tell()
    return store_file(project_id, name, file)
