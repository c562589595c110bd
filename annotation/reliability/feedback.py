"""What a coder learns about their own work, once the researcher releases it."""

from collections import Counter
from itertools import islice

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import Field

from annotation.access import blind_rounds
from annotation.log import record
from annotation.models import Assignment, Member, Round, SampleUnit
from annotation.reliability.stored import current_reliability, visible_round
from annotation.reliability.units import Case, load_cases
from annotation.reliability.wording import spell
from annotation.rounds.clashes import withdraw_turns_spoilt_by_feedback
from assay.codebook import Answer, Variable
from assay.drift.results import Agreed
from assay.errors import InputError
from assay.figures import Figures
from assay.reliability.results import Coefficient, Comparisons

MAX_LESSONS = 50


class OwnFigures(Figures):
    with_others: Agreed | None
    with_researcher: Coefficient | None = Field(description="The share of answers that are the same.")
    with_self: Coefficient | None = Field(description="The same share, in a retest.")


class Lesson(Figures):
    """A unit on which the coder differs. Other coders are counted, never named or quoted."""

    unit: str
    variable: str
    text: str | None
    own: Answer | None
    others: dict[str, int] = Field(description="By answer, as it is labelled.")
    researcher: Answer | None
    explanation: str
    agreed: Answer | None
    note: str


class Feedback(Figures):
    variables: dict[str, OwnFigures]
    alerts: list[str]
    lessons: list[Lesson] = Field(description=f"At most {MAX_LESSONS}, the units of the meeting first.")


@transaction.atomic
def release_feedback(*, member: Member, round_: Round) -> None:
    if round_.is_open:
        raise InputError("Close the round first: feedback shows answers that must stay hidden until then.")
    if Round.objects.filter(pk=round_.pk, feedback_released_at=None).update(
        feedback_released_at=timezone.now()
    ):
        withdraw_turns_spoilt_by_feedback(round_)
        record(member, "feedback_released", f"Released the coders' feedback on “{round_.name}”.")


def released_round(member: Member, round_id: int) -> Round:
    get_object_or_404(member.round_parts, round_id=round_id, is_reference=False)
    round_ = visible_round(member, round_id)
    if round_.feedback_released_at is None:
        raise PermissionDenied("The researcher has not released the feedback on this round yet.")
    return round_


def feedback_for(member: Member, round_: Round) -> Feedback:
    summary = current_reliability(round_)

    def own(comparisons: Comparisons | None, name: str) -> Coefficient | None:
        variable = comparisons.variables.get(name) if comparisons else None
        figures = variable.coders.get(member.name) if variable else None
        return figures.agreement if figures else None

    by_name = round_.codebook_version.codebook.by_name
    return Feedback(
        variables={
            name: OwnFigures(
                with_others=summary.agreed.get(member.name, {}).get(name),
                with_researcher=own(summary.reference, name),
                with_self=own(summary.intra, name),
            )
            for name in summary.variables
        },
        alerts=[alert.message for alert in summary.alerts if member.name in alert.coders],
        lessons=[
            _lesson(case, member, by_name[case.variable])
            for case in load_cases(round_, _differing(member, round_))
        ],
    )


def _differing(member: Member, round_: Round) -> list[tuple[str, str]]:
    from annotation.reliability.selection import differing_from_team
    from annotation.reliability.snapshot import Snapshot

    agreed = {
        (unit, variable): answer
        for unit, variable, answer in round_.discussions.values_list("unit__key", "variable", "agreed")
    }
    found = differing_from_team(Snapshot(round_), member.name, agreed)
    shown: list[tuple[str, str]] = []
    while len(shown) < MAX_LESSONS and (cases := list(islice(found, 10 * MAX_LESSONS))):
        withheld = _withheld(member, {unit for unit, _ in cases})
        shown += [case for case in cases if case[0] not in withheld]
    return shown[:MAX_LESSONS]


def _withheld(member: Member, keys: set[str]) -> set[str]:
    """Nothing is shown of a unit that the coder may still meet in another round."""
    blind = list(blind_rounds(member))
    sampled = SampleUnit.objects.filter(sample__in=[r.sample_id for r in blind], unit=OuterRef("pk"))
    given = Assignment.objects.filter(round__in=blind, coder=member, unit=OuterRef("pk"))
    units = member.project.units.filter(Exists(sampled) | Exists(given), key__in=keys)
    return set(units.values_list("key", flat=True))


def _lesson(case: Case, member: Member, variable: Variable) -> Lesson:
    counting = [coding for coding in case.codings if coding.counts]
    reference = next((c for c in counting if c.kind == Assignment.Kind.REFERENCE), None)
    own = next(c for c in counting if c.coder == member.name)
    others = Counter(spell(c.answer, variable) for c in counting if c.kind == own.kind and c is not own)
    return Lesson(
        unit=case.unit,
        variable=case.variable,
        text=case.text,
        own=own.answer,
        others=dict(others.most_common()),
        researcher=reference.answer if reference else None,
        explanation=reference.comment if reference else "",
        agreed=case.discussion.agreed if case.discussion else None,
        note=case.discussion.note if case.discussion else "",
    )
