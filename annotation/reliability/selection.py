"""Which units stand behind a figure, and in what order."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from annotation.reliability.snapshot import Snapshot
from annotation.reliability.units import UnitQuery
from assay.arrays import Mask
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Variable
from assay.drift.events import Answers
from assay.errors import InputError
from assay.reliability.frames import Codings
from assay.reliability.review import ranked_disagreements

# The units found, and as many of them as the page needs, each with how bad it is.
Found = tuple[int, list[tuple[float, str]]]


def select(
    snapshot: Snapshot, variables: Sequence[Variable], query: UnitQuery
) -> tuple[int, list[tuple[str, str]]]:
    """How many pairs of unit and variable match, and the page of them."""
    if not query.variable and (query.category or query.given or query.expected):
        raise InputError("A category belongs to a variable, so name the variable too.")
    numbered = Codings(snapshot.own.answers)
    stretch = _stretch(snapshot, numbered, query)
    total, ranked = 0, []
    for variable in variables:
        if query.against != "coders":
            count, units = _compared(snapshot, variable, query)
        elif query.given is not None:
            own = _by_coders(numbered.frame[variable.name][stretch[numbered.unit]], query)
            count, units = _counted(own.index[_holds(own, query.given)])
        else:
            count, units = _disputed(numbered, stretch, variable, query)
        total += count
        ranked += [(-badness, unit, variable.name) for badness, unit in units]
    page = sorted(ranked, key=lambda entry: entry[0])[query.offset : query.offset + query.limit]
    return total, [(unit, name) for _, unit, name in page]


def _stretch(snapshot: Snapshot, numbered: Codings, query: UnitQuery) -> Mask:
    """Marks the units in a part of one coder's sequence."""
    if query.first == 1 and query.last is None:
        return np.ones(len(numbered.units), bool)
    if not query.coder:
        raise InputError("Places are counted in a coder's sequence, so name the coder too.")
    own = np.flatnonzero(_rows_of(numbered, query.coder[0]))
    in_order = own[np.argsort(snapshot.own.facts["position"].to_numpy()[own], kind="stable")]
    return _units_of(numbered, in_order[query.first - 1 : query.last])


def _rows_of(numbered: Codings, coder: str) -> Mask:
    return np.asarray(numbered.coders == coder)[numbered.coder]


def _units_of(numbered: Codings, rows: np.ndarray) -> Mask:
    return np.bincount(numbered.unit[rows], minlength=len(numbered.units)) > 0


def _by_coders(answers: pd.Series, query: UnitQuery) -> pd.Series:
    return answers[answers.index.isin(query.coder, level="coder")] if query.coder else answers


def _outvoted(numbered: Codings, variable: Variable, coder: str) -> Mask:
    """Marks the units on which a coder did not agree, as drift and the table of coders count it."""
    answers = Answers(numbered.frame[variable.name], variable, numbered.unit)
    return _units_of(numbered, _rows_of(numbered, coder) & answers.outvoted(answers.given).happened)


def _disputed(numbered: Codings, among: Mask, variable: Variable, query: UnitQuery) -> Found:
    if len(query.coder) == 1:
        among = among & _outvoted(numbered, variable, query.coder[0])
    units, distances = ranked_disagreements(
        numbered, variable, coders=query.coder, categories=query.category, among=among
    )
    worst = numbered.units[units[: query.offset + query.limit]]
    return len(units), list(zip(distances[: len(worst)].tolist(), worst.tolist(), strict=True))


def _compared(snapshot: Snapshot, variable: Variable, query: UnitQuery) -> Found:
    frames = snapshot.retest if query.against == "retest" else snapshot.against_reference
    if frames is None or (query.against == "retest" and variable not in snapshot.retested):
        return 0, []
    given = _by_coders(frames[1][variable.name], query)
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
    if answers.dtype == "category":
        return np.asarray(answers == code)
    return np.array([code in a if isinstance(a, list) else a == code for a in answers.tolist()], dtype=bool)


def differing_from_team(
    snapshot: Snapshot, coder: str, agreed: Mapping[tuple[str, str], object]
) -> Iterator[tuple[str, str]]:
    """Pairs of unit and variable on which a coder differs from the meeting, the researcher or most others."""
    numbered = Codings(snapshot.own.answers)
    own = numbered.frame[_rows_of(numbered, coder)].droplevel("coder")
    for (unit, name), answer in agreed.items():
        if answer is not None and unit in own.index and own.at[unit, name] != answer:
            yield unit, name
    yield from (case for case in _undiscussed(snapshot, numbered, coder, own) if agreed.get(case) is None)


def _undiscussed(
    snapshot: Snapshot, numbered: Codings, coder: str, own: pd.DataFrame
) -> Iterator[tuple[str, str]]:
    variables = sorted(snapshot.variables, key=lambda variable: variable.name)
    query = UnitQuery(against="reference", coder=[coder])
    differing = ((unit, v.name) for v in variables for _, unit in _compared(snapshot, v, query)[1])
    yield from sorted(case for case in differing if case[0] in own.index)
    reference = snapshot.against_reference[0] if snapshot.against_reference else own.iloc[:0]
    unanswered = ~numbered.units.isin(reference.index)
    outvoted = np.array([_outvoted(numbered, variable, coder) & unanswered for variable in variables])
    units = numbered.units.tolist()
    for unit, variable in np.argwhere(outvoted.T):
        yield units[unit], variables[variable].name
