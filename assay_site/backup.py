"""A backup is one zip file: a manifest, a snapshot of the database, the secret key and the uploads."""

import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from pydantic import BaseModel, ValidationError

from assay.errors import InputError
from assay_site import data_folder
from assay_site.snapshots import load_snapshot, others_connected, snapshot_database
from assay_site.upgrade import refuse_newer

MANIFEST = "assay-backup.json"
SNAPSHOT = "database"


class Manifest(BaseModel):
    database: str
    migrations: list[tuple[str, str]]


def is_empty() -> bool:
    return not MigrationRecorder(connection).applied_migrations()


def write_backup(target: Path) -> None:
    """Back up the installation, which may be in use. The file appears only once it is whole."""
    if target.exists() and target.stat().st_size and not _is_backup(target):
        raise InputError(f"{target} exists and is not a backup. Name the file to write, such as study.zip.")
    manifest = Manifest(
        database=connection.display_name, migrations=list(MigrationRecorder(connection).applied_migrations())
    )
    with TemporaryDirectory(dir=target.parent, prefix=".assay-backup-") as scratch:
        snapshot, draft = Path(scratch, SNAPSHOT), Path(scratch, "backup.zip")
        # A file is stored before the row that names it, so the files are listed after the snapshot.
        snapshot_database(snapshot)
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json())
            archive.writestr(data_folder.SECRET_KEY, settings.SECRET_KEY)
            archive.write(snapshot, SNAPSHOT)
            for path in sorted(Path(settings.MEDIA_ROOT).rglob("*")):
                with suppress(FileNotFoundError):  # deleted since it was listed
                    archive.write(path, path.relative_to(settings.DATA_DIR))
        draft.replace(target)


def restore_backup(source: Path) -> Path | None:
    """Replace the installation with a backup. If it held anything, returns where that was saved."""
    folder: Path = settings.DATA_DIR
    if others_connected():
        raise InputError("The database is in use. Stop Assay and its workers, then restore.")
    with TemporaryDirectory(dir=folder, prefix=".assay-restore-") as scratch:
        unpacked = Path(scratch)
        _unpack(source, unpacked)
        previous = None
        if not is_empty():
            previous = data_folder.backup_path(folder, "before-restore", ".zip")
            write_backup(previous)
        load_snapshot(unpacked / SNAPSHOT)
        (unpacked / data_folder.SECRET_KEY).chmod(0o600)
        (unpacked / data_folder.SECRET_KEY).replace(folder / data_folder.SECRET_KEY)
        with suppress(FileNotFoundError):  # nothing was ever uploaded
            shutil.rmtree(settings.MEDIA_ROOT)
        data_folder.create(unpacked / data_folder.FILES).rename(settings.MEDIA_ROOT)
    return previous


def _is_backup(path: Path) -> bool:
    """Project archives, replication bundles and Excel files are zip files too."""
    with suppress(BadZipFile), ZipFile(path) as archive:
        return MANIFEST in archive.namelist()
    return False


def _unpack(source: Path, folder: Path) -> None:
    try:
        with ZipFile(source) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            if manifest.database != connection.display_name:
                raise InputError(
                    f"{source} is a backup of {manifest.database}, and this installation uses "
                    f"{connection.display_name}. DATABASE_URL chooses the database."
                )
            refuse_newer(manifest.migrations, "This backup")
            # Naming the required parts makes a missing one an error.
            archive.extractall(folder, {SNAPSHOT, data_folder.SECRET_KEY, *archive.namelist()})
    except (BadZipFile, EOFError, KeyError, ValidationError, zlib.error) as error:
        raise InputError(f"{source} is damaged, or is not an Assay backup. Nothing was changed.") from error
