"""Filters for the pages about rounds."""

from django import template

from annotation.models import Round
from annotation.rounds.progress import own_rounds

register = template.Library()
register.filter(own_rounds)

_DESIGNS = {
    "all": "Everyone codes every unit",
    "rotation": "{coders_per_unit} of the coders for each unit, in rotation",
    "shared": "{shared_units:,} units for everyone, the rest split",
    "first_come": "{coders_per_unit} of the coders for each unit, first come",
    "tie_break": "More votes on undecided units",
    "audit": "A random part of the gold set “{gold_set}”",
}


@register.filter
def design(round_: Round) -> str:
    if not round_.design:
        return "Coded elsewhere"
    if round_.purpose == Round.Purpose.RETEST:
        return "Coders get their own units again"
    return _DESIGNS[round_.design["kind"]].format(**round_.design)


@register.filter
def duration(minutes: float) -> str:
    hours, rest = divmod(max(round(minutes), 1), 60)
    return f"{hours} h {rest} min" if hours else f"{rest} min"
