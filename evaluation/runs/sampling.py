"""A sample stratified by what a model predicted, to reach rare categories."""

from annotation.codebooks.versions import version_numbered
from annotation.models import Member, Sample
from annotation.samples.design import SampleDesign
from annotation.samples.draw import draw_sample
from assay.errors import InputError
from assay.scoring.reading import ColumnReader, Vocabulary
from evaluation.models import Run
from evaluation.runs.frames import read_predictions
from evaluation.runs.options import SampleByPredictions
from evaluation.scores.finding import last_readings


def draw_by_predictions(*, member: Member, run: Run, wanted: SampleByPredictions) -> Sample:
    """Units with no valid prediction are a stratum too. Of several repetitions, the first decides."""
    name = wanted.variable
    variable = version_numbered(member.project, None).codebook.by_name.get(name)
    if variable is None or name not in run.variables:
        raise InputError(f"The run has no predictions for “{name}”.")
    if variable.is_numeric or variable.type == "multilabel":
        raise InputError(f"“{name}” does not give each unit one category, so it makes no strata.")
    raw = read_predictions(run, [name])[name]
    raw = raw.set_axis(raw.index.get_level_values(0))
    raw = raw[~raw.index.duplicated()]
    vocabulary = Vocabulary(variable)
    answers = ColumnReader(vocabulary, last_readings(run).get(name)).read(raw).answers
    codes = vocabulary.spelt()
    strata = {
        unit: codes[answer] for unit, answer in zip(raw.index, answers.tolist(), strict=True) if answer >= 0
    }
    if not strata:
        raise InputError(f"No prediction of this run is a category of “{name}”.")
    design = SampleDesign(design="stratified", **wanted.model_dump(exclude={"variable"}))
    return draw_sample(member=member, design=design, strata=(f"{name} as predicted by {run.name}", strata))
