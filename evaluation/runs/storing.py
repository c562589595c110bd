"""From an uploaded file to a stored run and its first score. A file that is refused leaves neither."""

import re

import pandas as pd
from django.db import transaction

from annotation.codebooks.versions import version_numbered
from annotation.imports.corpus import unit_pks
from annotation.imports.uploads import Upload
from annotation.locks import lock_project
from annotation.log import record
from annotation.models import Member
from assay.codebook import Codebook, Variable, fold
from assay.errors import InputError
from assay.scoring.match import among
from assay.tables import labels
from assay.tables.probabilities import find_probabilities
from assay.tables.table import Table
from assay_jobs.running import report_progress
from evaluation.models import GoldSet, Run, Score
from evaluation.naming import free_name
from evaluation.runs.frames import read_ids, write_predictions
from evaluation.runs.options import RunFile, Scoring
from evaluation.scores.scoring import compute_score, save_score, score_stored_run

_ID_IN_LINE = re.compile(r"""[^\s,;"'\[\]]+""")


def store_and_score(
    member: Member, run: Run, upload: Upload, layout: RunFile, scoring: Scoring
) -> Score | None:
    gold_set = GoldSet.objects.get(pk=scoring.gold_set) if scoring.gold_set else None
    if run.file:
        return score_stored_run(member, run, scoring) if gold_set else None
    report_progress(0.05, "Reading the predictions")
    _check_training_ids(run)
    table = upload.open_table(layout)
    predictions = _read(run, table, layout, _variables(run, table, layout, gold_set))
    if gold_set:
        score = compute_score(run, predictions[run.variables], gold_set, scoring.readings)
    elif scoring.readings:
        raise InputError(
            "A mapping belongs to a score, and there is no frozen gold set to score against yet."
        )
    elif not among(units := predictions.index.get_level_values(0), read_ids(run.project.units.all())).any():
        raise InputError(
            f"No id of the predictions, such as “{units[0]}”, is in the corpus. Check the id column."
        )
    stored = write_predictions(run, predictions)
    with transaction.atomic():
        lock_project(run.project_id)
        taken = set(run.project.runs.values_list("name", flat=True))
        run.file, run.name = stored, free_name(run.name, taken)
        run.save()
        record(member, "run_uploaded", f"Uploaded the run “{run.name}”, with {run.rows:,} predictions.")
        return save_score(member, score) if gold_set else None


def _check_training_ids(run: Run) -> None:
    """Ids from outside the corpus are fine. A mistyped one would let a training unit into the score."""
    known = unit_pks(run.project, run.training_units)
    meant = {
        part: given
        for given in run.training_units
        if given not in known
        for part in _ID_IN_LINE.findall(given.removesuffix(".0"))
    }
    for key in unit_pks(run.project, list(meant)):
        raise InputError(
            f"The training unit “{meant[key]:.80}” is not in the corpus, but “{key}” is. "
            "Give one id on each line, with nothing else."
        )


def _variables(run: Run, table: Table, layout: RunFile, gold_set: GoldSet | None) -> list[Variable]:
    """Those that the file names. If it names none, those that its one column of answers could mean."""
    known = version_numbered(run.project, None).codebook.scored
    expected = gold_set.variables if gold_set else known
    by_name = {fold(variable.name): variable for variable in (*known, *expected)}
    if layout.variable:
        if fold(layout.variable) not in by_name:
            raise InputError(f"The codebook has no scored variable “{layout.variable}”.")
        return [by_name[fold(layout.variable)]]
    named = {fold(name) for name in (*table.columns, *(answer.variable for answer in layout.answers or []))}
    named |= set(map(fold, find_probabilities(table, list(by_name.values()), layout.ignore)))
    return [variable for name, variable in by_name.items() if name in named] or expected


def _read(run: Run, table: Table, layout: RunFile, variables: list[Variable]) -> pd.DataFrame:
    """The predictions beside the file's other columns. Notes on `run` what it found."""
    # Filters apply when the run is scored, and a file need not have their variables.
    codebook = Codebook(variables=[variable.model_copy(update={"filter": None}) for variable in variables])
    found = labels.read_predictions(table, layout, codebook)
    run.variables = list(next(iter(found.repetitions.values())).columns)
    frames = {
        name: pd.concat([answers, found.extras[name].drop(columns=run.variables, errors="ignore")], axis=1)
        for name, answers in found.repetitions.items()
    }
    predictions = pd.concat(frames).swaplevel().astype("str")
    run.rows, run.repetitions, run.notes = len(predictions), len(frames), found.notes
    return predictions
