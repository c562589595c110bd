"""Opening an audit."""

from math import ceil
from random import Random

from django.db import transaction
from pydantic import Field

from annotation.locks import lock_project
from annotation.log import record
from annotation.models import Member, Round, RoundCoder
from annotation.rounds.opening import refuse_missing_texts
from annotation.rounds.spread import Turn
from annotation.rounds.staffing import members_who_code
from annotation.rounds.turns import append_turns
from annotation.samples.design import SampleDesign, Size
from assay.errors import InputError
from assay.inputs import Id, Input, Name, Seed, seed_or_new
from evaluation.audits.finding import audit_rounds, audits_of, not_audited
from evaluation.models import GoldSet

USUAL_SIZE = 200
LARGEST_SUGGESTED = 600
# What the usual size holds of a category with a prevalence of .10.
CASES_WANTED = 20


class NewAudit(Input):
    units: Size | None = Field(default=None, description="By default, the suggested size.")
    variable: Name | None = Field(default=None, description="Whose rarest category the suggestion is for.")
    auditor: Id | None = Field(default=None, description="A member's id. By default, you.")
    seed: Seed | None = Field(default=None, description="Drawn and stored if left out.")


def suggested_size(gold_set: GoldSet, name: str | None) -> int:
    """Enough to meet the rarest category about CASES_WANTED times, in the test part if there is one."""
    size = USUAL_SIZE
    if name is not None:
        positive, summary = gold_set.variable(name).positive, gold_set.summary[name]
        cases = [count for code, count in summary.categories.items() if count and positive in (None, code)]
        size = max(size, ceil(CASES_WANTED * summary.units / min(cases, default=summary.units)))
    size = 10 * ceil(size / (gold_set.test_share or 1) / 10)
    return min(size, LARGEST_SUGGESTED, not_audited(gold_set).count())


@transaction.atomic
def open_audit(*, member: Member, gold_set: GoldSet, options: NewAudit) -> Round:
    """A further audit draws from the units not yet audited, so together they are one random sample."""
    from annotation.samples.draw import draw_sample

    lock_project(member.project_id)
    if not gold_set.is_frozen:
        raise InputError("Freeze the gold set before you audit it.")
    [auditor] = members_who_code(member.project, [options.auditor or member.pk])
    earlier = audits_of(gold_set)
    if going := next((audit for audit in earlier if not audit.is_final), None):
        if going.auditor_id == auditor.pk and options.units in (None, going.units):
            return audit_rounds(gold_set).get(pk=going.round)
        raise InputError(f"{going.auditor} is still at work on “{going.name}”. Close or delete that first.")

    left = list(not_audited(gold_set).order_by("unit_id").values_list("unit_id", "unit__key"))
    size = options.units or suggested_size(gold_set, options.variable)
    if not 0 < size <= len(left):
        raise InputError(f"The gold set has {len(left):,} units left to audit.")
    seed = seed_or_new(options.seed)
    # They are coded in this order, so an audit that is handed in early is still a random sample.
    drawn = Random(seed).sample(left, size)
    name = f"Audit {len(earlier) + 1} of {gold_set.name[:170]}"
    listed = SampleDesign(design="list", name=name, ids=[key for _, key in drawn])
    sample = draw_sample(member=member, design=listed)
    refuse_missing_texts(sample)
    round_ = Round.objects.create(
        project=member.project,
        name=name,
        purpose=Round.Purpose.AUDIT,
        sample=sample,
        codebook_version=gold_set.codebook_version,
        design={"kind": "audit", "gold_set": gold_set.name, "version": gold_set.version},
        seed=seed,
    )
    RoundCoder.objects.create(round=round_, member=auditor)
    append_turns(round_, auditor.pk, [Turn(unit) for unit, _ in drawn])
    record(member, "round_opened", f"Opened “{name}” for {auditor.name}, on {size:,} random units.")
    return round_
