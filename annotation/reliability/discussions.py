"""Recording what the team agreed in its meeting."""

from typing import Annotated

from django.db import transaction
from pydantic import Field

from annotation.codebooks.drafts import add_example
from annotation.log import record
from annotation.models import Discussion, Member, Round, Unit
from annotation.reliability.wording import spell
from assay.codebook import NOT_APPLICABLE, Answer, Example, ValueMatcher, Variable
from assay.errors import InputError
from assay.inputs import Input, Name, Prose
from assay.validation import validate


class DiscussionIn(Input):
    unit: Prose
    variable: Name
    agreed: Prose | list[Name] | None = Field(default=None, description="Null where nothing was agreed.")
    note: Annotated[Prose, Field(max_length=10_000)] = ""
    as_example: bool = Field(default=False, description="Also add the unit to the codebook's draft.")


@transaction.atomic
def record_discussion(*, member: Member, round_: Round, outcome: DiscussionIn) -> Discussion:
    """Recording a unit again replaces what was agreed. It stays discussed."""
    variable = round_.codebook_version.codebook.by_name.get(outcome.variable)
    if variable is None or not variable.is_scored:
        raise InputError(f"This round has no variable “{outcome.variable}” to agree on.")
    unit = round_.project.units.filter(key=outcome.unit).first()
    if unit is None or not round_.assignments.filter(unit=unit).exists():
        raise InputError(f"This round has no unit “{outcome.unit:.80}”.")
    agreed = ValueMatcher(variable)(outcome.agreed)
    if agreed == NOT_APPLICABLE and not variable.filter:
        raise InputError(f"“{variable.name}” has no filter, so it cannot be not applicable.")
    fields = {"agreed": agreed, "note": outcome.note, "recorded_by": member}
    if outcome.as_example:
        _add_to_codebook(member, unit, variable, agreed, outcome.note)
        fields["is_example"] = True
    discussion, created = Discussion.objects.update_or_create(
        round=round_, unit=unit, variable=variable.name, defaults=fields
    )
    if created:
        record(
            member, "unit_discussed", f"Discussed “{variable.name}” of unit “{unit.key}” in “{round_.name}”."
        )
    return discussion


def _add_to_codebook(
    member: Member, unit: Unit, variable: Variable, agreed: Answer | None, note: str
) -> None:
    if agreed is None:
        raise InputError("An example needs an agreed answer. Choose one first.")
    if not unit.text:
        raise InputError("This unit came without its text, so it cannot be an example.")
    chosen = agreed if isinstance(agreed, list) else [agreed]
    codes: list[str | None] = [code for code in variable.codes if code in chosen]
    if not codes:
        # The example goes under the variable, so the note has to carry the answer.
        codes, note = [None], f"Answer: {spell(agreed, variable)}. {note}".strip()
    example = validate(Example, {"text": unit.text, "note": note, "unit": unit.key})
    for code in codes:
        add_example(project=member.project, variable=variable.name, code=code, example=example)
