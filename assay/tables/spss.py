"""Writes SPSS files. The library that does it takes the whole table at once."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import pandas as pd
import pyreadstat

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Variable
from assay.errors import InputError
from assay.tables.cells import column_text, number_kind
from assay.tables.native import OWN_FILE_LABEL

SPSS_CELL_BYTES = 32_767
_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
_STATES = (NOT_APPLICABLE, CANNOT_CODE)
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,8}")


def write_spss(frame: pd.DataFrame, file: IO[bytes], variables: Sequence[Variable]) -> None:
    by_name = {variable.name: variable for variable in variables}
    columns: dict[str, pd.Series[Any]] = {}
    settings: dict[str, Any] = {
        "variable_value_labels": {},
        "missing_ranges": {},
        "variable_measure": {},
    }
    for short, name in zip(_short_names(list(frame.columns)), frame.columns, strict=True):
        variable = by_name.get(name)
        cells = column_text(frame[name])
        numbers, labels = _as_numbers(frame[name], cells, variable)
        if numbers is None:
            columns[short] = _as_strings(cells, name)
            continue
        if variable or cells.isin(_STATES).any():
            states = _state_codes(min([0, *labels, *numbers.dropna().nsmallest(1)]))
            numbers = numbers.fillna(cells.map(states).astype(float))
            settings["variable_value_labels"][short] = labels | {
                code: state for state, code in states.items()
            }
            settings["missing_ranges"][short] = list(states.values())
        settings["variable_measure"][short] = variable.level if variable and variable.categories else "scale"
        columns[short] = numbers
    with TemporaryDirectory(prefix="assay-") as folder:
        path = Path(folder) / "table.sav"
        try:
            pyreadstat.write_sav(
                pd.DataFrame(columns),
                path,
                file_label=OWN_FILE_LABEL,
                column_labels=list(frame.columns),
                row_compress=True,
                **settings,
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise InputError(f"SPSS cannot hold this table ({error}). Export as CSV.") from None
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def _as_numbers(
    values: pd.Series[Any], cells: pd.Series[str], variable: Variable | None
) -> tuple[pd.Series[float] | None, dict[float, str]]:
    """The column's answers as numbers with their labels, or None if it has to be text."""
    is_answer = (cells != "") & ~cells.isin(_STATES)
    if variable and variable.type != "multilabel" and variable.categories:
        if not cells[is_answer].isin(variable.codes).all():
            return None, {}
        if all(map(_WHOLE.fullmatch, variable.codes)):
            numbers = {code: float(code) for code in variable.codes}
            labels = {numbers[item.code]: item.label for item in variable.categories if item.label}
        else:
            numbers = {code: float(place) for place, code in enumerate(variable.codes, 1)}
            labels = {number: code for code, number in numbers.items()}
        return cells.map(numbers).astype(float), labels
    kind = number_kind(values[is_answer])
    is_exact = kind == "float" or (kind == "integer" and values[is_answer].abs().max() < 2**53)
    if is_exact or (kind == "empty" and variable and variable.is_numeric):
        return values.where(is_answer).astype(float), {}
    return None, {}


def _state_codes(lowest: float) -> dict[str, float]:
    """-98 and -99, or longer rows of nines where real values go that low."""
    nines = 10.0 ** max(2, len(str(int(2 - max(lowest, -1e13))))) - 1
    return {NOT_APPLICABLE: 1 - nines, CANNOT_CODE: -nines}


def _as_strings(cells: pd.Series[str], name: str) -> pd.Series[str]:
    for row, cell in enumerate(cells.tolist()):
        if len(cell.encode()) > SPSS_CELL_BYTES:
            raise InputError(
                f"Row {row + 1}, column “{name}”: An SPSS cell holds "
                f"{SPSS_CELL_BYTES:,} bytes, and this has more. Export as CSV."
            )
    return cells


def _short_names(names: list[str]) -> list[str]:
    """SPSS allows few characters in a name. The real one becomes the variable's label."""
    taken = set(_RESERVED)
    shorts = []
    for name in names:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:56]
        short = stem = stem if stem[:1].isalpha() else f"v{stem}"
        copies = 1
        while short.lower() in taken:
            copies += 1
            short = f"{stem}_{copies}"
        taken.add(short.lower())
        shorts.append(short)
    return shorts
