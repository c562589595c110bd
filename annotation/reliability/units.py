"""The units behind a figure, with their codings and comments side by side."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import Field
from pydantic_core import from_json

from annotation.bulk import fetch_rows
from annotation.corpus import shown_columns
from annotation.models import Assignment, Coding, Discussion, Round
from annotation.reliability.stored import scored_variable
from assay.codebook import Answer
from assay.figures import Figures
from assay.inputs import Input, Name

MAX_PAGE = 200


class UnitQuery(Input):
    """With nothing else given: the units on which coders disagree, the worst first."""

    variable: Name | None = Field(default=None, description="Leave it out to take all variables together.")
    against: Literal["coders", "retest", "reference"] = Field(
        default="coders", description="Compare with other coders, the coder's first coding or the researcher."
    )
    coder: list[Name] = Field(
        default=[], max_length=2, description="One coder where most others differ, or a pair."
    )
    category: list[Name] = Field(default=[], max_length=2, description="One category, or a confused pair.")
    given: Name | None = Field(default=None, description="All codings with this answer, disputed or not.")
    expected: Name | None = Field(default=None, description="The first or the researcher's answer.")
    first: int = Field(
        default=1, ge=1, le=10**9, description="From this place in the first coder's sequence."
    )
    last: int | None = Field(default=None, ge=1, le=10**9)
    limit: int = Field(default=50, ge=1, le=MAX_PAGE)
    offset: int = Field(default=0, ge=0, le=10**9)


class ShownCoding(Figures):
    coder: str
    kind: Assignment.Kind
    earlier: bool = Field(description="From the earlier round that this one retests.")
    answer: Answer | None
    comment: str
    flagged: bool
    counts: bool = Field(description="False for an answer given late, or after feedback or discussion.")


class Discussed(Figures):
    unit: str
    variable: str
    agreed: Answer | None
    note: str
    is_example: bool
    discussed_at: datetime

    @classmethod
    def of(cls, discussion: Discussion) -> Discussed:
        fields = {name: getattr(discussion, name) for name in cls.model_fields}
        return cls(**fields | {"unit": discussion.unit.key})


class Case(Figures):
    """One unit, seen through one variable."""

    unit: str
    variable: str
    text: str | None
    shown: dict[str, str] = Field(description="The metadata that coders saw with the text.")
    codings: list[ShownCoding]
    discussion: Discussed | None


class Cases(Figures):
    count: int
    items: list[Case]


def find_cases(round_: Round, query: UnitQuery) -> Cases:
    from annotation.reliability.selection import select
    from annotation.reliability.snapshot import Snapshot

    snapshot = Snapshot(round_)
    variables = [scored_variable(round_, query.variable)] if query.variable else snapshot.variables
    count, chosen = select(snapshot, variables, query)
    if query.against == "retest":
        return Cases(count=count, items=load_cases(round_, chosen, snapshot.earlier, with_retests=True))
    return Cases(count=count, items=load_cases(round_, chosen))


def load_cases(
    round_: Round,
    chosen: Sequence[tuple[str, str]],
    earlier: Round | None = None,
    *,
    with_retests: bool = False,
) -> list[Case]:
    """The cases for pairs of a unit's id and a variable's name."""
    if not chosen:
        return []
    units = {unit.key: unit for unit in round_.project.units.filter(key__in={key for key, _ in chosen})}
    stored = Coding.objects.filter(
        assignment__round__in=[round_, earlier] if earlier else [round_], assignment__unit__in=units.values()
    )
    # Beside the other coders' answers, a retest would look like one more vote.
    if not with_retests and round_.assignments.filter(kind=Assignment.Kind.REGULAR).exists():
        stored = stored.exclude(assignment__kind=Assignment.Kind.RETEST)
    # Revisions that were corrected while still blind are history, and would only confuse.
    stored = stored.exclude(counts=False, late=False, independent=True).order_by(
        "assignment__coder__name", "assignment__round", "assignment", "revision"
    )
    by_unit: dict[int, list[_Stored]] = {}
    for row in fetch_rows(stored.values_list("assignment__unit", *_STORED)):
        by_unit.setdefault(row[0], []).append(_Stored(*row[1:]))
    discussions = {
        (discussion.unit.key, discussion.variable): Discussed.of(discussion)
        for discussion in round_.discussions.filter(unit__in=units.values()).select_related("unit")
    }
    columns = shown_columns(round_.project)
    return [
        Case(
            unit=key,
            variable=name,
            text=units[key].text,
            shown={c: str(value) for c in columns if (value := units[key].metadata.get(c)) not in (None, "")},
            codings=[_shown(coding, name, round_) for coding in by_unit.get(units[key].pk, [])],
            discussion=discussions.get((key, name)),
        )
        for key, name in chosen
    ]


class _Stored(NamedTuple):
    coder: str | None
    kind: Assignment.Kind
    round: int
    answers: str
    comment: str
    flagged: bool
    counts: bool


_STORED = [*(f"assignment__{name}" for name in ("coder__name", "kind", "round")), *_Stored._fields[3:]]


def _shown(coding: _Stored, variable: str, round_: Round) -> ShownCoding:
    return ShownCoding(
        coder=coding.coder or "",
        kind=coding.kind,
        earlier=coding.round != round_.pk,
        answer=from_json(coding.answers).get(variable),
        comment=coding.comment,
        flagged=coding.flagged,
        counts=coding.counts,
    )
