"""Predictions with a column for each category, as classifiers write them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import pandas as pd

from assay.codebook import Variable, fold
from assay.tables import names
from assay.tables.table import Table

_NAMED = ("{v}{s}{c}", "{v}{s}{p}{s}{c}", "{p}{s}{v}{s}{c}", "{v}{s}{c}{s}{p}")
_NAMELESS = ("{p}{s}{c}", "{c}{s}{p}", "{c}")
_WORDS = ("p", "prob", "proba", "probability", "score")
_TRUTHS = {"true": "1", "false": "0"}

# By code, the column.
Spread = dict[str, str]


def find_probabilities(
    table: Table, variables: Sequence[Variable], ignored: Sequence[str]
) -> dict[str, Spread]:
    """For variables with no column of their own. Columns that could be two variables' are neither's."""
    taken = {fold(name) for name in (*ignored, *(variable.name for variable in variables))}
    if len(variables) == 1 and table.find(names.PREDICTION, list(map(table.column, ignored))):
        return {}
    free = {fold(column): column for column in table.columns if fold(column) not in taken}
    answered = set(map(fold, table.columns)) - set(map(fold, ignored))
    found = {each.name: next(_candidates(table, each, free), {}) for each in variables if each.codes}
    claims = Counter(column for spread in found.values() for column in spread.values())
    return {
        name: spread
        for name, spread in found.items()
        if spread and fold(name) not in answered and all(claims[column] == 1 for column in spread.values())
    }


def _candidates(table: Table, variable: Variable, free: Mapping[str, str]) -> Iterator[Spread]:
    spellings = (variable.codes, list(variable.titles.values()))
    for pattern, separator, word, spelt in product((*_NAMED, *_NAMELESS), "_. :", _WORDS, spellings):
        wanted = (fold(pattern.format(v=variable.name, s=separator, p=word, c=each)) for each in spelt)
        if (first := next(wanted)) not in free:
            continue
        columns = [free[name] for name in dict.fromkeys([first, *wanted]) if name in free]
        if len(columns) == len(spelt) and _holds_probabilities(table.sample[columns], variable):
            yield dict(zip(variable.codes, columns, strict=True))


def _holds_probabilities(sample: pd.DataFrame, variable: Variable) -> bool:
    """tone_1, tone_2 and tone_3 could as well be three repetitions."""
    numbers = sample.apply(lambda cells: pd.to_numeric(_plain(cells), errors="coerce")).dropna()
    fits = ((numbers >= 0) & (numbers <= 1)).all(axis="columns")
    if variable.type != "multilabel":
        fits &= (numbers.sum(axis="columns") - 1).abs() < 0.05
    return bool(fits.mean() > 0.5)


def as_objects(cells: pd.DataFrame, spread: Spread) -> pd.Series[str]:
    """Each row as a JSON object of probabilities by code. It is empty where all of its cells are."""
    joined, is_blank = pd.Series("", cells.index, dtype="str"), pd.Series(True, cells.index)
    for code, column in spread.items():
        plain = _plain(cells[column])
        is_blank &= plain.isin(["", "na", "nan"])
        joined += f', {json.dumps(code, ensure_ascii=False)}: "' + plain + '"'
    return ("{" + joined.str.slice(2) + "}").mask(is_blank, "")


def _plain(cells: pd.Series[str]) -> pd.Series[str]:
    return cells.str.strip().str.lower().str.replace(",", ".").replace(_TRUTHS)
