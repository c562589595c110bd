"""The pages that show a gold set's labels: the table, the adjudication queue and the diff."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from annotation.access import Can
from annotation.models import Member
from assay.codebook import Answer, Variable, in_words
from assay.gold.outcomes import TIED, forced_by_filter
from evaluation.gold.adjudication import coders_comments, find_unit, gold_units, past_decisions
from evaluation.gold.corrections import label_changes
from evaluation.gold.finding import gold_set_of
from evaluation.models import GoldSet, GoldUnit
from frontend.pages import paginate, project_page, show

KEYS = "1234567890"
REASONS = {"q": "The codebook settles it.", "w": "A coder slipped.", "e": "A judgement call."}


def _spelt(variable: Variable, answer: Answer | None) -> str:
    return "" if answer is None else in_words(answer, variable.titles)


def _cells(gold_set: GoldSet, row: GoldUnit) -> list[dict[str, Any]]:
    outcomes, votes = row.outcomes, row.nameless_votes
    return [
        {
            "variable": variable,
            "label": _spelt(variable, outcomes[variable.name].label),
            "how": outcomes[variable.name].how,
            "votes": [_spelt(variable, answers.get(variable.name)) for answers in votes],
            "is_open": not (
                variable.filter and forced_by_filter(variable.filter, outcomes[variable.filter.variable])
            ),
        }
        for variable in gold_set.variables
    ]


def labels(request: HttpRequest, member: Member, gold_set_id: int) -> HttpResponse:
    gold_set = gold_set_of(member, gold_set_id)
    units, only = gold_units(gold_set), request.GET.get("only")
    if only == "undecided":
        units = units.filter(undecided=True)
    elif only == "adjudicated":
        units = units.filter(unit__in=gold_set.adjudications.values("unit"))
    if key := request.GET.get("id", "").replace("\0", "").strip():
        units = units.filter(unit__key__icontains=key)
    page = paginate(request, units)
    rows = [(row, _cells(gold_set, row)) for row in page]
    return show(request, member, "gold/labels.html", gold_set=gold_set, page=page, rows=rows)


def adjudication(request: HttpRequest, member: Member, gold_set_id: int) -> HttpResponse:
    """?unit= shows that unit. Otherwise the queue goes on ?at= or ?after= a unit, and wraps round."""
    gold_set = gold_set_of(member, gold_set_id)
    queue = gold_units(gold_set).filter(undecided=True)
    in_queue = "unit" not in request.GET
    row = _next_in(queue, gold_set, request) if in_queue else find_unit(gold_set, request.GET["unit"])
    context: dict[str, Any] = {"gold_set": gold_set, "left": queue.count(), "in_queue": in_queue, "row": row}
    if row:
        tied = [name for name, outcome in row.outcomes.items() if outcome == TIED]
        first = next((each for each in gold_set.variables if each.name in tied), gold_set.variables[0])
        variable = gold_set.variable(request.GET.get("variable", first.name))
        cells = _cells(gold_set, row)
        context |= {
            "cells": cells,
            "cell": next(cell for cell in cells if cell["variable"] is variable),
            "choices": _choices(variable, row),
            "reasons": REASONS,
            "previous": gold_set.adjudications.filter(member=member)
            .select_related("unit")
            .order_by("pk")
            .last(),
            "comments": coders_comments(gold_set, row),
            "history": [
                (past, _spelt(gold_set.variable(past.variable), past.label))
                for past in past_decisions(gold_set, unit_id=row.unit_id)
            ],
        }
    return show(request, member, "gold/adjudicate.html", **context)


def _next_in(queue: QuerySet[GoldUnit], gold_set: GoldSet, request: HttpRequest) -> GoldUnit | None:
    for parameter, lookup in (("at", "unit_id__gte"), ("after", "unit_id__gt")):
        if parameter in request.GET:
            start = find_unit(gold_set, request.GET[parameter]).unit_id
            return queue.filter(**{lookup: start}).first() or queue.first()
    return queue.first()


def _choices(variable: Variable, row: GoldUnit) -> list[dict[str, Any]]:
    """Where there are more categories than keys, those that got votes come first."""
    answers = [given.get(variable.name) for given in row.votes.values()]
    voted = [code for answer in answers for code in (answer if isinstance(answer, list) else [answer])]
    categories = variable.categories
    if len(categories) > len(KEYS):
        categories = sorted(categories, key=lambda category: -voted.count(category.code))
    return [
        {"category": category, "key": KEYS[place : place + 1], "votes": voted.count(category.code)}
        for place, category in enumerate(categories)
    ]


def diff(request: HttpRequest, member: Member, gold_set_id: int) -> HttpResponse:
    gold_set = gold_set_of(member, gold_set_id)
    page = paginate(request, label_changes(gold_set))
    rows = [
        (
            change,
            *(_spelt(gold_set.variable(change.variable), label) for label in (change.before, change.after)),
        )
        for change in page
    ]
    return show(request, member, "gold/diff.html", gold_set=gold_set, page=page, rows=rows)


urlpatterns = [
    project_page("gold-sets/<int:gold_set_id>/labels/", labels, Can.SEE_ANSWERS, "gold-labels"),
    project_page("gold-sets/<int:gold_set_id>/adjudicate/", adjudication, Can.SEE_ANSWERS, "adjudicate"),
    project_page("gold-sets/<int:gold_set_id>/diff/", diff, Can.SEE_ANSWERS, "gold-diff"),
]
