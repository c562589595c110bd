"""Texts and their groups from a table, for training without a project."""

from collections.abc import Iterator, Sequence

from assay.analogies.options import MAX_MODELS
from assay.errors import InputError
from assay.tables.table import Table


def grouped_texts(table: Table, column: str, text: str, groups: Sequence[str]) -> Iterator[tuple[str, str]]:
    """(group, text) for each row that has both. No `groups` means all."""
    column, text, found = table.column(column), table.column(text), set()
    for chunk in table.chunks():
        for group, words in zip(chunk[column].str.strip(), chunk[text], strict=True):
            if group and words and (group in groups or not groups):
                found.add(group)
                if len(found) > MAX_MODELS:
                    raise InputError(
                        f"“{column}” has more than {MAX_MODELS} values. Name the groups to train."
                    )
                yield group, words
    if missing := [group for group in groups if group not in found]:
        raise InputError(f"No text has “{missing[0]}” in the column “{column}”.")
    if not found:
        raise InputError(f"No text has a value in the column “{column}”.")
