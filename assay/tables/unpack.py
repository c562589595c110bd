"""A script that unpacks a workbook, SPSS or Stata file to pickles: first its facts, then batches of rows.

Their parsers are native code that loads a whole sheet, and a few kilobytes can describe a sheet of terabytes.
In a process of its own, with its memory capped, that ends in a refusal and not in a dead server.
It imports nothing of Assay's, so that it starts quickly.
"""

import json
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

Unpacked = tuple[dict[str, Any], Iterator[Sequence[object]]]
UNREADABLE = 3


def workbook(path: str, wanted: str | None) -> Unpacked:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    # By content, since an upload is stored without its extension.
    with Path(path).open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [
        sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    ]
    if not names:
        raise CalamineError("it has no sheet")
    for name in names:
        if wanted is None or name.strip().casefold() == wanted.strip().casefold():
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start is not None:
                return {"sheets": names, "sheet": name}, _with_errors(sheet.iter_rows(preserve_errors=True))
            if wanted is not None:
                return {"sheets": names, "sheet": name}, iter(())
    return {"sheets": names, "sheet": None if wanted else names[0]}, iter(())


def _with_errors(rows: Iterator[Sequence[object]]) -> Iterator[Sequence[object]]:
    """#REF! stays visible, where an empty cell would pass for not coded."""
    from python_calamine import CellError

    for row in rows:
        has_error = CellError in set(map(type, row))
        yield [cell.value if isinstance(cell, CellError) else cell for cell in row] if has_error else row


def statistics_file(path: str, kind: str, encoding: str | None) -> Unpacked:
    import pyreadstat

    read: Any = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    columns, meta = read(path, encoding=encoding, user_missing=kind == "spss", output_format="dict")
    facts = {
        "names": meta.column_names,
        "titles": meta.column_labels,
        "file_label": meta.file_label,
        "value_labels": meta.variable_value_labels,
        "missing": meta.missing_ranges,
    }
    return facts, zip(*columns.values(), strict=True)


def main(job: dict[str, Any]) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # A lower cap is already in force.
            resource.setrlimit(resource.RLIMIT_DATA, (job["memory"], job["memory"]))
    try:
        if job["format"] == "excel":
            facts, rows = workbook(job["path"], job["sheet"])
        else:
            facts, rows = statistics_file(job["path"], job["format"], job["encoding"])
        for part in chain([facts], iter(lambda: list(islice(rows, 200)), [])):
            pickle.dump(part, sys.stdout.buffer)
    except MemoryError:
        raise
    except Exception as error:
        print(error, file=sys.stderr)
        sys.exit(1 if "limit exceeded" in str(error) else UNREADABLE)


if __name__ == "__main__":
    main(json.load(sys.stdin))
