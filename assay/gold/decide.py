"""From a codings frame to a gold label per unit and variable."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Answer, Filter, Variable
from assay.codebook.answers import check_value
from assay.errors import InputError
from assay.gold.ballots import NO_WINNER, Mask, Poll, read_poll
from assay.gold.methods import apply_method
from assay.gold.rules import UNDECIDED, GoldSummary, How, Method, VariableSummary, method_for

_HOW: tuple[How, ...] = get_args(How)


@dataclass(frozen=True)
class Gold:
    """Three frames, each with a row per unit and a column per variable.

    A label is None where it is undecided or not coded, CANNOT_CODE where the unit is uncodable, and
    NOT_APPLICABLE where its filter's label rules it out. `votes` counts neither of those two states.
    """

    labels: pd.DataFrame
    how: pd.DataFrame
    votes: pd.DataFrame
    summary: GoldSummary

    def table(self, *, details: bool) -> pd.DataFrame:
        """The labels, and with `details` also NAME_decided_by and NAME_votes."""
        if not details:
            return self.labels
        parts = [self.labels, self.how.add_suffix("_decided_by"), self.votes.add_suffix("_votes")]
        return pd.concat(parts, axis="columns")


def decide_gold(
    codings: pd.DataFrame,
    variables: Sequence[Variable],
    methods: Mapping[str, Method | None] | None = None,
    adjudicated: Mapping[str, Mapping[str, Answer]] | None = None,
) -> Gold:
    """Decides each variable by its rule, in the order given, so a filter comes before what it filters.

    `adjudicated[variable][unit]` overrules the votes, though never the filter. Units keep their order.

    >>> index = pd.MultiIndex.from_product([["u1", "u2"], ["a", "b"]], names=["unit", "coder"])
    >>> codings = pd.DataFrame({"tone": ["0", "0", "0", "1"]}, index=index)
    >>> tone = Variable(name="tone", categories=[{"code": "0"}, {"code": "1"}])
    >>> decide_gold(codings, [tone]).labels["tone"].to_dict()
    {'u1': '0', 'u2': None}
    """
    index = codings.index
    if not isinstance(index, pd.MultiIndex) or index.names != ["unit", "coder"]:
        raise InputError("Codings need an index of unit and coder.")
    if index.has_duplicates:
        unit_id, coder_id = index[index.duplicated()][0]
        raise InputError(f"Coder “{coder_id}” has two codings of unit “{unit_id}”. A coder has one vote.")
    unit, seen = pd.factorize(np.asarray(index.codes[0]))
    units, coder = index.levels[0][seen], np.asarray(index.codes[1], dtype=np.intp)

    columns: dict[str, _Column] = {}
    for variable in variables:
        if variable.name not in codings:
            raise InputError(f"The codings have no column “{variable.name}”.")
        poll = read_poll(variable, codings[variable.name], unit, coder, len(units))
        column = _Column(variable, method_for(variable, (methods or {}).get(variable.name)), poll)
        source = columns.get(variable.filter.variable) if variable.filter else None
        if source is None:
            column.vote_on_applicability()
        column.adjudicate(units, (adjudicated or {}).get(variable.name, {}))
        if source and variable.filter:
            column.follow(source, variable.filter)
        columns[variable.name] = column

    return Gold(
        labels=pd.DataFrame({name: column.labels() for name, column in columns.items()}, units, dtype=object),
        how=pd.DataFrame(
            {name: pd.Categorical.from_codes(column.how, pd.Index(_HOW)) for name, column in columns.items()},
            units,
        ),
        votes=pd.DataFrame({name: column.votes for name, column in columns.items()}, units),
        summary=GoldSummary(variables={name: column.summary() for name, column in columns.items()}),
    )


class _Column:
    """One variable's labels while they are decided. Each step overrules the ones before it."""

    def __init__(self, variable: Variable, method: Method, poll: Poll) -> None:
        try:
            outcome = apply_method(variable, method, poll.ballots)
        except InputError as error:
            raise InputError(f"“{variable.name}”: {error}") from None
        self.variable, self.method = variable, method
        self.winner, self.options = outcome.winner, list(outcome.options)
        self.votes = poll.ballots.votes
        self.asked, self.not_asked = self.votes + poll.cannot_code, poll.not_applicable
        self.how = np.where(self.votes == 1, _HOW.index("single vote"), _HOW.index(method))
        # "Cannot code" abstains, but a minority does not label a unit that most coders gave up on.
        self._set((self.winner == NO_WINNER) | (poll.cannot_code > self.votes), "undecided")
        self._set((self.votes == 0) & (poll.cannot_code > 0), "uncodable", CANNOT_CODE)
        self._set(self.asked + self.not_asked == 0, "not coded")

    def vote_on_applicability(self) -> None:
        """With no filter to follow, the coders' majority says whether the variable applies."""
        self._set((self.not_asked == self.asked) & (self.asked > 0), "undecided")
        self._set(self.not_asked > self.asked, "not applicable", NOT_APPLICABLE)

    def adjudicate(self, units: pd.Index, decisions: Mapping[str, Answer]) -> None:
        rows = units.get_indexer(pd.Index(list(decisions), dtype=object))
        for row, (unit_id, answer) in zip(rows, decisions.items(), strict=True):
            if row < 0:
                raise InputError(f"Unit “{unit_id}” is adjudicated but has no codings.")
            self.winner[row] = len(self.options)
            self.options.append(answer if answer == NOT_APPLICABLE else check_value(self.variable, answer))
        self.how[rows] = _HOW.index("adjudicated")

    def follow(self, source: "_Column", rule: Filter) -> None:
        """Keeps a label only where the filter's own gold label allows one."""
        passes = np.array([rule.passes(label) for label in [*source.options, None]])[source.winner]
        self._set(~passes, "not applicable", NOT_APPLICABLE)
        self._set(source.has(CANNOT_CODE), "uncodable", CANNOT_CODE)
        self._set(source.is_decided_by(*UNDECIDED), "filter undecided")
        self._set(source.is_decided_by("not coded"), "not coded")

    def has(self, label: Answer) -> Mask:
        return np.isin(self.winner, [at for at, option in enumerate(self.options) if option == label])

    def is_decided_by(self, *ways: How) -> Mask:
        return np.isin(self.how, [_HOW.index(how) for how in ways])

    def labels(self) -> np.ndarray:
        return np.fromiter([*self.options, None], dtype=object)[self.winner]

    def summary(self) -> VariableSummary:
        cases: Counter[object] = Counter()
        won = np.bincount(self.winner[self.winner != NO_WINNER], minlength=len(self.options))
        for label, count in zip(self.options, won.tolist(), strict=True):
            for code in label if isinstance(label, list) else [label]:
                cases[code] += count
        return VariableSummary(
            method=self.method,
            units=len(self.winner),
            labelled=int(won.sum()) - cases[NOT_APPLICABLE] - cases[CANNOT_CODE],
            not_applicable=cases[NOT_APPLICABLE],
            undecided=int(self.is_decided_by(*UNDECIDED).sum()),
            uncodable=cases[CANNOT_CODE],
            not_coded=int(self.is_decided_by("not coded").sum()),
            adjudicated=int(self.is_decided_by("adjudicated").sum()),
            single_vote=int(self.is_decided_by("single vote").sum()),
            categories={code: cases[code] for code in self.variable.codes},
        )

    def _set(self, rows: Mask, how: How, label: Answer | None = None) -> None:
        self.how[rows] = _HOW.index(how)
        self.winner[rows] = NO_WINNER if label is None else len(self.options)
        if label is not None:
            self.options.append(label)
