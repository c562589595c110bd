"""What an import would do, worked out without writing anything."""

from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from pydantic import Field, SerializeAsAny

from annotation.imports.kinds import Report, importer_for
from annotation.models import Import, Member
from assay.errors import InputError
from assay.figures import Figures
from assay.tables import ReadOptions
from assay.validation import validate

if TYPE_CHECKING:
    from assay.tables.table import Table

_ROWS_SHOWN = 6
_CHARACTERS_SHOWN = 160
# Some tens of thousands of rows, which is all of most files.
_CHUNKS_READ = 3
# Those chunks would seldom cover a larger file, so a shorter start says as much, in a fifth of the time.
_LARGE_BYTES = 2_000_000
_ROWS_OF_LARGE = 1000


class Preview(Figures):
    options: dict[str, Any] = Field(description="The options, with the guesses filled in.")
    sheets: list[str] = []
    columns: list[str] = []
    rows: dict[int, list[str]] = Field(default={}, description="The first rows, by their number.")
    rows_read: int | None = Field(default=None, description="Set where the report covers only so many rows.")
    report: SerializeAsAny[Report] | None = None
    problem: str | None = Field(default=None, description="Why the import would be refused.")


def preview_import(*, member: Member, source: Import) -> Preview:
    """As much as can be worked out before the first problem, so that the user can see what to correct."""
    if source.complete:
        raise InputError("This import is complete, so it has a report and no preview.")
    importer = importer_for(source.kind)
    options = validate(importer.options, source.options)
    found: dict[str, Any] = {}
    shown = options
    try:
        table = source.upload.open_table(options)
        as_read = table.options.model_dump(include=set(ReadOptions.model_fields))
        shown = options.model_copy(update=as_read)
        found |= {"sheets": table.sheets, "columns": table.columns}
        table, found["rows_read"] = _start_of(table, is_large=source.upload.size > _LARGE_BYTES)
        found["rows"] = {
            number: [_shortened(cell) for cell in cells]
            for number, *cells in table.head(_ROWS_SHOWN).itertuples(name=None)
        }
        shown = importer.guess(member, table, options).model_copy(update=as_read)
        found["report"] = importer.run(member, table, options, None)
    except InputError as error:
        found["problem"] = str(error)
    return Preview(options=shown.model_dump(mode="json"), **found)


def _start_of(table: Table, *, is_large: bool) -> tuple[Table, int | None]:
    """With the number of its rows, if those are not all."""
    chunks = table.read()
    read = list(islice(chunks, 1 if is_large else _CHUNKS_READ))
    kept = read
    if is_large:
        kept = [chunk.iloc[:_ROWS_OF_LARGE] for chunk in read]
    rows = sum(map(len, kept))
    is_whole = rows == sum(map(len, read)) and next(chunks, None) is None
    return replace(table, read=lambda: iter(kept)), None if is_whole else rows


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _CHARACTERS_SHOWN else cell[:_CHARACTERS_SHOWN] + "…"
