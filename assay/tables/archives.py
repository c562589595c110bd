"""Zip files: of texts, one unit each, or of tables, which count as sheets."""

import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile, ZipInfo

from assay.errors import InputError
from assay.tables.decoding import decode
from assay.tables.limits import MAX_CELL_LENGTH, MAX_FILE_BYTES, check_limit, check_unpacked
from assay.tables.names import listing
from assay.tables.options import ReadOptions
from assay.tables.records import Records, records_table
from assay.tables.table import Table

_TEXTS = (".txt", ".text", ".md", "")
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".sav", ".dta", ".parquet")
# doccano writes a line break, [] or "" for a member who has confirmed nothing.
_EMPTY = 4

OpenTable = Callable[[Path, ReadOptions, str], Table]


@contextmanager
def opened_zip(path: Path, name: str) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except InputError:
        raise
    # RuntimeError is how zipfile reports a password or an unknown method.
    except (BadZipFile, RuntimeError, zlib.error, LZMAError, EOFError, OSError, ValueError) as error:
        cause = "it needs a password" if "password" in str(error) else f"{error!s:.200}"
        raise InputError(f"{name} cannot be unpacked: {cause}.") from None


def unpacked_size(path: Path, name: str) -> int:
    """The size that the zip declares. zipfile never unpacks more."""
    with opened_zip(path, name) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check_unpacked(size, path.stat().st_size)
    return size


def read_zip(path: Path, options: ReadOptions, name: str, open_member: OpenTable) -> Table:
    unpacked_size(path, name)
    with opened_zip(path, name) as archive:
        members = sorted(filter(_is_content, archive.infolist()), key=lambda member: member.filename)
    texts = [member for member in members if _suffix(member) in _TEXTS]
    tables = [member for member in members if _suffix(member) in _TABLES and member.file_size > _EMPTY]
    if not texts and not tables:
        raise InputError(f"{name} holds neither text files (.txt) nor tables.")
    if len(texts) > len(tables) and options.sheet is None:
        table, used = records_table(name, options, lambda: _texts(path, options, name, texts)), texts
    else:
        table, used = _member_table(path, options, name, tables, open_member), tables
    if left := sorted({member.filename for member in members} - {member.filename for member in used}):
        return replace(
            table, notes=[*table.notes, f"Files in the zip that were not read: {listing(left, 10)}."]
        )
    return table


def _is_content(member: ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    is_hidden = not parts or parts[0] == "__MACOSX" or parts[-1].startswith((".", "~$"))
    return not is_hidden and not member.is_dir()


def _suffix(member: ZipInfo) -> str:
    return PurePosixPath(member.filename).suffix.lower()


def _texts(path: Path, options: ReadOptions, name: str, members: list[ZipInfo]) -> Records:
    files = [PurePosixPath(member.filename) for member in members]
    stems_differ = len({file.stem for file in files}) == len(files)
    has_folders = len({file.parent for file in files}) > 1
    with opened_zip(path, name) as archive:
        for number, (member, file) in enumerate(zip(members, files, strict=True), 1):
            if member.file_size > 4 * MAX_CELL_LENGTH + 4:
                raise InputError(f"{file} has more than {MAX_CELL_LENGTH:,} characters, which is the limit.")
            text = decode(archive.read(member), options.encoding, str(file))
            record = {"id": file.stem if stems_differ else str(file), "text": text}
            yield number, record | ({"folder": str(file.parent)} if has_folders else {})


def _member_table(
    path: Path, options: ReadOptions, name: str, members: list[ZipInfo], open_member: OpenTable
) -> Table:
    by_name = {member.filename: member for member in members}
    folder = TemporaryDirectory(prefix="assay-")

    @cache
    def open_sheet(sheet: str) -> Table:
        if sheet not in by_name:
            raise InputError(f"{name} has no table “{sheet:.80}”. It has: {listing(list(by_name))}.")
        check_limit(by_name[sheet].file_size, MAX_FILE_BYTES, "bytes")
        # Never the member's own name, which may point outside the folder.
        copy = Path(folder.name) / str(list(by_name).index(sheet))
        with (
            opened_zip(path, name) as archive,
            archive.open(by_name[sheet]) as source,
            copy.open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
        table = open_member(copy, options.model_copy(update={"format": None, "sheet": None}), sheet)
        # Members may differ in encoding or separator, so one's guesses are not handed to the others.
        resolved = options.model_copy(update={"sheet": sheet})
        title = name if len(by_name) > 1 else sheet
        return replace(table, name=title, options=resolved, sheets=list(by_name), open_sheet=open_sheet)

    return open_sheet(options.sheet or next(iter(by_name)))
