"""Which units stand behind a figure, and in what order."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd

from annotation.reliability.snapshot import Snapshot
from annotation.reliability.units import UnitQuery
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Variable
from assay.drift.events import Answers
from assay.errors import InputError
from assay.reliability.review import ranked_disagreements

# The units found, and as many of them as the page needs, each with how bad it is.
Found = tuple[int, list[tuple[float, str]]]


def select(
    snapshot: Snapshot, variables: Sequence[Variable], query: UnitQuery
) -> tuple[int, list[tuple[str, str]]]:
    """How many pairs of unit and variable match, and the page of them."""
    if not query.variable and (query.category or query.given or query.expected):
        raise InputError("A category belongs to a variable, so name the variable too.")
    codings = _stretch(snapshot, query)
    total, ranked = 0, []
    for variable in variables:
        if query.against != "coders":
            count, units = _compared(snapshot, variable, query)
        elif query.given is not None:
            own = _by_coders(codings, query)[variable.name]
            count, units = _counted(own.index[_holds(own, query.given)])
        else:
            count, units = _disputed(snapshot, codings, variable, query)
        total += count
        ranked += [(-badness, unit, variable.name) for badness, unit in units]
    page = sorted(ranked, key=lambda entry: entry[0])[query.offset : query.offset + query.limit]
    return total, [(unit, name) for _, unit, name in page]


def _stretch(snapshot: Snapshot, query: UnitQuery) -> pd.DataFrame:
    """All codings of the units in a part of one coder's sequence."""
    codings = snapshot.own.answers
    if query.first == 1 and query.last is None:
        return codings
    if not query.coder:
        raise InputError("Places are counted in a coder's sequence, so name the coder too.")
    own = snapshot.own.facts[codings.index.get_level_values("coder") == query.coder[0]]
    part = own.sort_values("position", kind="stable").iloc[query.first - 1 : query.last]
    return codings[codings.index.get_level_values("unit").isin(part.index.get_level_values("unit"))]


def _by_coders(codings: pd.DataFrame, query: UnitQuery) -> pd.DataFrame:
    return codings[codings.index.get_level_values("coder").isin(query.coder)] if query.coder else codings


def _outvoted(snapshot: Snapshot, variable: Variable, coder: str) -> pd.Index:
    """The units on which a coder did not agree, as drift and the table of coders count it."""
    outvoted = snapshot.once(_outvoted_codings, variable)
    return outvoted[outvoted.isin([coder], level="coder")].get_level_values("unit")


def _outvoted_codings(codings: pd.DataFrame, variable: Variable) -> pd.Index:
    index = cast(pd.MultiIndex, codings.index)
    answers = Answers(codings[variable.name], variable, index.codes[0].astype(np.intp))
    return index[answers.outvoted(answers.given).happened]


def _disputed(snapshot: Snapshot, codings: pd.DataFrame, variable: Variable, query: UnitQuery) -> Found:
    if len(query.coder) == 1:
        codings = codings[codings.index.isin(_outvoted(snapshot, variable, query.coder[0]), level="unit")]
    if query.coder or query.category:
        ranked = ranked_disagreements(codings, variable, coders=query.coder, categories=query.category)
    else:
        ranked = snapshot.once(ranked_disagreements, variable)
    worst = ranked.iloc[: query.offset + query.limit]
    return len(ranked), list(zip(worst.tolist(), worst.index.tolist(), strict=True))


def _compared(snapshot: Snapshot, variable: Variable, query: UnitQuery) -> Found:
    frames = snapshot.retest if query.against == "retest" else snapshot.against_reference
    if frames is None or (query.against == "retest" and variable not in snapshot.retested):
        return 0, []
    given = _by_coders(frames[1], query)[variable.name]
    rows = given.index if query.against == "retest" else given.index.get_level_values("unit")
    expected = frames[0][variable.name].loc[rows]
    keep = _is_answer(given) & _is_answer(expected)
    if query.given is None and query.expected is None:
        keep &= given.to_numpy() != expected.to_numpy()
    for answers, code in ((given, query.given), (expected, query.expected)):
        if code is not None:
            keep &= _holds(answers, code)
    return _counted(given.index[keep])


def _counted(codings: pd.Index) -> Found:
    """The units with most of these codings come first."""
    counts = codings.get_level_values("unit").value_counts().sort_index()
    return len(counts), list(zip(counts.tolist(), counts.index.tolist(), strict=True))


def _is_answer(answers: pd.Series) -> np.ndarray:
    stateless = ~_holds(answers, CANNOT_CODE) & ~_holds(answers, NOT_APPLICABLE)
    return np.asarray(stateless & answers.notna().to_numpy())


def _holds(answers: pd.Series, code: str) -> np.ndarray:
    return np.array([code in a if isinstance(a, list) else a == code for a in answers.tolist()], dtype=bool)


def differing_from_team(
    snapshot: Snapshot, coder: str, agreed: Mapping[tuple[str, str], object]
) -> list[tuple[str, str]]:
    """Pairs of unit and variable on which a coder differs from the meeting, the researcher or most others."""
    codings = snapshot.own.answers
    own = codings[codings.index.isin([coder], level="coder")].droplevel("coder")
    found = [
        (unit, name)
        for (unit, name), answer in agreed.items()
        if answer is not None and unit in own.index and own.at[unit, name] != answer
    ]
    reference = snapshot.against_reference[0] if snapshot.against_reference else own.iloc[:0]
    from_researcher, from_others = [], []
    for variable in snapshot.variables:
        _, differing = _compared(snapshot, variable, UnitQuery(against="reference", coder=[coder]))
        from_researcher += [(unit, variable.name) for _, unit in differing if unit in own.index]
        outvoted = _outvoted(snapshot, variable, coder)
        from_others += [(unit, variable.name) for unit in outvoted.difference(reference.index).tolist()]
    undiscussed = sorted(from_researcher) + sorted(from_others)
    return found + [case for case in undiscussed if agreed.get(case) is None]
