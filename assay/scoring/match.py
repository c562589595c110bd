"""A run joined to a gold set, unit by unit. Every analysis starts from this."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute

from assay.arrays import Integers, Mask
from assay.codebook import Variable, fold
from assay.errors import InputError
from assay.scoring.design import Design, first_of_each
from assay.scoring.options import Reading
from assay.scoring.reading import (
    INAPPLICABLE,
    INVALID,
    MISSING,
    UNCODABLE,
    Column,
    ColumnReader,
    Vocabulary,
    distinct_values,
)
from assay.scoring.results import ValueCount

MAX_LISTED = 100
MAX_REPETITIONS = 100
# Units x repetitions that are held however few of them have a prediction.
MAX_SPARSE_CELLS = 20_000_000


@dataclass(frozen=True)
class Pairs:
    """Gold beside one prediction for each repetition, on the same units."""

    vocabulary: Vocabulary
    gold: Column
    predicted: list[Column]

    @property
    def variable(self) -> Variable:
        return self.vocabulary.variable

    @property
    def answers(self) -> list[Integers]:
        return [self.gold.answers, *(column.answers for column in self.predicted)]


@dataclass(frozen=True)
class MatchedVariable(Pairs):
    rows: Column  # the whole run, gold units or not
    raw: pd.Series
    unseen: Mask
    notes: list[str]

    @cached_property
    def scored(self) -> Mask:
        return self.gold.answered & self.unseen

    @cached_property
    def invalid_values(self) -> list[ValueCount]:
        places, values = distinct_values(self.raw[self.rows.answers == INVALID])
        counts = np.bincount(places, minlength=len(values))
        # Spellings that one mapping would mend are listed as one.
        spellings: dict[str, str] = {}
        totals: Counter[str] = Counter()
        for place in np.argsort(-counts, kind="stable")[: 100 * MAX_LISTED]:
            spelling = str(values[place]).strip().replace("\0", "")[:200]
            totals[spellings.setdefault(fold(spelling), spelling)] += int(counts[place])
        return [ValueCount(value=value, count=count) for value, count in totals.most_common(MAX_LISTED)]

    @property
    def needs_mapping(self) -> bool:
        return bool((self.rows.answers == INVALID).any() and not (self.rows.answers >= 0).any())

    @property
    def problem(self) -> str | None:
        """Why the variable cannot be scored."""
        variable = self.variable
        if self.needs_mapping:
            given = ", ".join(f"“{each.value:.40}”" for each in self.invalid_values[:5])
            wanted = f"its categories ({', '.join(variable.codes[:12])})" if variable.codes else "its range"
            return f"No prediction for “{variable.name}” matches {wanted}. Give a mapping for {given}."
        if not self.scored.any():
            return (
                f"No gold unit is left to score “{variable.name}” on: each is undecided, uncodable or seen."
            )
        return None


@dataclass(frozen=True)
class MatchedRun:
    variables: dict[str, MatchedVariable]
    not_predicted: list[str]
    units: pd.Index  # of the gold set
    design: Design
    repetitions: list[str]
    run_units: pd.Index
    rows: Integers  # repetitions x run units: the row that holds the prediction, or -1
    known: Mask  # of the run units
    corpus: pd.Index | None
    duplicate_rows: int

    def scorable(self, name: str) -> MatchedVariable:
        if name not in self.variables:
            raise InputError(f"The run has no predictions for “{name}”.")
        if problem := self.variables[name].problem:
            raise InputError(problem)
        return self.variables[name]

    @cached_property
    def population(self) -> pd.Index:
        """The gold set's units, followed by the rest of the corpus or, without one, of the run."""
        rest = self.run_units if self.corpus is None else self.corpus.astype("str")
        return self.units.astype("str").append(rest[~among(rest, self.units)])

    def rows_of(self, units: pd.Index) -> Integers:
        places = places_in(self.run_units, units)
        return np.where(places < 0, -1, self.rows[:, places])

    def predictions(self, name: str, units: pd.Index) -> list[Column]:
        """For any units, gold or not: one column for each repetition."""
        return [self.variables[name].rows.take(rows) for rows in self.rows_of(units)]


def match_run(
    gold: pd.DataFrame,
    predictions: pd.DataFrame,
    variables: Sequence[Variable],
    *,
    design: pd.DataFrame | None = None,
    readings: Mapping[str, Reading] | None = None,
    seen: Collection[str] = (),
    corpus: pd.Index | None = None,
) -> MatchedRun:
    """Read a run's raw values and line them up with the gold set.

    gold: indexed by unit; an empty cell is undecided.
    predictions: raw values, indexed by unit or by (unit, repetition).
    design: indexed by unit, with any of the columns probability, stratum and cluster.
    seen: units that the model was trained on or shown.
    corpus: the ids of all units. Without it, each id outside the gold set is unknown.
    """
    readings = readings or {}
    in_gold = [variable for variable in variables if variable.is_scored and variable.name in gold]
    _check_frames(gold, predictions, [variable.name for variable in in_gold], readings)
    predictions = predictions[[variable.name for variable in variables if variable.name in predictions]]
    kept, run_units, repetitions, rows = _index_rows(predictions)
    in_gold_set = places_in(gold.index, run_units)
    known = in_gold_set >= 0
    if not known.any():
        raise InputError(
            f"No id of the predictions is in the gold set: they start with “{run_units[0]}”, "
            f"and the gold set with “{gold.index[0]}”. Check the id column."
        )
    gold_rows = np.full((len(rows), len(gold)), -1)
    gold_rows[:, in_gold_set[known]] = rows[:, known]
    if corpus is not None and not known.all():
        known |= among(run_units, corpus)
    unseen = ~among(gold.index, pd.Index(list(seen), dtype="str"))
    matched: dict[str, MatchedVariable] = {}
    read: dict[str, tuple[Vocabulary, Column]] = {}
    for variable in variables:
        if variable.name not in kept or not variable.is_scored:
            continue
        vocabulary, raw = Vocabulary(variable), kept[variable.name]
        reader = ColumnReader(vocabulary, readings.get(variable.name))
        labels = read_labels(vocabulary, gold[variable.name]) if variable.name in gold else None
        is_filtered = bool(variable.filter) or (labels is not None and INAPPLICABLE in labels.answers)
        column = _apply_filter(reader, reader.read(raw), read, is_filtered=is_filtered)
        read[variable.name] = vocabulary, column
        if labels is not None:
            predicted = [column.take(each) for each in gold_rows]
            matched[variable.name] = MatchedVariable(
                vocabulary, labels, predicted, column, raw, unseen, reader.notes
            )
    return MatchedRun(
        variables=matched,
        not_predicted=[variable.name for variable in in_gold if variable.name not in matched],
        units=gold.index,
        design=Design.from_frame(design, gold.index),
        repetitions=repetitions,
        run_units=run_units,
        rows=rows,
        known=known,
        corpus=corpus,
        duplicate_rows=len(predictions) - len(kept),
    )


def read_labels(vocabulary: Vocabulary, labels: pd.Series) -> Column:
    """Gold labels or codings, in which an invalid value is an error."""
    column = ColumnReader(vocabulary).read(labels)
    if (invalid := column.answers == INVALID).any():
        place, name = int(invalid.argmax()), vocabulary.variable.name
        raise InputError(f"Unit “{labels.index[place]}”: “{labels.iloc[place]}” is no answer to “{name}”.")
    return column


def places_in(known: pd.Index, units: pd.Index) -> Integers:
    """Each unit's place among distinct ids, or -1. Unlike `get_indexer`, it makes no Python strings."""
    ids, wanted = (pyarrow.array(each.astype("str")) for each in (known, units))
    return np.array(pyarrow.compute.index_in(wanted, value_set=ids).fill_null(-1), np.intp)


def among(units: pd.Index, others: pd.Index) -> Mask:
    return places_in(others, units) >= 0


def _check_frames(
    gold: pd.DataFrame, predictions: pd.DataFrame, names: list[str], readings: Mapping[str, Reading]
) -> None:
    if not len(gold) or not len(predictions):
        raise InputError("There are no predictions." if len(gold) else "The gold set has no units.")
    if (repeated := gold.index.duplicated()).any():
        raise InputError(f"Unit “{gold.index[repeated][0]}” is in the gold set twice.")
    if not any(name in predictions for name in names):
        raise InputError(f"The predictions have none of the gold set's variables ({', '.join(names)}).")
    if unknown := readings.keys() - set(predictions.columns):
        raise InputError(f"The run has no variable “{min(unknown)}” to map or cut.")


def _index_rows(predictions: pd.DataFrame) -> tuple[pd.DataFrame, pd.Index, list[str], Integers]:
    """The rows without exact repeats, their units and repetitions, and which row has which."""
    index = predictions.index
    places, units = pd.factorize(index.get_level_values(0))
    if (places < 0).any():
        raise InputError(f"Prediction {places.argmin() + 1} has no id.")
    turns, repetitions = np.zeros_like(places), ["1"]
    if index.nlevels > 1:
        turns, names = pd.factorize(index.get_level_values(1), use_na_sentinel=False)
        repetitions = [str(name) for name in names]
    if len(repetitions) * len(units) > max(4 * len(index), MAX_SPARSE_CELLS):
        raise InputError(
            "Most repetitions have predictions for few of the units. Check the repetition column."
        )
    if len(repetitions) > MAX_REPETITIONS:
        raise InputError(f"The run has {len(repetitions):,} repetitions. The limit is {MAX_REPETITIONS}.")
    keys = turns * len(units) + places
    first_rows = first_of_each(keys)[keys]
    first = np.flatnonzero(first_rows == np.arange(len(keys)))
    if len(first) < len(keys):
        _refuse_conflicts(predictions, first_rows)
        predictions, places, turns = predictions.iloc[first], places[first], turns[first]
    rows = np.full((len(repetitions), len(units)), -1)
    rows[turns, places] = np.arange(len(places))
    return predictions, pd.Index(units).astype("str"), repetitions, rows


def _refuse_conflicts(predictions: pd.DataFrame, first_rows: Integers) -> None:
    for name, raw in predictions.items():
        places, values = distinct_values(raw)
        spellings = np.append(values.astype(object), "")
        for row in np.flatnonzero(places != places[first_rows]).tolist():
            one, other = spellings[places[first_rows[row]]], spellings[places[row]]
            if fold(one) != fold(other):
                raise InputError(
                    f"Unit “{predictions.index.get_level_values(0)[row]}” has two predictions for “{name}”: "
                    f"“{one!s:.80}” and “{other!s:.80}”. Remove one, or number them in a repetition column."
                )


def _apply_filter(
    reader: ColumnReader, column: Column, read: Mapping[str, tuple[Vocabulary, Column]], *, is_filtered: bool
) -> Column:
    """A model passes through the codebook's filters as a coder does, and may not skip a unit."""
    answers, rule = column.answers, reader.variable.filter
    answers = np.where(answers == UNCODABLE, INVALID, answers)
    if not is_filtered:
        answers[answers == INAPPLICABLE] = INVALID
    elif rule and rule.variable in read:
        vocabulary, gate = read[rule.variable]
        closed = gate.answered & ~vocabulary.having(gate.answers, rule.codes)
        if overruled := np.count_nonzero(closed & (answers >= 0)):
            reader.notes.append(
                f"In the whole run, {overruled:,} answers count as not applicable, "
                f"because the model's own answer to “{rule.variable}” filters them out."
            )
        answers[closed] = INAPPLICABLE
    else:
        answers[answers == MISSING] = INAPPLICABLE
    return replace(column, answers=answers, numbers=np.where(answers >= 0, column.numbers, np.nan))
