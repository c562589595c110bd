"""Gathering a gold set's votes from its rounds."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from annotation.bulk import fetch_rows
from annotation.codings.frames import read_codings
from annotation.models import Assignment, Round
from annotation.rounds.clashes import practice_turns
from assay.codebook import NOT_APPLICABLE
from assay.errors import InputError
from evaluation.gold.options import CodeMapping
from evaluation.gold.pooling import changes
from evaluation.models import GoldSet


@dataclass(frozen=True)
class Votes:
    """A codings frame, and for each of its rows the round of the coder's first coding."""

    codings: pd.DataFrame
    round: pd.Series[int]
    notes: list[str]


def gather_votes(gold_set: GoldSet, rounds: list[Round], tie_breaks: list[Round]) -> Votes:
    """One vote per coder, unit and variable: the earliest. A later one is a retest."""
    if not rounds:
        raise InputError("The rounds of this draft were deleted. Discard it.")
    mappings = [CodeMapping(**mapping) for mapping in gold_set.mappings]
    notes: list[str] = []
    parts, left_out = {}, set()
    for round_ in rounds:
        codings = _in_gold_terms(gold_set, round_, mappings, notes)
        is_practised = codings.index.isin(_practised_units(round_), level="unit")
        left_out |= set(codings.index[is_practised].get_level_values("unit"))
        parts[round_.pk] = codings[~is_practised]
    names = [variable.name for variable in gold_set.variables]
    for round_ in tie_breaks:
        parts[round_.pk] = read_codings(round_, Assignment.Kind.TIE_BREAK)[names]
    if left_out:
        notes.append(
            f"Left out: the codings of units used in training or as known answers ({len(left_out):,})."
        )

    stacked = pd.concat(parts, names=["round"]).dropna(how="all")
    if stacked.empty:
        raise InputError(" ".join(["These rounds hold no votes.", *notes]))
    first_round = stacked.index.to_frame()["round"].droplevel("round")
    codings = stacked.droplevel("round")
    if (is_repeat := codings.index.duplicated()).any():
        notes.append(
            f"Coders met a unit again in a later round ({is_repeat.sum():,} times). Their first answer votes."
        )
        codings = codings.groupby(level=["unit", "coder"], sort=False).first()
    return Votes(codings, first_round[~is_repeat], notes)


def _in_gold_terms(
    gold_set: GoldSet, round_: Round, mappings: list[CodeMapping], notes: list[str]
) -> pd.DataFrame:
    names = [variable.name for variable in gold_set.variables]
    codings = read_codings(round_).reindex(columns=names).astype(object)
    for change in changes([round_], gold_set.variables):
        name = change.new.name
        if mapping := change.mapping(mappings):
            # A filter that has since been dropped kept these coders from answering.
            unasked = {} if change.new.filter else {NOT_APPLICABLE: None}
            codings[name] = codings[name].map(partial(_mapped, mapping | unasked), na_action="ignore")
            notes.append(
                f"The votes of “{round_.name}” on “{name}” were mapped from version {change.version}."
            )
        else:
            codings[name] = None
            cause = "has changed since and is not mapped" if change.old else "was added later"
            notes.append(f"“{round_.name}” gives no votes on “{name}”, which {cause}.")
    return codings


def _mapped(mapping: Mapping[str, str | None], answer: str | list[str]) -> object:
    if isinstance(answer, list):
        return list(dict.fromkeys(mapping[code] for code in answer))
    return mapping.get(answer, answer)


def _practised_units(round_: Round) -> list[str]:
    """Units whose answer coders may have been shown by the time that this round ended."""
    before = {"created_at__lte": round_.closed_at} if round_.closed_at else {}
    shown = practice_turns(round_.project.rounds.filter(**before))
    return [key for (key,) in fetch_rows(shown.values_list("unit__key").distinct())]
