"""Reads codings, in any layout, into the library's frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from assay.codebook import Codebook, Variable, fold
from assay.errors import InputError
from assay.tables.answers import (
    Locate,
    Source,
    apply_filters,
    first_label,
    match_sources,
    merge_repeats,
    repeats_note,
)
from assay.tables.blocks import Block, read_blocks
from assay.tables.names import listing
from assay.tables.options import CodingsLayout
from assay.tables.table import Table
from assay.tables.values import Variables, draft_notes

_KEY = ["round", "unit", "coder"]
_ADVICE = (
    "If the later one is a retest or a correction, say so. Otherwise remove one, or extend the unit's key."
)


@dataclass(frozen=True)
class RoundCodings:
    """`retest` holds second answers, and `corrected` the answers that a correction in `frame` replaced."""

    name: str
    frame: pd.DataFrame
    rows: pd.Series[int]
    retest: pd.DataFrame
    corrected: pd.DataFrame


@dataclass(frozen=True)
class Codings:
    """A file without a round column has one round, called ""."""

    rounds: list[RoundCodings]
    variables: list[Variable]
    layout: CodingsLayout
    texts: dict[str, str]
    notes: list[str]

    @property
    def frame(self) -> pd.DataFrame:
        if len(self.rounds) > 1:
            found = listing([round_.name for round_ in self.rounds], 12)
            raise InputError(f"The file holds several rounds ({found}). Choose the rows of one.")
        return self.rounds[0].frame

    @property
    def codebook(self) -> Codebook:
        """A draft, with the variables that were read."""
        return Codebook(variables=[item.model_copy(update={"filter": None}) for item in self.variables])


def read_codings(
    tables: Table | Sequence[Table], layout: CodingsLayout | None = None, variables: Variables = None
) -> Codings:
    """Several tables are read as one. Without a coder column, each is a coder, named by its file or sheet."""
    layout, blocks, texts, notes = read_blocks(tables, layout, variables)
    resolved, keys, values = _stacked(blocks, variables)
    notes += _unify_coders(keys) + draft_notes(resolved, variables)
    rounds = _rounds(keys, values, blocks, layout, variables, notes)
    return Codings(rounds, resolved, layout, texts, list(dict.fromkeys(notes)))


def _stacked(blocks: list[Block], variables: Variables) -> tuple[list[Variable], pd.DataFrame, pd.DataFrame]:
    """The keys and the values of all blocks' rows that hold an answer."""
    sources: dict[str, list[Source]] = {}
    spellings: dict[str, str] = {}
    for block in blocks:
        block.columns = {
            spellings.setdefault(fold(name), name): column for name, column in block.columns.items()
        }
        for name, column in block.columns.items():
            sources.setdefault(name, []).append((block.table, column, block.cells[column]))
    if not sources:
        raise InputError("The file has no column of answers.")
    resolved, matched = match_sources(sources, variables)
    waiting = {name: iter(found) for name, found in matched.items()}
    all_keys, all_values = [], []
    for place, block in enumerate(blocks):
        gap = pd.Series([None] * len(block.keys), block.keys.index, dtype=object)
        values = pd.DataFrame(
            {name: next(waiting[name]) if name in block.columns else gap for name in waiting}
        )
        answered = values.notna().any(axis="columns")
        all_keys.append(block.keys.assign(block=place, row=block.keys.index.get_level_values(0))[answered])
        all_values.append(values[answered])
    keys = pd.concat(all_keys, ignore_index=True)
    if keys.empty:
        raise InputError(f"{blocks[0].table.title} holds no answers: all its values are empty or missing.")
    return resolved, keys, pd.concat(all_values, ignore_index=True)


def _unify_coders(keys: pd.DataFrame) -> list[str]:
    """Ann and ann are one coder, who would otherwise seem to agree with herself."""
    first: dict[str, str] = {}
    spellings = {name: first.setdefault(name.casefold(), name) for name in keys["coder"].unique().tolist()}
    changed = {name: kept for name, kept in spellings.items() if name != kept}
    if changed:
        keys["coder"] = keys["coder"].map(spellings).astype("str")
    return [f"The coder “{name}” was read as “{kept}”." for name, kept in changed.items()]


def _rounds(
    keys: pd.DataFrame,
    values: pd.DataFrame,
    blocks: list[Block],
    layout: CodingsLayout,
    variables: Variables,
    notes: list[str],
) -> list[RoundCodings]:
    locate = _locator(keys, blocks)
    retest = corrected = values.iloc[:0]
    if layout.repeats == "retest":
        # An identical second answer is a retest too: dropping it would lower intra-coder agreement.
        turn = keys.groupby(_KEY, sort=False).cumcount()
        if (turn > 1).any():
            table, row, _ = locate(first_label(turn > 1), "")
            raise table.error(row, None, "This is the coder's third answer to the unit. Add a round column.")
        first, retest = values[turn == 0], apply_filters(values[turn == 1], variables, locate)
    else:
        advice = _ADVICE if layout.repeats == "refuse" else None
        first, contradicted = merge_repeats(keys[_KEY], values, locate, advice)
        corrected = values[contradicted]
        notes += repeats_note(len(values) - len(first) - len(corrected))
        notes += [f"Rows that a later row corrects: {len(corrected):,}."] * bool(len(corrected))
    first = apply_filters(first, variables, locate)

    def of_round(name: str, part: pd.DataFrame) -> pd.DataFrame:
        own = keys.loc[part.index]
        within = own["round"] == name
        return part[within].set_axis(pd.MultiIndex.from_frame(own.loc[within, ["unit", "coder"]]))

    rows = keys.loc[first.index, ["row"]]
    return [
        RoundCodings(
            name,
            of_round(name, first),
            of_round(name, rows)["row"],
            of_round(name, retest),
            of_round(name, corrected),
        )
        for name in keys["round"].unique().tolist()
    ]


def _locator(keys: pd.DataFrame, blocks: list[Block]) -> Locate:
    def locate(label: int, name: str) -> tuple[Table, int, str | None]:
        block = blocks[keys["block"].iloc[label]]
        return block.table, int(keys["row"].iloc[label]), block.columns.get(name)

    return locate
