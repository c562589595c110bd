from annotation.imports.leftovers import clear_leftovers
from annotation.models import Import
from assay_jobs.registry import task


@task(lane="long", housekeeping=True)
def discard_hidden_round(*, import_id: int) -> None:
    """Delete the rows of a round that never opened, or was taken back."""
    if source := Import.objects.filter(pk=import_id).first():
        clear_leftovers(source)
        source.delete()
