"""A small simulation of the kind that a researcher runs before choosing the sample's size."""

from assay.simulation.options import Design
from assay_site.demo.setting_up import CORPUS_SIZE
from assay_site.demo.study import Study
from evaluation.planning.requests import request_simulation


def simulate_designs(study: Study) -> None:
    design = Design(
        runs=50,
        corpus_size=CORPUS_SIZE,
        training_size=300,
        coders=[3],
        sizes=[300, 1300],
        samplings=["random"],
    )
    request_simulation(member=study.researcher, design=design)
