"""Taking back a sample that nothing uses."""

from django.db import transaction

from annotation.locks import lock_project
from annotation.log import record
from annotation.models import Member, Round, Sample
from assay.errors import InputError


def is_unused(sample: Sample, but_by: Round | None = None) -> bool:
    """An imported sample belongs to its import's rounds or gold labels."""
    rounds = Round.with_incomplete.filter(sample=sample).exclude(pk__in=[but_by.pk] if but_by else [])
    return not (sample.source_id or rounds.exists() or sample.enlargements.exists())


@transaction.atomic
def delete_sample(*, member: Member, sample: Sample) -> None:
    """Its units are free for other samples again. The log shows that it was drawn."""
    lock_project(member.project_id)
    if not is_unused(sample):
        raise InputError(f"“{sample.name}” stays, since a round, an import or a larger sample uses it.")
    record_deletion(member, sample)
    sample.delete()


def record_deletion(member: Member, sample: Sample) -> None:
    record(member, "sample_deleted", f"Deleted the unused sample “{sample.name}”.")
