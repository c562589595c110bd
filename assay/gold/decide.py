"""From a codings frame to a gold label per unit and variable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assay.arrays import Integers
from assay.codebook import Filter, Variable
from assay.errors import InputError
from assay.gold.ballots import NO_WINNER, Poll, read_poll
from assay.gold.methods import apply_method
from assay.gold.outcomes import (
    INAPPLICABLE,
    NOT_CODED,
    TIED,
    UNCODABLE,
    Outcome,
    add_to_summary,
    forced_by_filter,
)
from assay.gold.rules import GoldSummary, Method, VariableSummary, method_for

Methods = Mapping[str, Method | None]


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

    def _repr_html_(self) -> str:
        return self.summary._repr_html_() + self.labels.to_html(max_rows=10)


@dataclass(frozen=True)
class Column:
    """One variable: unit i has `outcomes[place[i]]` and `votes[i]`."""

    method: Method
    outcomes: list[Outcome]
    place: Integers
    votes: Integers

    def spread(self, values: Sequence[object]) -> NDArray[Any]:
        """From a value for each outcome to one for each unit."""
        by_unit: NDArray[Any] = np.fromiter(values, dtype=object, count=len(values))[self.place]
        return by_unit

    def following(self, source: Self, rule: Filter) -> Self:
        forced = [forced_by_filter(rule, outcome) for outcome in source.outcomes]
        is_forced = np.array([outcome is not None for outcome in forced])[source.place]
        return replace(
            self,
            outcomes=[*self.outcomes, *(outcome or NOT_CODED for outcome in forced)],
            place=np.where(is_forced, len(self.outcomes) + source.place, self.place),
        )

    def summary(self, variable: Variable) -> VariableSummary:
        counts = np.bincount(self.place, minlength=len(self.outcomes)).tolist()
        counted = zip(self.outcomes, counts, strict=True)
        return add_to_summary(VariableSummary(method=self.method), variable, counted)


def decide_gold(codings: pd.DataFrame, variables: Sequence[Variable], methods: Methods | None = None) -> Gold:
    """Decides each variable by its rule. A filter must come before what it filters. Units keep their order.

    >>> index = pd.MultiIndex.from_product([["u1", "u2"], ["a", "b"]], names=["unit", "coder"])
    >>> codings = pd.DataFrame({"tone": ["0", "0", "0", "1"]}, index=index)
    >>> tone = Variable(name="tone", categories=[{"code": "0"}, {"code": "1"}])
    >>> decide_gold(codings, [tone]).labels["tone"].to_dict()
    {'u1': '0', 'u2': None}
    """
    units, columns = count_votes(codings, variables, methods or {})
    for variable in variables:
        if variable.filter and (source := columns.get(variable.filter.variable)):
            columns[variable.name] = columns[variable.name].following(source, variable.filter)
    labels = {name: each.spread([one.label for one in each.outcomes]) for name, each in columns.items()}
    how = {name: each.spread([one.how for one in each.outcomes]) for name, each in columns.items()}
    return Gold(
        labels=pd.DataFrame(labels, units, dtype=object),
        how=pd.DataFrame(how, units, dtype=object),
        votes=pd.DataFrame({name: column.votes for name, column in columns.items()}, units),
        summary=GoldSummary(variables={each.name: columns[each.name].summary(each) for each in variables}),
    )


def count_votes(
    codings: pd.DataFrame, variables: Sequence[Variable], methods: Methods
) -> tuple[pd.Index, dict[str, Column]]:
    """The units, and what each variable's own votes say before any filter is followed."""
    index = codings.index
    if not isinstance(index, pd.MultiIndex) or index.names != ["unit", "coder"]:
        raise InputError("Codings need an index of unit and coder.")
    if index.has_duplicates:
        unit_id, coder_id = index[index.duplicated()][0]
        raise InputError(f"Coder “{coder_id}” has two codings of unit “{unit_id}”. A coder has one vote.")
    unit, seen = pd.factorize(np.asarray(index.codes[0]))
    units, coder = index.levels[0][seen], np.asarray(index.codes[1], dtype=np.intp)

    columns: dict[str, Column] = {}
    for variable in variables:
        if variable.name not in codings:
            raise InputError(f"The codings have no column “{variable.name}”.")
        poll = read_poll(variable, codings[variable.name], unit, coder, len(units))
        has_filter = variable.filter is not None and variable.filter.variable in columns
        method = method_for(variable, methods.get(variable.name))
        columns[variable.name] = _count(variable, method, poll, has_filter=has_filter)
    return units, columns


def _count(variable: Variable, method: Method, poll: Poll, *, has_filter: bool) -> Column:
    try:
        winners = apply_method(variable, method, poll.ballots)
    except InputError as error:
        raise InputError(f"“{variable.name}”: {error}") from None
    votes = poll.ballots.votes
    asked, not_asked = votes + poll.cannot_code, poll.not_applicable
    # The first that holds decides. With no filter to follow, the majority says if the variable applies.
    states = [
        (NOT_CODED, asked + not_asked == 0),
        *([] if has_filter else [(INAPPLICABLE, not_asked > asked), (TIED, not_asked == asked)]),
        (UNCODABLE, (votes == 0) & (poll.cannot_code > 0)),
        # "Cannot code" abstains, but a minority does not label a unit that most coders gave up on.
        (TIED, (winners.winner == NO_WINNER) | (poll.cannot_code > votes)),
    ]
    outcomes = [outcome for outcome, _ in states]
    for label in winners.options:
        outcomes += [Outcome(label, method), Outcome(label, "single vote")]
    labelled = len(states) + 2 * winners.winner + (votes == 1)
    place = np.select([holds for _, holds in states], list(range(len(states))), labelled)
    return Column(method, outcomes, place, votes)
