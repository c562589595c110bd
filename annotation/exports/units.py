"""The corpus as a table."""

from collections.abc import Iterator

import pandas as pd

from annotation.access import Can
from annotation.batches import fetch_in_batches
from annotation.corpus import shown_columns
from annotation.exports.columns import own_names
from annotation.exports.frames import in_frames
from annotation.imports.columns import metadata_columns
from annotation.models import Member


def unit_frames(member: Member) -> Iterator[pd.DataFrame]:
    """A modeller gets the metadata that coders see. The rest may hold labels that came with the texts."""
    project = member.project
    columns = metadata_columns(project)
    if not Can.RESEARCH.allows(member):
        columns = [column for column in columns if column in shown_columns(project)]
    units = fetch_in_batches(project.units.order_by("pk"), ["key", "text", "metadata"])
    rows = ((key, text, *map(metadata.get, columns)) for key, text, metadata in units)
    return in_frames(rows, [*own_names(["unit", "text"], columns).values(), *columns])
