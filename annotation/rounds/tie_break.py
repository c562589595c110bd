"""Asking for more votes on units that the votes so far leave undecided."""

from collections.abc import Sequence

from django.db import transaction

from annotation.access import Can
from annotation.log import record
from annotation.models import Assignment, CodebookVersion, Member, Round, RoundCoder
from annotation.rounds.opening import refuse_missing_texts
from annotation.rounds.spread import Turn
from annotation.rounds.staffing import all_coders, members_who_code, share_out
from annotation.samples.design import SampleDesign
from assay.errors import InputError
from assay.inputs import seed_or_new


@transaction.atomic
def open_tie_break(
    *,
    member: Member,
    name: str,
    version: CodebookVersion,
    units: Sequence[str],
    coders: Sequence[int] | None = None,
) -> Round:
    """Give each unit, named by its id, to one coder who has not answered it.

    A unit that no such coder is found for stays an open place, which the round's page shows.
    """
    from annotation.samples.draw import draw_sample

    project = member.project
    chosen = members_who_code(project, coders) if coders else all_coders(project)
    for coder in chosen:
        if Can.SEE_ANSWERS.allows(coder):
            raise InputError(f"{coder.name} can see the votes so far, so cannot add an independent one.")
    sample = draw_sample(member=member, design=SampleDesign(design="list", name=name, ids=list(units)))
    refuse_missing_texts(sample)
    round_ = Round.objects.create(
        project=project,
        name=name,
        purpose=Round.Purpose.PRODUCTION,
        sample=sample,
        codebook_version=version,
        design={"kind": "tie_break", "coders_per_unit": 1},
        seed=seed_or_new(),
    )
    RoundCoder.objects.bulk_create(RoundCoder(round=round_, member=coder) for coder in chosen)
    listed = sample.units.order_by("unit_id").values_list("unit_id", flat=True)
    share_out(round_, [Turn(unit, Assignment.Kind.TIE_BREAK) for unit in listed])
    working = round_.assignments.exclude(coder=None).values("coder")
    if not working.exists():
        raise InputError(
            "Every coder has answered these units already. Invite another coder, or decide them yourself."
        )
    round_.coders.exclude(member__in=working).delete()
    record(member, "round_opened", f"Opened “{name}” for more votes on {sample.size:,} units.")
    return round_
