"""An archive as untrusted input: only expected entries are opened, and each value must fit its column."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from io import BufferedReader
from typing import IO, Annotated, Any, Literal, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipExtFile, ZipFile

from django.core.files import File
from django.db import models
from pydantic import AwareDatetime, Base64Bytes, Field, FiniteFloat, TypeAdapter, ValidationError

from annotation.bulk import CHUNK_ROWS
from annotation.models import Project, Unit
from assay.errors import InputError
from assay.figures import Figures
from assay.tables.limits import MAX_RECORD_LENGTH, MAX_ROWS, MAX_UNITS, check_limit, check_unpacked
from evaluation.archive import layout
from evaluation.archive.layout import Batch, Column, Listing, Manifest, Model

_MAX_MANIFEST_BYTES = 2**20
_BATCH_BYTES = 8 * 2**20
_ENCRYPTED = 0x1
_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_NEWER = "This archive was made by a newer version of Assay. Upgrade this installation, then restore it."
_TYPES: dict[str, Any] = {
    "BigIntegerField": Annotated[int, Field(ge=-(2**63), lt=2**63)],
    "BinaryField": Base64Bytes,
    "BooleanField": bool,
    "DateField": date,
    "DateTimeField": AwareDatetime,
    # The archive says only whether there is one, here and for a UUID.
    "FileField": bool,
    "FloatField": FiniteFloat,
    "IntegerField": Annotated[int, Field(ge=-(2**31), lt=2**31)],
    "JSONField": Any,
    "PositiveIntegerField": Annotated[int, Field(ge=0, lt=2**31)],
    "PositiveSmallIntegerField": Annotated[int, Field(ge=0, lt=2**15)],
    "TextField": str,
    "UUIDField": bool,
}


class _Version(Figures):
    format: int


def damaged(cause: str) -> InputError:
    return InputError(f"The archive is damaged or was changed: {cause.rstrip('.')}. Nothing was restored.")


@contextmanager
def open_archive(file: File[Any]) -> Iterator[Archive]:
    try:
        zipped = ZipFile(file)
    except BadZipFile, NotImplementedError, UnicodeDecodeError:
        raise InputError("This is not a zip file, or only part of one. Download the archive again.") from None
    try:
        yield Archive(zipped, file.size)
    except (BadZipFile, EOFError, zlib.error) as error:
        raise damaged(f"it cannot be unpacked ({error})") from None


class Archive:
    def __init__(self, zipped: ZipFile, size: int) -> None:
        self._zipped = zipped
        if layout.MANIFEST not in zipped.NameToInfo:
            raise InputError(
                f"This is not a project archive: it has no {layout.MANIFEST}. "
                "Choose the zip from a project's Exports page, as it was downloaded."
            )
        check_unpacked(sum(entry.file_size for entry in zipped.infolist()), size)
        self.manifest = self._read_manifest()
        known = {model._meta.label_lower: model for model in layout.archived_models()}
        if not self.manifest.tables.keys() <= known.keys():
            raise InputError(_NEWER)
        # An older archive lacks the newer tables.
        self.tables = {
            model: self.manifest.tables[label]
            for label, model in known.items()
            if label in self.manifest.tables
        }
        if self.count(Project) != 1:
            raise damaged("it must hold one project")
        check_limit(self.count(Unit), MAX_UNITS, "units")
        for model, listing in self.tables.items():
            self._check_listing(model, listing)

    def count(self, model: Model) -> int:
        return self.tables[model].rows if model in self.tables else 0

    def open(self, name: str) -> IO[bytes]:
        if (entry := self._zipped.NameToInfo.get(name)) is None:
            raise damaged(f"{name} is missing")
        # Other methods unpack a block with no bound on its size.
        if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise damaged(f"{name} is encrypted, or packed in another way")
        return self._zipped.open(entry)

    def batches(self, model: Model) -> Iterator[Batch]:
        listing, name = self.tables[model], layout.table_entry(model)
        columns = {column.attname: column for column in layout.columns_of(model)}
        types = tuple(self._type_of(model, columns[column]) for column in listing.columns)
        adapter: TypeAdapter[tuple[Any, ...]] = TypeAdapter(tuple[types])  # type: ignore[valid-type]
        rows, size = [], 0
        # A zip entry's own readline takes several times as long.
        with BufferedReader(cast(ZipExtFile, self.open(name))) as entry:
            for number in range(1, listing.rows + 1):
                line = entry.readline(MAX_RECORD_LENGTH)
                if b"\\u0000" in line and _NUL.search(line):
                    raise damaged(f"line {number:,} of {name} holds a NUL character")
                try:
                    rows.append(adapter.validator.validate_json(line, strict=True))
                except ValidationError as error:
                    first = error.errors()[0]
                    place = f", {listing.columns[int(first['loc'][0])]}" if first["loc"] else ""
                    raise damaged(f"line {number:,} of {name}{place}: {first['msg']}") from None
                size += len(line)
                if len(rows) == CHUNK_ROWS or size > _BATCH_BYTES or number == listing.rows:
                    yield dict(zip(listing.columns, zip(*rows, strict=True), strict=True))
                    rows, size = [], 0
            if entry.read(1):
                raise damaged(f"{name} has more rows than are listed")

    def _read_manifest(self) -> Manifest:
        with self.open(layout.MANIFEST) as entry:
            text = entry.read(_MAX_MANIFEST_BYTES)
        try:
            if _Version.model_validate_json(text).format > layout.FORMAT:
                raise InputError(_NEWER)
            return Manifest.model_validate_json(text)
        except ValidationError:
            raise damaged(f"{layout.MANIFEST} cannot be read") from None

    def _check_listing(self, model: Model, listing: Listing) -> None:
        name, columns = layout.table_entry(model), layout.columns_of(model)
        if not set(listing.columns) <= {column.attname for column in columns}:
            raise InputError(_NEWER)
        for column in columns:
            is_optional = column.has_default() or column.null or column.blank
            if listing.columns.count(column.attname) not in ((0, 1) if is_optional else (1,)):
                raise damaged(f"{name} must have the column {column.attname} once")
        check_limit(listing.rows, MAX_ROWS, "rows in one table")
        self.open(name).close()
        # Keys are reserved for the listed rows before any is read.
        if listing.rows * 2 * len(listing.columns) > self._zipped.getinfo(name).file_size:
            raise damaged(f"{name} has fewer rows than are listed")

    def _type_of(self, model: Model, column: Column[Any, Any]) -> Any:
        kind: Any
        if target := layout.target_of(column):
            kind = Annotated[int, Field(ge=1, le=self.count(target))]
        elif bounded := layout.BOUNDS.get((model, column.attname)):
            kind = Annotated[int, Field(ge=0, le=self.count(bounded))]
        elif column.choices:
            kind = Literal[tuple(value for value, _ in column.flatchoices) + (("",) if column.blank else ())]
        elif isinstance(column, models.CharField):
            kind = Annotated[str, Field(max_length=column.max_length)]
        elif isinstance(column, models.JSONField) and column.default in (dict, list):
            kind = column.default
        else:
            kind = _TYPES[column.get_internal_type()]
        return kind | None if column.null else kind
