"""Texts and their groups from a table, for training without a project."""

from collections.abc import Iterator, Sequence

from assay.analogies.options import MAX_MODELS, check_groups
from assay.tables.table import Table


def grouped_texts(table: Table, column: str, text: str, groups: Sequence[str]) -> Iterator[tuple[str, str]]:
    """(group, text) for each row that has both. No `groups` means all."""
    column, text, found = table.column(column), table.column(text), set()
    for chunk in table.chunks():
        for group, words in zip(chunk[column].str.strip(), chunk[text], strict=True):
            if group and words and (group in groups or not groups):
                found.add(group)
                if len(found) > MAX_MODELS:
                    check_groups(column, groups, found)
                yield group, words
    check_groups(column, groups, found)
