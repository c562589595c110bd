"""All reliability figures for rounds of codings that were read from files."""

from typing import TypedDict

import pandas as pd

from assay.codebook import fold
from assay.errors import InputError
from assay.reliability.comparison import against_reference, intra_coder
from assay.reliability.detail import variable_detail
from assay.reliability.frames import Codings
from assay.reliability.reading import Rounds
from assay.reliability.results import FileReliability
from assay.reliability.review import worst_units
from assay.reliability.second_opinion import second_opinion
from assay.reliability.summary import reliability, settings
from assay.tables.names import listing

WORST_UNITS_LISTED = 10


class Sampling(TypedDict):
    weights: pd.Series | None
    clusters: pd.Series | None
    seed: int


def file_reliability(
    rounds: Rounds, *, threshold: float, seed: int, reference: str | None = None, recheck: bool = False
) -> FileReliability:
    """The `reference` coder is compared with each of the others, and is in no figure of theirs."""
    variables, notes, frames = rounds.variables, list(rounds.notes), rounds.frames
    sampling = Sampling(weights=rounds.weights, clusters=rounds.clusters, seed=seed)
    earlier, later = _first_and_later(pd.concat(frames.values()))
    second, further = _first_and_later(later)
    first, against = earlier, None
    if reference is not None:
        coder = _find_coder(first, reference)
        answers = first[first.index.get_level_values("coder") == coder].droplevel("coder")
        first, frames = (
            _without(first, coder),
            {name: _without(frame, coder) for name, frame in frames.items()},
        )
        against = against_reference(first, answers, variables, **sampling)
        notes.append(f"“{coder}” is the reference, and so is left out of the figures between coders.")
    if len(frames) > 1:
        notes.append(
            "The figures between coders use each coder's first coding of a unit."
            if len(second)
            else "No coder coded a unit in two rounds, so there is no intra-coder reliability."
        )
    if len(further):
        notes.append(f"Third and later codings, which intra-coder reliability leaves out: {len(further):,}.")
    return FileReliability(
        **dict(settings(Codings(first, **sampling), threshold)),
        variables={
            variable.name: variable_detail(first, variables, variable.name, threshold=threshold, **sampling)
            for variable in variables
        },
        disagreements={each.name: worst_units(first, each, limit=WORST_UNITS_LISTED) for each in variables},
        rounds={
            name: reliability(frame, variables, threshold=threshold, **sampling)
            for name, frame in frames.items()
            if len(frames) > 1
        },
        intra_coder=intra_coder(earlier, second, variables, **sampling) if len(second) else None,
        reference=against,
        second_opinion={each.name: second_opinion(first, each) for each in variables} if recheck else None,
        notes=notes,
    )


def _first_and_later(codings: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    repeated = codings.index.duplicated()
    return codings[~repeated], codings[repeated]


def _without(codings: pd.DataFrame, coder: str) -> pd.DataFrame:
    return codings[codings.index.get_level_values("coder") != coder]


def _find_coder(codings: pd.DataFrame, name: str) -> str:
    coders: list[str] = codings.index.unique("coder").tolist()
    for coder in coders:
        if fold(coder) == fold(name):
            return coder
    raise InputError(f"There is no coder “{name}” to be the reference, only {listing(coders, 12)}.")
