"""Finding the units behind a cell of the confusion matrix, or behind a difference between two runs."""

from django.shortcuts import get_object_or_404

from assay.scoring.tables import differing_units, unit_table
from evaluation.scores.analyses import matched
from evaluation.scores.finding import scores_of
from evaluation.scores.units import ScoredUnit, ScoredUnits, UnitsQuestion
from evaluation.scores.view import ScoreView

ERRORS = ["wrong", "missing", "invalid"]


def scored_units(view: ScoreView, query: UnitsQuestion) -> ScoredUnits:
    gold_set, name = view.score.gold_set, view.name_of(query.variable)
    if query.other is not None:
        other = get_object_or_404(scores_of(gold_set.project), pk=query.other, gold_set=gold_set)
        table = differing_units(matched(view, name), matched(ScoreView(other, view.part), name), name)
    else:
        table = unit_table(matched(view, name), name)
    cell = {side: value for side in ("gold", "predicted") if (value := getattr(query, side)) is not None}
    for side, value in cell.items():
        table = table[(table[side] == value) & table["outcome"].isin(["right", *ERRORS])]
    if query.outcome == "errors" and not cell and query.other is None:
        table = table[table["outcome"].isin(ERRORS)]
    shown = table.iloc[query.offset : query.offset + query.limit].astype(object)
    rows = gold_set.units.filter(unit__key__in=set(shown["unit"])).select_related("unit")
    by_key = {row.unit.key: row for row in rows}
    items = [
        ScoredUnit.model_validate(
            row
            | {"text": by_key[row["unit"]].unit.text}
            | {"votes": [vote[name] for vote in by_key[row["unit"]].nameless_votes if name in vote]}
        )
        for row in shown.where(shown.notna(), None).to_dict("records")
    ]
    return ScoredUnits(items=items, count=len(table))
