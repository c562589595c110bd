from assay.simulation.options import Design
from assay_jobs.running import run_jobs
from evaluation.planning.requests import request_simulation
from tests.permissions.table import API, PAGE, RESEARCHERS, Route

SMALL = {"corpus_size": 200, "training_size": 50, "sizes": [50], "coders": [2], "alphas": [0.7], "runs": 2}
STUDY = "prevalence=0.3&alpha=0.9&f1=0.9&threshold=0.6"


def prepare(study):
    simulation = request_simulation(member=study.owner, design=Design(**SMALL))
    run_jobs()
    return {"simulation": simulation.pk}


ROUTES = [
    Route("GET", PAGE + "planner/", RESEARCHERS),
    Route("GET", PAGE + "planner/simulations/", RESEARCHERS),
    Route("GET", PAGE + "planner/simulations/{simulation}/", RESEARCHERS),
    Route("GET", API + f"plan/?{STUDY}", RESEARCHERS),
    Route("GET", API + f"plan/chart/?kind=risk&{STUDY}", RESEARCHERS),
    Route("GET", API + "simulations/", RESEARCHERS),
    Route("POST", API + "simulations/", RESEARCHERS, SMALL),
    Route("POST", API + "simulations/paper/", RESEARCHERS, {"runs": 2}),
    Route("GET", API + "simulations/{simulation}/", RESEARCHERS),
    Route("GET", API + "simulations/{simulation}/chart/?kind=error", RESEARCHERS),
]
