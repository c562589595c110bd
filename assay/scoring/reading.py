"""From a column of raw values to answers. Each distinct value is read once."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assay.arrays import Floats, Integers, Mask
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, InvalidValueError, ValueMatcher, Variable, fold
from assay.codebook.matching import LABEL_SEPARATOR, NO_LABELS, parse_number
from assay.errors import InputError
from assay.scoring.options import Reading
from assay.tables.nesting import parse_json

# An answer is its place in the variable's vocabulary (0 for any number). These states are no answers.
MISSING, INVALID, UNCODABLE = -1, -2, -3
INAPPLICABLE = -4
DEFAULT_THRESHOLD = 0.5
MIN_FRACTIONS = 5


class Vocabulary:
    """Numbers a variable's answers: its categories in order or, for multi-label, each set that occurs."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        single = [] if variable.type == "multilabel" else variable.codes
        self.places: dict[tuple[str, ...], int] = {(code,): place for place, code in enumerate(single)}

    def place(self, answer: str | list[str]) -> int:
        codes = (answer,) if isinstance(answer, str) else tuple(answer)
        return self.places.setdefault(codes, len(self.places))

    def having(self, answers: Integers, codes: list[str]) -> Mask:
        """Where an answer is, or holds, one of the codes."""
        wanted = set(codes)
        return np.isin(answers, [place for held, place in self.places.items() if not wanted.isdisjoint(held)])

    def indicator(self, column: Column, code: str) -> Floats:
        """1 where an answer holds the code, 0 where it does not, and NaN where there is no answer."""
        return np.where(column.answered, self.having(column.answers, [code]), np.nan)

    def spelt(self) -> list[str]:
        return [LABEL_SEPARATOR.join(codes) or NO_LABELS for codes in self.places]


@dataclass(frozen=True)
class Column:
    """Answers or states, with the number or the probabilities that each had (else NaN)."""

    answers: Integers
    numbers: Floats
    probabilities: dict[str, Floats] = field(default_factory=dict)

    @property
    def answered(self) -> Mask:
        return np.asarray((self.answers >= 0) | (self.answers == INAPPLICABLE))

    def same_as(self, other: Column) -> Mask:
        return np.asarray(
            (self.answers == other.answers) & (np.nan_to_num(self.numbers - other.numbers) == 0)
        )

    def take(self, rows: Integers) -> Self:
        """Row -1 gives a missing answer."""
        return replace(
            self,
            answers=np.append(self.answers, MISSING)[rows],
            numbers=np.append(self.numbers, np.nan)[rows],
            probabilities={
                code: np.append(given, np.nan)[rows] for code, given in self.probabilities.items()
            },
        )


def distinct_values(raw: pd.Series) -> tuple[Integers, NDArray[Any]]:
    """Each cell's place among the distinct values (-1 for a gap), with lists and objects as JSON."""
    if raw.dtype == object and pd.api.types.infer_dtype(raw) not in ("string", "floating", "empty"):
        raw = raw.map(_as_text, na_action="ignore")
    places, distinct = pd.factorize(raw)
    return places, np.asarray(distinct)


def _as_text(cell: object) -> str:
    if isinstance(cell, np.ndarray):
        cell = cell.tolist()
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | tuple | dict) else str(cell)


def plain_numbers(values: NDArray[Any]) -> Floats:
    """NaN for all that is not plainly a number."""
    if values.dtype.kind in "fiu":
        return values.astype(float)
    text = pd.Series(values).astype("str").str.strip().str.replace(r"^0,", "0.", regex=True)
    plain = text.str.fullmatch(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
    return np.array(text.where(plain).astype("float64[pyarrow]").to_numpy(float, na_value=np.nan))


class ColumnReader:
    """Reads the values of one variable. `notes` says what it had to assume."""

    def __init__(self, vocabulary: Vocabulary, reading: Reading | None = None) -> None:
        self.vocabulary, self.variable = vocabulary, vocabulary.variable
        self.reading = reading or Reading()
        self.threshold = DEFAULT_THRESHOLD if self.reading.threshold is None else self.reading.threshold
        self.match = ValueMatcher(self.variable)
        self.match_label = self.match
        if self.variable.type == "multilabel":
            self.match_label = ValueMatcher(self.variable.model_copy(update={"type": "nominal"}))
        self.mapping = {fold(raw): answer for raw, answer in self.reading.mapping.items()}
        self.notes: list[str] = []
        self._check_reading()

    def _check_reading(self) -> None:
        name, cuts, codes = self.variable.name, self.reading.cuts, self.variable.codes
        for answer in self.mapping.values():
            self.match(answer)
        if cuts and (self.variable.type == "multilabel" or not codes):
            raise InputError(f"“{name}” is of type {self.variable.type}, which takes no cut points.")
        if cuts and len(cuts) != len(codes) - 1:
            raise InputError(
                f"“{name}” has {len(codes)} categories, so it needs {len(codes) - 1} cut points."
            )
        if self.reading.threshold is not None and self.variable.type not in ("binary", "multilabel"):
            raise InputError(f"A threshold needs a binary or multi-label variable, and “{name}” is neither.")

    def read(self, raw: pd.Series) -> Column:
        places, values = distinct_values(raw)
        numbers = plain_numbers(values)
        column = Column(np.full(len(values), MISSING), np.full(len(values), np.nan))
        sort_numbers = self._number_rule(numbers[places[places >= 0]])
        by_number = np.zeros(len(values), bool)
        if sort_numbers:
            by_number = ~np.isnan(numbers) & ~np.isin(numbers, plain_numbers(np.array(list(self.mapping))))
        for place in np.flatnonzero(~by_number).tolist():
            text = fold(values[place])
            if sort_numbers and text not in self.mapping:
                with suppress(InvalidValueError):
                    numbers[place], by_number[place] = parse_number(text), True
                    continue
            try:
                self._read_value(column, place, self.mapping.get(text, values[place]))
            except InvalidValueError:
                column.answers[place] = INVALID
        if sort_numbers:
            sort_numbers(column, np.flatnonzero(by_number), numbers[by_number])
        return column.take(places)

    def _number_rule(self, numbers: Floats) -> Callable[[Column, Integers, Floats], None] | None:
        if self.variable.is_numeric:
            return self._keep_numbers
        if self.reading.cuts:
            return self._cut_numbers
        if self.variable.type != "binary":
            return None
        if self.reading.threshold is None:
            # A stray 0.5 among labels is an invalid answer, not a probability.
            fractions = numbers[(numbers > 0) & (numbers < 1)]
            if len(fractions) <= len(numbers) / 2 and len(pd.unique(fractions)) < MIN_FRACTIONS:
                return None
            self.notes.append(
                f"The values were read as the probability of “{self.variable.positive}”, "
                f"with a threshold of {self.threshold:g}."
            )
        return self._threshold_numbers

    def _keep_numbers(self, column: Column, places: Integers, numbers: Floats) -> None:
        variable = self.variable
        allowed = np.abs(numbers) < 1e100
        if variable.lowest is not None:
            allowed &= numbers >= variable.lowest
        if variable.maximum is not None:
            allowed &= numbers <= variable.maximum
        column.answers[places] = np.where(allowed, 0, INVALID)
        column.numbers[places[allowed]] = numbers[allowed]

    def _cut_numbers(self, column: Column, places: Integers, numbers: Floats) -> None:
        cuts = self.reading.cuts
        lower, upper = np.searchsorted(cuts, numbers, "left"), np.searchsorted(cuts, numbers, "right")
        sides = {"lower": lower, "upper": upper, "middle": np.where(lower < len(cuts) / 2, upper, lower)}
        column.answers[places] = sides[self.reading.on_cut]

    def _threshold_numbers(self, column: Column, places: Integers, numbers: Floats) -> None:
        positive = str(self.variable.positive)
        yes = self.vocabulary.place(positive)
        allowed = (numbers >= 0) & (numbers <= 1)
        column.answers[places] = np.where(allowed, np.where(numbers >= self.threshold, yes, 1 - yes), INVALID)
        _probabilities(column, positive)[places[allowed]] = numbers[allowed]

    def _read_value(self, column: Column, place: int, raw: Any) -> None:
        if isinstance(raw, str) and raw.lstrip()[:1] in ("[", "{"):
            with suppress(ValueError):
                raw = parse_json(raw)
        if isinstance(raw, dict):
            chances = self._read_probabilities(raw)
            raw = self._most_probable(chances)
            for code, chance in chances.items():
                _probabilities(column, code)[place] = chance
        elif self.variable.type == "multilabel" and self.mapping:
            raw = self._mapped_labels(raw)
        answer = self.match(raw)
        if isinstance(answer, float):
            column.answers[place], column.numbers[place] = 0, answer
        elif answer in (NOT_APPLICABLE, CANNOT_CODE):
            column.answers[place] = INAPPLICABLE if answer == NOT_APPLICABLE else UNCODABLE
        elif answer is not None:
            column.answers[place] = self.vocabulary.place(answer)

    def _mapped_labels(self, raw: object) -> object:
        parts = raw if isinstance(raw, list) else re.split(r"[|;,]", str(raw))
        if not any(fold(part) in self.mapping for part in parts):
            return raw
        return [self.mapping.get(fold(part), part) for part in parts]

    def _read_probabilities(self, raw: Mapping[str, object]) -> dict[str, float]:
        chances = {
            str(self.match_label(self.mapping.get(fold(label), label))): parse_number(chance)
            for label, chance in raw.items()
        }
        named = bool(chances) and len(chances) == len(raw) and chances.keys() <= set(self.variable.codes)
        if not named or not all(0 <= chance <= 1 for chance in chances.values()):
            raise InvalidValueError("Give each category once, with a probability from 0 to 1.")
        return chances

    def _most_probable(self, chances: dict[str, float]) -> str | list[str]:
        if self.variable.type == "multilabel":
            return [code for code, chance in chances.items() if chance >= self.threshold]
        if (positive := self.variable.positive) is not None:
            negative = next(code for code in self.variable.codes if code != positive)
            chance = chances[positive] if positive in chances else 1 - chances[negative]
            return positive if chance >= self.threshold else negative
        highest = max(chances.values())
        best, *tied = [code for code, chance in chances.items() if chance == highest]
        if tied:
            raise InvalidValueError("Two categories are equally probable.")
        return best


def _probabilities(column: Column, code: str) -> Floats:
    if code not in column.probabilities:
        column.probabilities[code] = np.full(len(column.answers), np.nan)
    return column.probabilities[code]


def read_numbers(raw: pd.Series, what: str) -> Column:
    """A series by unit that must hold numbers or gaps."""
    reader = ColumnReader(Vocabulary(Variable(name=what, type="interval")))
    column = reader.read(raw.astype(float) if raw.dtype == bool else raw)
    if (invalid := column.answers == INVALID).any():
        place = int(invalid.argmax())
        raise InputError(
            f"{what} must be a number, but unit “{raw.index[place]}” has “{raw.iloc[place]!s:.80}”."
        )
    return column
