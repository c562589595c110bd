"""Finding what a request's options name. A wrong id there is bad input, where one in the path gives 404."""

from annotation.models import Project, Round, Sample
from assay.errors import InputError


def find_round(project: Project, round_id: int) -> Round:
    if round_ := project.rounds.filter(pk=round_id).first():
        return round_
    raise InputError(f"This project has no round {round_id}.")


def find_sample(project: Project, sample_id: int) -> Sample:
    if sample := project.samples.filter(pk=sample_id).first():
        return sample
    raise InputError(f"This project has no sample {sample_id}.")
