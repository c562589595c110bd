"""The project's log."""

from django.db.models import QuerySet

from annotation.models import Event, Member, Project


def record(member: Member, action: str, detail: str) -> None:
    """`action` is a slug such as "codebook_published". `detail` is a sentence, and holds no answers."""
    Event.objects.create(project_id=member.project_id, member=member, action=action, detail=detail)


def events_of(project: Project) -> QuerySet[Event]:
    return project.events.select_related("member").order_by("-pk")
