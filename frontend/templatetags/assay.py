"""Filters and tags that every template has."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from django import template
from django.utils.safestring import SafeString, mark_safe

from assay import formatting
from assay.codebook import Answer, in_words
from assay.figures import Estimate
from assay.markup import markdown_to_html

register = template.Library()
register.filter(formatting.figure)
register.filter(formatting.percent)
register.filter(formatting.p_value)
register.filter(formatting.interval)
register.filter("titled", in_words)


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(markdown_to_html(text))


@register.filter
def get(mapping: Mapping[Any, Any], key: object) -> Any:
    return mapping.get(key)


@register.filter
def tally(answers: list[Answer], titles: Mapping[str, str]) -> list[tuple[str, int]]:
    return Counter(in_words(answer, titles) for answer in answers).most_common()


@register.filter
def entries(mapping: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    """For keys that users chose: in a template, `.items` would find a key called "items" first."""
    return list(mapping.items())


@register.inclusion_tag("parts/estimate.html")
def estimate(estimate: Estimate, digits: int = 3) -> dict[str, Any]:
    return {"estimate": estimate, "digits": digits}


@register.inclusion_tag("parts/gauge.html")
def gauge(estimate: Estimate, *marks: float) -> dict[str, Any]:
    """An estimate and its interval on a scale from 0 to 1, with thresholds marked."""

    def place(value: float | None) -> str:
        return "" if value is None else f"{3 + 94 * min(max(value, 0), 1):.1f}%"

    return {
        "value": place(estimate.value),
        "low": place(estimate.low),
        "high": place(estimate.high),
        "marks": [(place(mark), f"{mark:.2f}".removeprefix("0")) for mark in sorted(set(marks))],
    }


@register.simple_tag
def field_path(*keys: str) -> str:
    """For a form field's data-path."""
    return json.dumps(keys)
