"""What keeps changes to one project from overlapping."""

from annotation.models import Project


def lock_project(project_id: int) -> None:
    """Until the transaction ends, others who take this lock wait. SQLite locks whole transactions anyway."""
    # no_key lets rows that refer to the project be written meanwhile.
    Project.objects.select_for_update(no_key=True).get(pk=project_id)


def project_turn(project_id: int) -> str:
    """The `exclusive` key of a project's imports, its archive and its deletion, which run one at a time."""
    return f"import:{project_id}"
