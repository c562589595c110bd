"""Importing texts and their metadata."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pandas as pd

from annotation.imports.corpus import CorpusWriter
from annotation.imports.options import UnitsOptions
from annotation.imports.profile import TextProfile
from annotation.imports.reports import Finding, UnitsReport
from annotation.imports.uploads import files_of
from annotation.models import Import, Project
from assay.errors import InputError
from assay.formatting import counted, joined
from assay.tables.table import Table
from assay.tables.units import UnitChunk, Units, read_units
from assay_jobs.running import report_progress


def import_units(project: Project, table: Table, options: UnitsOptions, source: Import | None) -> UnitsReport:
    """Without a `source`, nothing is written."""
    files = [read_units(file, options) for file in files_of(table, options)]
    columns = list(dict.fromkeys(column for units in files for column in units.layout.metadata or []))
    writer = CorpusWriter(project, source, options.overwrite_metadata)
    profile = TextProfile(columns)
    characters = 0
    for units in files:
        writer.start_file()
        for chunk, texts in _one_ahead(_profiled(units, profile)):
            metadata = {str(column): cells.tolist() for column, cells in chunk.metadata.items()}
            writer.add(chunk.ids, texts, metadata, partial(_refusal, units, chunk.rows))
            if source:
                characters += sum(map(len, chunk.texts)) + sum(map(len, chunk.ids))
                # An estimate: a file may be packed, and its rows are not counted beforehand.
                share = min(characters / source.upload.size, 0.95)
                report_progress(share, f"{writer.new + writer.known:,} units read")
    if source:
        source.metadata_columns = columns
    return UnitsReport(
        summary=_summary(writer, columns),
        notes=[*dict.fromkeys(note for units in files for note in units.notes), *_conflicts(writer)],
        units=writer.new + writer.known,
        new_units=writer.new,
        texts_added=writer.texts_added,
        metadata_added=writer.metadata_added,
        metadata_columns=columns,
        empty=profile.empty() if files[0].layout.text else Finding(),
        duplicates=profile.duplicates(),
        lengths=profile.lengths(),
        groupings=profile.groupings(),
    )


def _profiled(units: Units, profile: TextProfile) -> Iterator[tuple[UnitChunk, list[str | None]]]:
    """Each chunk, and its texts with None for an empty one."""
    for chunk in map(_trimmed, units):
        is_empty = profile.add(chunk, units.table.name).tolist()
        yield chunk, [None if empty else text for empty, text in zip(is_empty, chunk.texts, strict=True)]


def _one_ahead[Item](items: Iterator[Item]) -> Iterator[Item]:
    """Another thread reads on while the database writes, so `items` must make no query."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = reader.submit(next, items, None)
            yield item


def _trimmed(chunk: UnitChunk) -> UnitChunk:
    """A stray space in a metadata value would make a stratum or cluster of its own."""
    cells = {column: values.str.strip() for column, values in chunk.metadata.items()}
    return replace(chunk, metadata=pd.DataFrame(cells, chunk.metadata.index))


def _refusal(units: Units, rows: list[int], place: int, cause: str) -> InputError:
    return units.table.error(rows[place], units.layout.text, cause)


def _summary(writer: CorpusWriter, columns: list[str]) -> str:
    described = f", with the metadata {joined([f'“{column:.40}”' for column in columns])}" * bool(columns)
    parts = [
        counted(writer.new, "new unit") + described if writer.new else "",
        f"texts for {counted(writer.texts_added, 'unit')} that had none" * bool(writer.texts_added),
        f"metadata for {counted(writer.metadata_added, 'existing unit')}" * bool(writer.metadata_added),
    ]
    sentence = "; ".join(filter(None, parts)) or "nothing new"
    known = f" The project already had {writer.known:,} of the file's units." * bool(writer.known)
    return f"{sentence[0].upper()}{sentence[1:]}.{known}"


def _conflicts(writer: CorpusWriter) -> list[str]:
    if not writer.metadata_conflicts:
        return []
    outcome = "The file's values replace them." if writer.overwrite_metadata else "They keep their values."
    return [f"Units that have other metadata values than the file: {writer.metadata_conflicts:,}. {outcome}"]
