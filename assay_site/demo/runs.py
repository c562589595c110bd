"""Three simulated models, each predicting the whole corpus."""

import json
import math
from collections.abc import Callable
from random import Random

from annotation.codebooks.versions import version_numbered
from assay.codebook import Variable
from assay_site.demo.errors import answer_with_error
from assay_site.demo.news import Item
from assay_site.demo.study import Study, finish_jobs
from evaluation.runs.options import NewRun
from evaluation.runs.requests import upload_run

# The dictionary does worse here, which the scores by outlet bring out.
HARD_OUTLET = "Fenmoor Wire"
PROMPT = (
    "Code this local news item by the codebook below. Answer with one JSON object.\n\n"
    "(No model was called. These predictions are the right answers with simulated errors.)"
)

Model = Callable[[Variable, Item, Random], object]


def upload_runs(study: Study) -> None:
    words = NewRun(model="Simulated dictionary", name="Simulated dictionary", saw_examples=False)
    _upload(study, words, _dictionary, ("service", "topic", "tone"))
    trained_on = study.rounds["Pilot"].sample.units.values_list("unit__key", flat=True)
    classifier = NewRun(model="Simulated classifier", training_units=sorted(trained_on), saw_examples=False)
    _upload(study, classifier, _classifier, ("service", "topic", "tone"))
    prompted = NewRun(model="Simulated language model", prompt=PROMPT, parameters={"temperature": 0})
    _upload(study, prompted, _language_model, ("service", "topic", "tone", "amount", "voices"))


def _upload(study: Study, run: NewRun, model: Model, names: tuple[str, ...]) -> None:
    variables = version_numbered(study.project, None).codebook.by_name
    rows = [
        {"id": key} | {name: model(variables[name], item, study.rng) for name in names}
        for key, item in study.items.items()
    ]
    options = run.model_copy(update={"date": study.calendar.now.date()})
    upload_run(member=study.modeller, upload=study.upload("predictions.csv", rows), options=options)
    finish_jobs()
    study.calendar.next_morning()


def _language_model(variable: Variable, item: Item, rng: Random) -> object:
    answer = answer_with_error(variable, item, 0.015 if variable.is_numeric else 0.035, rng)
    return json.dumps(answer) if isinstance(answer, list) else answer


def _classifier(variable: Variable, item: Item, rng: Random) -> object:
    """Probabilities from noisy evidence for each category, weighed so that they are about calibrated."""
    strength = {"service": 2.0, "topic": 2.5, "tone": 1.75}[variable.name] * (0.75 if item.lures else 1)
    odds = {
        code: math.exp(strength * rng.gauss(strength * (code == item.truth.get(variable.name)), 1))
        for code in variable.codes
    }
    shares = {code: round(value / sum(odds.values()), 4) for code, value in odds.items()}
    return shares[variable.positive] if variable.positive else json.dumps(shares)


def _dictionary(variable: Variable, item: Item, rng: Random) -> object:
    """Labels in place of codes, in any letter case, and some values that are no category."""
    if rng.random() < 0.03:
        return rng.choice(("no match", "tie", ""))
    error_rate = 0.4 if item.metadata["outlet"] == HARD_OUTLET else 0.13
    label = variable.titles[str(answer_with_error(variable, item, error_rate, rng))]
    if variable.name == "tone" and rng.random() < 0.06:
        return label[:3].lower()
    return rng.choice((label, label.lower(), label.upper()))
