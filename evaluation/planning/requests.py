"""Asking for a simulation, and finding it again."""

from functools import partial
from hashlib import sha256

from django.db import transaction
from django.db.models import QuerySet

from annotation.log import record
from annotation.models import Member
from assay.simulation.options import Design
from assay_jobs.models import Status
from assay_jobs.queue import enqueue
from evaluation.models import Simulation
from evaluation.tasks.simulations import SIDE_JOBS, run_simulation, share_simulation


def simulations_of(member: Member) -> QuerySet[Simulation]:
    return member.project.simulations.select_related("job").defer("result_data").order_by("-pk")


@transaction.atomic
def request_simulation(*, member: Member, design: Design) -> Simulation:
    """Asking again returns the same simulation. One that was cancelled or failed goes on where it stopped."""
    simulation, _ = Simulation.objects.select_for_update().get_or_create(
        project=member.project,
        fingerprint=sha256(design.model_dump_json().encode()).hexdigest(),
        defaults={"design_data": design.model_dump(mode="json")},
    )
    if simulation.job and simulation.status not in (Status.CANCELLED, Status.FAILED):
        return simulation
    start = partial(enqueue, title="Simulate", project_id=member.project_id, user=member.user)
    simulation.job = start(run_simulation.given(simulation_id=simulation.pk))
    simulation.save(update_fields=["job"])
    for place in range(min(SIDE_JOBS, len(design.batches) - 1)):
        start(share_simulation.given(simulation_id=simulation.pk, place=place))
    record(member, "simulation_started", f"Started a simulation of {design.runs:,} runs.")
    return simulation
