"""Adding units to the corpus, and texts and metadata to the units that it has."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from json.encoder import encode_basestring_ascii
from typing import Any

from annotation.bulk import CHUNK_ROWS, fetch_rows, insert_rows
from annotation.models import Import, Project, Unit, UnitChange
from assay.errors import InputError

# From a unit's place in the batch and the cause, to an error that names the row.
Refuse = Callable[[int, str], InputError]


@dataclass
class CorpusWriter:
    """Takes units a batch at a time, and counts what it does. Without a `source` it writes nothing."""

    project: Project
    source: Import | None = None
    overwrite_metadata: bool = False

    new: int = 0
    known: int = 0
    texts_added: int = 0
    metadata_added: int = 0
    metadata_conflicts: int = 0
    _was_empty: bool = False

    def start_file(self) -> None:
        """Spares the first file of a project all look-ups."""
        self._was_empty = not Unit.with_incomplete.filter(project=self.project).exists()

    def add(
        self,
        keys: Sequence[str],
        texts: Sequence[str | None],
        metadata: Mapping[str, Sequence[str]],
        refuse: Refuse,
    ) -> None:
        """No key may come twice in one file. `metadata` has a list of cells for each column."""
        given = _as_json(metadata) if metadata else ["{}"] * len(keys)
        stored = {} if self._was_empty else _find(self.project, keys, ["pk", "text", "metadata"])
        changes = []
        for place, key in enumerate(keys if stored else ()):
            if key in stored:
                pk, text, earlier = stored[key]
                if not _can_be_same(text, texts[place]):
                    cause = f"The project has the unit “{key:.80}” with another text: “{text:.80}”."
                    raise refuse(place, f"{cause} A text never changes, so another one needs its own id.")
                change = (texts[place] if text is None else None, self._merged(earlier, given[place]))
                if change != (None, None):
                    changes.append((pk, *change))
        self.new += len(keys) - len(stored)
        self.known += len(stored)
        self.texts_added += sum(text is not None for _, text, _ in changes)
        if self.source:
            new = (row for row in zip(keys, texts, given, strict=True) if row[0] not in stored)
            insert_rows(Unit, ["key", "text", "metadata"], new, project=self.project, source=self.source)
            insert_rows(UnitChange, ["unit_id", "text", "metadata"], changes, source=self.source)

    def _merged(self, earlier: str, given: str) -> str | None:
        if given in ("{}", earlier):
            return None
        old, new = json.loads(earlier), json.loads(given)
        self.metadata_conflicts += any(old.get(column, value) != value for column, value in new.items())
        merged = old | new if self.overwrite_metadata else old | new | old
        if merged == old:
            return None
        self.metadata_added += 1
        return json.dumps(merged)


def check_units(project: Project, keys: Sequence[str], texts: Mapping[str, str]) -> CorpusWriter:
    """Count the new units among these, and refuse a text that is not the stored one."""
    return _add_all(CorpusWriter(project), keys, texts)


def ensure_units(source: Import, keys: Sequence[str], texts: Mapping[str, str]) -> dict[str, int]:
    """The primary key of each of these distinct ids. Units that the project lacks are made."""
    _add_all(CorpusWriter(source.project, source), keys, texts)
    return unit_pks(source.project, keys)


def unit_pks(project: Project, keys: Sequence[str]) -> dict[str, int]:
    return {key: pk for key, (pk,) in _find(project, keys, ["pk"]).items()}


def _add_all(writer: CorpusWriter, keys: Sequence[str], texts: Mapping[str, str]) -> CorpusWriter:
    def refuse(place: int, cause: str) -> InputError:
        return InputError(
            f'{cause} If the ids are right, read the answers alone: choose no text column (text="").'
        )

    for batch in _batches(keys):
        writer.add(batch, [texts.get(key) for key in batch], {}, refuse)
    return writer


def _find(project: Project, keys: Sequence[str], fields: Sequence[str]) -> dict[str, list[Any]]:
    units = Unit.with_incomplete.filter(project=project)
    return {
        key: values
        for batch in _batches(keys)
        for key, *values in fetch_rows(units.filter(key__in=batch).values_list("key", *fields))
    }


def _batches(keys: Sequence[str]) -> Iterator[Sequence[str]]:
    return (keys[start : start + CHUNK_ROWS] for start in range(0, len(keys), CHUNK_ROWS))


def _can_be_same(stored: str | None, given: str | None) -> bool:
    """Saving a file again can change its line ends and outer spaces."""
    return stored is None or given is None or stored == given or stored.split() == given.split()


def _as_json(metadata: Mapping[str, Sequence[str]]) -> list[str]:
    """An object for each row, without its empty cells. Five times as fast as a `json.dumps` for each."""
    leads = [f"{json.dumps(column)}: " for column in metadata]
    columns = [
        [cell and lead + encode_basestring_ascii(cell) for cell in cells]
        for lead, cells in zip(leads, metadata.values(), strict=True)
    ]
    return ["{" + ", ".join(filter(None, pairs)) + "}" for pairs in zip(*columns, strict=True)]
