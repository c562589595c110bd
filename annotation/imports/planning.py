"""From a file of codings to the rounds that it holds, checked and ready to store."""

from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd
from pydantic_core import to_json

from annotation.finding import find_round
from annotation.imports.codebooks import chosen_version, variables_to_read
from annotation.imports.exported import Exported
from annotation.imports.filters import with_filters
from annotation.imports.options import CodingsOptions
from annotation.imports.uploads import files_of
from annotation.models import Assignment, CodebookVersion, Project, Round
from assay.codebook import Answer, Codebook, Variable, check_answers
from assay.errors import InputError
from assay.formatting import joined
from assay.tables import CodingsLayout
from assay.tables.codings import Codings, RoundCodings, read_codings
from assay.tables.names import listing
from assay.tables.shapes import guess_codings
from assay.tables.table import Table

MAX_ROUNDS = 200
TURN = ["kind", "unit", "coder"]
Kind = Assignment.Kind


@dataclass
class PlannedRound:
    """`codings` has a row for each revision: TURN, `answers` as JSON, `counts`, and any other details."""

    name: str
    purpose: str
    codings: pd.DataFrame
    retest_of: Round | PlannedRound | None = None
    # Set once it is stored, or found to exist already.
    stored: Round | None = None

    @property
    def units(self) -> list[str]:
        return list(self.codings["unit"].unique())


@dataclass(frozen=True)
class Plan:
    rounds: list[PlannedRound]
    # None where a codebook is drafted from `variables`.
    version: CodebookVersion | None
    variables: list[Variable]
    texts: dict[str, str]
    notes: list[str]


class CodingsFile:
    def __init__(self, project: Project, table: Table, options: CodingsOptions) -> None:
        self.project, self.table = project, table
        self.first_round = _retested_round(project, options.retest_of)
        if self.first_round and not options.codebook_version:
            self.version: CodebookVersion | None = self.first_round.codebook_version
        else:
            self.version = chosen_version(project, options)
        self.variables = variables_to_read(self.version, options, options.answers)
        self.exported = Exported.recognise(table, self.version.codebook.by_name if self.version else ())
        self.options = self.exported.with_roles(options) if self.exported else options

    def guess(self) -> CodingsLayout:
        return guess_codings(self.table, self.options, self.variables)

    def plan(self) -> Plan:
        if self.exported:
            read = read_codings(*self.exported.in_layers(self.options), self.variables)
        else:
            # The reader itself finds the files where each is a coder's.
            tables = files_of(self.table, self.options) if self.guess().shape == "long" else [self.table]
            read = read_codings(tables, self.options, self.variables)
        variables = read.variables
        if not self.version:
            answers = [frame for part in read.rounds for frame in (part.frame, part.retest, part.corrected)]
            variables = with_filters(variables, pd.concat(answers, ignore_index=True))
        codebook = self.version.codebook if self.version else Codebook(variables=variables)
        if self.exported:
            rounds = self._exported_rounds(read, codebook, self.exported.details())
        else:
            _check_count(len(read.rounds))
            rounds = [self._round(part, codebook) for part in read.rounds]
        self._mark_reference(rounds)
        self._mark_retests(rounds)
        return Plan(rounds, self.version, variables, read.texts, read.notes + self._unread(read.layout))

    def _round(self, part: RoundCodings, codebook: Codebook) -> PlannedRound:
        layers = [
            self._coded(part.corrected, codebook).assign(kind=Kind.REGULAR.value, counts=False),
            self._coded(part.frame, codebook, part.rows).assign(kind=Kind.REGULAR.value, counts=True),
            self._coded(part.retest, codebook).assign(kind=Kind.RETEST.value, counts=True),
        ]
        own = self.options.name or PurePath(self.table.name).stem
        name = f"{own}: {part.name}" if part.name and self.options.name else part.name or own
        return PlannedRound(name[:200], self.options.purpose, pd.concat(layers, ignore_index=True))

    def _exported_rounds(
        self, read: Codings, codebook: Codebook, details: pd.DataFrame
    ) -> list[PlannedRound]:
        layers = [
            self._coded(part.frame, codebook, part.rows).set_axis(part.rows.tolist()) for part in read.rounds
        ]
        codings = pd.concat(layers).join(details).sort_index(kind="stable")
        counting = codings[codings["counts"]]
        cause = "Another revision of this coding counts too."
        self.table.refuse_any(counting.duplicated(["round", *TURN]), None, cause)
        _check_count(codings["round"].nunique())
        rounds: dict[str, PlannedRound] = {}
        earlier = {round_.name: round_ for round_ in self.project.rounds.all()}
        for name, rows in codings.groupby("round", sort=False):
            first = rows.iloc[0]
            title = f"{self.options.name}: {name}" if self.options.name else str(name) or self.table.name
            rounds[str(name)] = PlannedRound(
                title[:200],
                first.get("purpose", self.options.purpose),
                rows.reset_index(drop=True),
                rounds.get(first.get("retest_of", "")) or earlier.get(first.get("retest_of", "")),
            )
        if self.options.name and len(rounds) == 1:
            next(iter(rounds.values())).name = self.options.name
        return list(rounds.values())

    def _coded(
        self, frame: pd.DataFrame, codebook: Codebook, rows: pd.Series[int] | None = None
    ) -> pd.DataFrame:
        """Each distinct set of answers is checked once."""
        names = list(frame.columns)
        columns = (cells.to_numpy(object, na_value=None).tolist() for _, cells in frame.items())  # type: ignore[call-overload]
        patterns = list(zip(*columns, strict=True))
        checked = {}
        values: dict[tuple[str, object], Answer] = {}
        for pattern in dict.fromkeys(patterns):
            given = dict(zip(names, pattern, strict=True))
            try:
                checked[pattern] = to_json(
                    check_answers(codebook, given, complete=False, checked=values)
                ).decode()
            except InputError as error:
                place = patterns.index(pattern)
                unit, coder = frame.index[place]
                where = f", row {rows.iloc[place]}" if rows is not None else ""
                raise InputError(
                    f"{self.table.name}{where} (unit “{unit:.80}”, coder “{coder}”): {error}"
                ) from None
        keys = frame.index.to_frame(index=False).astype(object)
        return keys.assign(answers=pd.Series([checked[pattern] for pattern in patterns], dtype=object))

    def _mark_reference(self, rounds: list[PlannedRound]) -> None:
        if (wanted := self.options.reference) is None:
            return
        coders = list(dict.fromkeys(coder for round_ in rounds for coder in round_.codings["coder"].unique()))
        reference = next((coder for coder in coders if coder.casefold() == wanted.casefold()), None)
        if reference is None:
            raise InputError(f"The file has no coder “{wanted}”, only {listing(coders)}.")
        for codings in (round_.codings for round_ in rounds):
            is_theirs = (codings["coder"] == reference) & (codings["kind"] == Kind.REGULAR)
            codings.loc[is_theirs, "kind"] = Kind.REFERENCE.value

    def _mark_retests(self, rounds: list[PlannedRound]) -> None:
        first: Round | PlannedRound
        if self.first_round:
            first, later = self.first_round, rounds
        elif self.options.later_rounds == "retest":
            first, *later = rounds
            if not later:
                raise InputError("The file holds one round, so there is no later one to be a retest.")
        else:
            return
        for round_ in later:
            round_.purpose, round_.retest_of = Round.Purpose.RETEST, first
            round_.codings["kind"] = round_.codings["kind"].replace(Kind.REGULAR.value, Kind.RETEST.value)
            if round_.codings[round_.codings["counts"]].duplicated(TURN).any():
                raise InputError(f"“{round_.name}” holds retests of its own, so it cannot be a retest.")

    def _unread(self, layout: CodingsLayout) -> list[str]:
        if layout.shape not in ("long", "per-coder"):
            return []
        answers = [answer.column for answer in layout.answers or []]
        used = {*(layout.unit or []), layout.coder, layout.round, layout.text, *answers}
        used |= set(map(self.table.lookup, [*layout.ignore, *layout.where]))
        unread = [f"“{column:.40}”" for column in self.table.columns if column not in used]
        return [f"Columns that were not read: {joined(unread, 20)}."] if unread else []


def _retested_round(project: Project, round_id: int | None) -> Round | None:
    if round_id is None:
        return None
    round_ = find_round(project, round_id)
    if round_.purpose == Round.Purpose.RETEST:
        raise InputError(f"“{round_.name}” is a retest itself. Name the round with the first codings.")
    return round_


def _check_count(rounds: int) -> None:
    if rounds > MAX_ROUNDS:
        raise InputError(
            f"The file holds {rounds:,} rounds, and the limit is {MAX_ROUNDS}. Check its round column."
        )
