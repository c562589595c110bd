"""A round's codings as columns: those that were packed with its figures, and then those saved since."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from django.db.models import Exists, OuterRef, Q
from pydantic_core import from_json

from annotation.bulk import fetch_rows
from annotation.models import Assignment, Coding, Round, StoredFigures
from annotation.packing import NAMES, answer_columns, pack, unpack
from annotation.reliability.stored import count_saves
from annotation.rounds.pace import store_paces

# No variable's name starts with a space, so these stay apart from the answers and from their figures.
STORED_AS = " codings"
_FACTS = {
    " id": ("pk", pa.int64()),
    " assignment": ("assignment_id", pa.int64()),
    " unit": ("assignment__unit__key", NAMES),
    " member": ("assignment__coder_id", pa.int64()),
    " kind": ("assignment__kind", NAMES),
    " position": ("assignment__position", pa.int32()),
    " seconds": ("active_seconds", pa.float64()),
}
_FIELDS = [*(field for field, _ in _FACTS.values()), "counts", "assignment__state", "answers"]
# Change it with the columns.
FORMAT = "packed-1"
# Fewer codings than this are fetched in no time.
WORTH_PACKING = 500
# Saves can commit out of the order of their ids, though seldom by more than this.
OVERTAKEN = 2000
# Parsed answers take several times the room of their JSON.
PARSED_TOGETHER = 20_000


class RoundCodings:
    """Every revision, in the order of their ids: the last digits of a sum depend on the order."""

    def __init__(self, round_: Round) -> None:
        self.round = round_
        stored = round_.stored_figures.filter(variable=STORED_AS, stamp=FORMAT).first()
        self.table = self._packed = unpack(stored.content) if stored else self._table([])
        saves, ids = count_saves([round_.pk]), self._packed[" id"].to_numpy()
        for known in (last := int(ids.max(initial=0)), last - OVERTAKEN, 0):
            if self._holds(*saves):
                break
            turn = round_.assignments.filter(pk=OuterRef("assignment"))
            # Joined to the round, the database would visit all its assignments to find a few codings.
            wanted = Q(Exists(turn), pk__gt=known) if known > 0 else Q(assignment__round=round_)
            rows = sorted(fetch_rows(Coding.objects.filter(wanted).values_list(*_FIELDS)))
            newer = map(self._table, batched(rows, PARSED_TOGETHER, strict=False))
            self.table = pa.concat_tables([self._packed[: np.count_nonzero(ids <= known)], *newer])

    def _holds(self, done: int, set_aside: int) -> bool:
        answered = self.table[" assignment"].to_numpy()[self.table[" done"].to_numpy()]
        return len(pd.unique(answered)) >= done and len(self.table) - len(self._counting()) >= set_aside

    def _table(self, rows: Sequence[tuple[Any, ...]]) -> pa.Table:
        *facts, counts, states, answers = zip(*rows, strict=True) if rows else [()] * len(_FIELDS)
        names = [variable.name for variable in self.round.codebook_version.codebook.scored]
        return pa.table(
            {name: pa.array(cells, _FACTS[name][1]) for name, cells in zip(_FACTS, facts, strict=True)}
            | {
                " counted": np.array(counts, bool),
                " done": np.array(states, object) == Assignment.State.DONE.value,
            }
            | answer_columns(from_json(f"[{','.join(answers)}]"), names)
        )

    def _counting(self) -> np.ndarray:
        """A revision that counted when it was packed gives way to a later one that counts."""
        counted = np.flatnonzero(self.table[" counted"].to_numpy())
        replaced = pd.Index(self.table[" assignment"].to_numpy()[counted]).duplicated(keep="last")
        return np.asarray(counted[~replaced])

    def counting(self) -> pa.Table:
        rows = self._counting()
        return (self.table if len(rows) == len(self.table) else self.table.take(rows)).combine_chunks()

    def store(self) -> None:
        """Pack them for later readers, once enough are new."""
        if len(self.table) - len(self._packed) >= max(WORTH_PACKING, len(self._packed) // 100):
            content = {"stamp": FORMAT, "content": pack(self.table)}
            StoredFigures.objects.update_or_create(round=self.round, variable=STORED_AS, defaults=content)
            store_paces(self.round, up_to=self.table[" id"][-1].as_py() - OVERTAKEN)
