"""What changed between two versions of a codebook."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from assay.codebook.spec import Category, Codebook, Example, Explained, Filter, Variable
from assay.figures import Figures


class Change(Figures):
    kind: Literal["added", "removed", "changed"]
    variable: str | None = None
    category: str | None = None
    field: str | None = None
    before: str = ""
    after: str = ""


def changes(before: Codebook, after: Codebook) -> list[Change]:
    return [*_fields(before, after, {}), *_entries(before.by_name, after.by_name, {}, "variable", _variable)]


def _variable(before: Variable, after: Variable, place: dict[str, str]) -> Iterator[Change]:
    yield from _fields(before, after, place)
    old, new = ({category.code: category for category in v.categories} for v in (before, after))
    yield from _entries(old, new, place, "category", _fields)


def _entries[Entry: (Variable, Category)](
    before: Mapping[str, Entry],
    after: Mapping[str, Entry],
    place: dict[str, str],
    level: str,
    compare: Callable[[Entry, Entry, dict[str, str]], Iterator[Change]],
) -> Iterator[Change]:
    for key in {**before, **after}:
        inner = place | {level: key}
        if key not in after:
            yield Change(kind="removed", before=before[key].title, **inner)
        elif key not in before:
            yield Change(kind="added", after=after[key].title, **inner)
        else:
            yield from compare(before[key], after[key], inner)
    old_order, new_order = [key for key in before if key in after], [key for key in after if key in before]
    if old_order != new_order:
        yield Change(
            kind="changed", field="order", before=", ".join(old_order), after=", ".join(new_order), **place
        )


def _fields(before: Explained, after: Explained, place: dict[str, str]) -> Iterator[Change]:
    for field in type(before).model_fields:
        old, new = getattr(before, field), getattr(after, field)
        if field not in ("variables", "categories") and old != new:
            yield Change(kind="changed", field=field, before=_text(old), after=_text(new), **place)


def _text(value: str | float | Filter | list[Example] | None) -> str:
    if isinstance(value, Filter):
        return f"{value.variable} is {' or '.join(value.codes)}"
    if isinstance(value, list):
        return "\n".join(f"“{example.text}” {example.note}".strip() for example in value)
    return "" if value is None else str(value)
