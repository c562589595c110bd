"""Codings as a table, long or wide."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import pandas as pd
from django.db.models import QuerySet

from annotation.batches import fetch_in_batches
from annotation.exports.columns import DETAILS, ROUND_COLUMNS, own_names
from annotation.exports.frames import in_frames
from annotation.exports.options import CodingsExport
from annotation.models import Coding, Project, Round
from assay.codebook import Variable
from assay.errors import InputError
from assay.tables.shapes import WIDE_MARK

_UNIT, _CODER, _KIND = "assignment__unit__key", "assignment__coder__name", "assignment__kind"


class CodingsTable:
    def __init__(self, project: Project, options: CodingsExport) -> None:
        if options.revisions and options.layout == "wide":
            raise InputError(
                "The wide layout has one cell for each answer. Export revisions in the long one."
            )
        every = list(project.rounds.select_related("codebook_version").order_by("pk"))
        self.options = options
        self.rounds = [round_ for round_ in every if options.round in (None, round_.pk)]
        if options.round and not self.rounds:
            raise InputError(f"The project has no round {options.round}.")
        self._names = _distinct_names(every)
        self._versions: dict[str, list[Variable]] = {}
        for round_ in self.rounds:
            for variable in round_.codebook_version.codebook.variables:
                self._versions.setdefault(variable.name, []).append(variable)
        self._text = ["text"] * options.texts
        self._text_field = ["assignment__unit__text"] * options.texts
        self._coders = self._find_coders() if options.layout == "wide" else []

    @property
    def variables(self) -> list[Variable]:
        """What each column holds. A variable that differs between the rounds has no one set of labels."""
        alike = [
            versions[-1]
            for versions in self._versions.values()
            if len({(variable.type, *variable.codes) for variable in versions}) == 1
        ]
        if self.options.layout == "long":
            return alike
        return [
            variable.model_copy(update={"name": _wide_column(variable.name, coder)})
            for variable in alike
            for coder in self._coders
        ]

    def frames(self) -> Iterator[pd.DataFrame]:
        if self.options.layout == "long":
            answers, rows = list(self._versions), self._long_rows
            before, after = ["unit", "coder", "round", "kind", *self._text], [*DETAILS, *ROUND_COLUMNS]
        else:
            answers = [_wide_column(name, coder) for name in self._versions for coder in self._coders]
            before, after, rows = ["unit", "round", "kind", *self._text], [*ROUND_COLUMNS], self._wide_rows
        columns = [*own_names(before, answers).values(), *answers, *own_names(after, answers).values()]
        return in_frames((row for round_ in self.rounds for row in rows(round_)), columns)

    def _long_rows(self, round_: Round) -> Iterator[tuple[object, ...]]:
        details = ["assignment__position" if name == "position" else name for name in DETAILS]
        name, about, time = self._names[round_.pk], self._about(round_), DETAILS.index("saved_at")
        for unit, coder, kind, answers, *rest in self._read(round_, details + self._text_field):
            rest[time] = rest[time].isoformat()
            values = map(answers.get, self._versions)
            yield (unit, coder, name, kind, *rest[len(details) :], *values, *rest[: len(details)], *about)

    def _wide_rows(self, round_: Round) -> Iterator[tuple[object, ...]]:
        rows = self._read(round_, self._text_field)
        for (unit, kind, text), codings in groupby(rows, lambda row: (row[0], row[2], row[4:])):
            answers = {row[1]: row[3] for row in codings}
            values = (answers.get(coder, {}).get(name) for name in self._versions for coder in self._coders)
            yield (unit, self._names[round_.pk], kind, *text, *values, *self._about(round_))

    def _about(self, round_: Round) -> tuple[str, str | None]:
        return round_.purpose, self._names[round_.retest_of_id] if round_.retest_of_id else None

    def _read(self, round_: Round, fields: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        ordered = self._codings([round_]).order_by("assignment__unit_id", _KIND, _CODER, "revision")
        return fetch_in_batches(ordered, [_UNIT, _CODER, _KIND, "answers", *fields])

    def _codings(self, rounds: Sequence[Round]) -> QuerySet[Coding]:
        codings = Coding.objects.filter(assignment__round__in=rounds)
        if self.options.kind:
            codings = codings.filter(assignment__kind=self.options.kind)
        return codings if self.options.revisions else codings.filter(counts=True)

    def _find_coders(self) -> list[str]:
        return sorted(self._codings(self.rounds).values_list(_CODER, flat=True).distinct())


def _wide_column(variable: str, coder: str) -> str:
    return f"{variable} {WIDE_MARK} {coder}"


def _distinct_names(rounds: Sequence[Round]) -> dict[int, str]:
    """Rounds with one name would read back as one round."""
    uses = Counter(round_.name for round_ in rounds)
    return {r.pk: r.name if uses[r.name] == 1 else f"{r.name[:180]} ({r.pk})" for r in rounds}
