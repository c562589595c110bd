from annotation.models import Round
from annotation.reliability.stored import current_reliability, current_variable
from assay_jobs.registry import task


@task(lane="quick", housekeeping=True)
def refresh_reliability(*, round_id: int, variable: str) -> None:
    """Bring a round's summary up to date or, with a name, one variable's figures."""
    round_ = Round.objects.filter(pk=round_id).first()
    if round_ and variable:
        current_variable(round_, variable)
    elif round_:
        current_reliability(round_)
