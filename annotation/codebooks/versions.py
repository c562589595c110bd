"""Publishing a codebook, and finding its versions."""

from django.db import transaction
from django.db.models import Max, QuerySet

from annotation.access import Can, blind_rounds
from annotation.locks import lock_project
from annotation.log import record
from annotation.models import CodebookVersion, Import, Member, Project
from assay.codebook import Codebook
from assay.codebook.diff import Change, changes
from assay.errors import InputError


def latest_version(project: Project) -> CodebookVersion | None:
    return project.codebook_versions.order_by("number").last()


def version_numbered(project: Project, number: int | None) -> CodebookVersion:
    """The version that a request names; the latest if it names none."""
    if number is None:
        version, refusal = latest_version(project), "Publish a codebook first."
    else:
        version = project.codebook_versions.filter(number=number).first()
        refusal = f"The codebook has no version {number}."
    if version is None:
        raise InputError(refusal)
    return version


@transaction.atomic
def publish(
    *, member: Member, codebook: Codebook, note: str = "", source: Import | None = None
) -> CodebookVersion:
    """Make the next version. Publishing what the latest version already says returns that version."""
    lock_project(member.project_id)
    latest = latest_version(member.project)
    if latest and latest.codebook == codebook:
        return latest
    taken = CodebookVersion.with_incomplete.filter(project=member.project).aggregate(last=Max("number"))
    version = CodebookVersion.objects.create(
        project=member.project,
        number=(taken["last"] or 0) + 1,
        note=note,
        content=codebook.model_dump_json(exclude_defaults=True),
        published_by=member,
        source=source,
    )
    record(member, "codebook_published", f"Published version {version.number} of the codebook.")
    return version


def changes_in(version: CodebookVersion) -> list[Change]:
    earlier = version.project.codebook_versions.filter(number__lt=version.number).order_by("number").last()
    return changes(earlier.codebook, version.codebook) if earlier else []


def readable_versions(member: Member) -> QuerySet[CodebookVersion]:
    """A blind coder reads no version newer than their round's: its examples can give answers away."""
    versions = member.project.codebook_versions.select_related("published_by").order_by("number")
    if Can.RESEARCH.allows(member):
        return versions
    newest = blind_rounds(member).aggregate(number=Max("codebook_version__number"))["number"]
    return versions.filter(number__lte=newest) if newest else versions
