"""Writing the units of a gold set."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from pydantic_core import to_json

from annotation.bulk import delete_in_chunks, insert_rows
from assay.codebook import Answer, Answers, Variable
from assay.gold.outcomes import TIED, Outcome, add_to_summary, settle
from assay.gold.rules import VariableSummary
from assay_jobs.running import report_progress
from evaluation.models import GoldSet, GoldUnit

_DESIGN = ("unit_id", "probability", "stratum", "cluster")
_JSON = ("votes", "tie_breakers", "outcome_data", "overruled")
COLUMNS = (*_DESIGN, *_JSON, "undecided")


class Row(NamedTuple):
    unit_id: int
    probability: float | None
    stratum: str
    cluster: str
    voted: dict[str, Outcome]
    votes: Mapping[str, Answers]
    tie_breakers: list[str]


def settled_fields(
    variables: list[Variable], voted: dict[str, Outcome], decisions: Mapping[str, Answer]
) -> dict[str, Any]:
    """The fields of a GoldUnit that follow from its votes and the decisions on it."""
    outcomes = settle(variables, voted, decisions)
    return {
        "outcome_data": outcomes,
        "overruled": {name: outcome for name, outcome in voted.items() if outcome != outcomes[name]},
        "undecided": TIED in outcomes.values(),
    }


def standing_decisions(gold_set: GoldSet, **filters: object) -> dict[int, dict[str, Answer]]:
    """By unit and variable, the newest decision that was not withdrawn."""
    history = (
        gold_set.adjudications.filter(**filters).order_by("pk").values_list("unit_id", "variable", "label")
    )
    decisions: dict[int, dict[str, Answer]] = {}
    for (unit, name), label in {(unit, name): label for unit, name, label in history}.items():
        if label is not None:
            decisions.setdefault(unit, {})[name] = label
    return decisions


def clear_units(gold_set: GoldSet) -> None:
    """Until `counted_at` is set again, nothing reads the units."""
    gold_set.counted_at = None
    gold_set.save(update_fields=["counted_at"])
    delete_in_chunks(gold_set.units.all())


def write_units(gold_set: GoldSet, rows: Iterable[Row], count: int, as_of: datetime) -> None:
    """Stores the rows, and saves the gold set with their summary as counted."""
    decisions = standing_decisions(gold_set)
    tallies: dict[str, Counter[Any]] = {name: Counter() for name in gold_set.methods}

    def encoded() -> Iterator[tuple[Any, ...]]:
        for done, row in enumerate(rows):
            report_progress(0.5 + done / count / 2, "Storing the labels")
            fields = settled_fields(gold_set.variables, row.voted, decisions.get(row.unit_id, {}))
            for name, (label, how) in fields["outcome_data"].items():
                tallies[name][tuple(label) if isinstance(label, list) else label, how] += 1
            fields |= {"votes": row.votes, "tie_breakers": row.tie_breakers}
            yield (
                *row[: len(_DESIGN)],
                *(to_json(fields[name]).decode() for name in _JSON),
                fields["undecided"],
            )

    insert_rows(GoldUnit, COLUMNS, encoded(), gold_set=gold_set)
    for variable in gold_set.variables:
        counted = [
            (Outcome(list(label) if isinstance(label, tuple) else label, how), units)
            for (label, how), units in tallies[variable.name].items()
        ]
        empty = VariableSummary(method=gold_set.methods[variable.name])
        gold_set.summary_data[variable.name] = add_to_summary(empty, variable, counted).model_dump()
    gold_set.counted_at = as_of
    gold_set.save(update_fields=["counted_at", "sampling", "summary_data", "evidence_data", "notes"])
