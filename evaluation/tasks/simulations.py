"""A simulation as jobs.

One job works through the batches from the front, and is what users follow and cancel. Side jobs let
free workers take batches from the back. It waits for none of them, so a lone worker finishes too.
"""

from collections.abc import Callable
from functools import partial

from django.db import transaction

from assay.simulation.results import Tally
from assay_jobs.models import UNFINISHED
from assay_jobs.registry import task
from assay_jobs.running import report_progress
from evaluation.models import Simulation

SIDE_JOBS = 7


@task(lane="long")
def run_simulation(*, simulation_id: int) -> None:
    from assay.simulation.summary import summarise

    simulation = Simulation.objects.get(pk=simulation_id)
    if simulation.result_data:
        return
    design = simulation.design
    count = len(design.batches)
    for number in range(count):
        done = simulation.batches.count() / count
        _run_batch(simulation, number, partial(report_progress, done, f"Simulating {design.runs:,} runs"))
    tallies = simulation.batches.order_by("number").values_list("tally", flat=True)
    result = summarise(design, [Tally.model_validate_json(tally) for tally in tallies])
    with transaction.atomic():
        simulation.result_data = result.model_dump_json()
        simulation.save(update_fields=["result_data"])
        simulation.batches.all().delete()


@task(lane="long", housekeeping=True)
def share_simulation(*, simulation_id: int, place: int) -> None:
    wanted = Simulation.objects.filter(
        pk=simulation_id, result_data="", job__status__in=UNFINISHED, job__cancel_requested=False
    )
    if simulation := wanted.first():
        numbers = range(len(simulation.design.batches))[::-1][place::SIDE_JOBS]
        for position, number in enumerate(numbers):
            if not wanted.exists():
                return
            _run_batch(simulation, number, partial(report_progress, position / len(numbers)))


def _run_batch(simulation: Simulation, number: int, after_run: Callable[[], None]) -> None:
    from assay.simulation.engine import run_batch

    if not simulation.batches.filter(number=number).exists():
        tally = run_batch(simulation.design, simulation.design.batches[number], after_run)
        # Where two workers meet, both may run a batch. They get the same sums.
        simulation.batches.get_or_create(number=number, defaults={"tally": tally.model_dump_json()})
