from annotation.models import Project


def lock_project(project_id: int) -> None:
    """Until the transaction ends, others who take this lock wait. SQLite locks whole transactions anyway."""
    # no_key lets rows that refer to the project be written meanwhile.
    Project.objects.select_for_update(no_key=True).get(pk=project_id)
