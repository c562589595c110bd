"""The project's log."""

from annotation.models import Event, Member


def record(member: Member, action: str, detail: str) -> None:
    """`action` is a slug such as "codebook_published". `detail` is a sentence, and holds no answers."""
    Event.objects.create(project_id=member.project_id, member=member, action=action, detail=detail)
