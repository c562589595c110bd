"""Whether restored rows make a study: what their columns' types alone cannot tell."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pyarrow
import pyarrow.parquet
from django.core.exceptions import ObjectDoesNotExist

from annotation.batches import BATCH_ROWS, fetch_in_batches
from annotation.models import Coding, Project, Round, SampleFrame
from assay.analogies.answering import check_file
from assay.analogies.vectors import VectorFile
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from assay.errors import InputError
from assay.sampling.frame import Frame
from assay.scoring.results import RunScore
from assay.tables.limits import MAX_ROWS, check_limit, check_unpacked
from evaluation.archive.reading import damaged
from evaluation.gold.freezing import content_hash
from evaluation.models import AnalogyCheck, Embedding, Run, Score, Simulation
from evaluation.runs.frames import read_predictions
from evaluation.scores.scoring import compute_score
from evaluation.scores.view import open_parts, parts_of

# What code raises when JSON or a file has another shape than the one that Assay writes.
_MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, ObjectDoesNotExist, BadZipFile)


@contextmanager
def refusing(what: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise damaged(f"in {what}: {error}") from None
    except (*_MISSHAPEN, pyarrow.ArrowException):
        raise damaged(f"{what} cannot be read") from None


def check_project(project: Project) -> None:
    for version in project.codebook_versions.all():
        with refusing(f"version {version.number} of the codebook"):
            _ = version.codebook
    for source in project.imports.all():
        with refusing("an import"):
            _ = source.upload
    for frame in SampleFrame.objects.filter(sample__project=project).iterator(1):
        with refusing("a sample's frame"):
            packed = bytes(frame.packed)
            check_unpacked(
                sum(part.file_size for part in ZipFile(io.BytesIO(packed)).infolist()), len(packed)
            )
            Frame.from_bytes(packed)
    for round_ in project.rounds.select_related("codebook_version"):
        with refusing(f"the round “{round_.name}”"):
            _check_answers(round_)
    for gold_set in project.gold_sets.all():
        with refusing(f"the gold set “{gold_set.title}”"):
            _ = gold_set.fitness, gold_set.targets
            if gold_set.is_frozen and content_hash(gold_set) != gold_set.content_hash:
                raise InputError("its labels do not match its hash")
    for simulation in Simulation.objects.filter(project=project):
        with refusing("a simulation"):
            _ = simulation.design, simulation.result
    for run in project.runs.all():
        with refusing(f"the run “{run.name}”"):
            _check_predictions(run)
    _check_embeddings(project)


def with_sealed_parts(score: Score) -> dict[str, str]:
    """The score's figures, with those that the archive left out computed again."""
    gold_set = score.gold_set
    figures = {part: score.figure_data[part] for part in open_parts(gold_set)}
    for text in figures.values():
        RunScore.model_validate_json(text)
    if len(figures) == len(parts_of(gold_set)):
        return dict(figures.items())
    _check_predictions(score.run)
    again = compute_score(score.run, read_predictions(score.run), gold_set, score.readings)
    return dict(again.figure_data | figures)


def _check_answers(round_: Round) -> None:
    variables = round_.codebook_version.codebook.by_name
    missing = {NOT_APPLICABLE, CANNOT_CODE}
    allowed = {name: {*variable.codes, *missing} for name, variable in variables.items()}
    codings = fetch_in_batches(Coding.objects.filter(assignment__round=round_), ["answers"])
    while batch := list(islice(codings, BATCH_ROWS)):
        given = {
            (name, tuple(value) if type(value) is list else value)
            for (answers,) in batch
            for name, value in answers.items()
        }
        for name, value in given:
            if variables[name].codes:
                fits = allowed[name].issuperset(value if isinstance(value, tuple) else [value])
            else:
                fits = not variables[name].is_scored or isinstance(value, int | float) or value in missing
            if not fits:
                raise InputError(f"an answer to “{name}” does not fit the codebook")


def _check_predictions(run: Run) -> None:
    with run.file.open() as file:
        facts = pyarrow.parquet.read_metadata(file)
    check_limit(facts.num_rows, MAX_ROWS, "predictions")
    unpacked = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
    check_unpacked(unpacked, run.file.size)
    if facts.num_rows != run.rows or not set(run.variables) <= set(facts.schema.names):
        raise InputError("its file holds other predictions than it lists")


def _check_embeddings(project: Project) -> None:
    for embedding in project.embeddings.all():
        with refusing(f"the word vectors “{embedding.name}”"):
            _check_vectors(embedding)
    for analogy_set in project.analogy_sets.iterator(1):
        with refusing(f"the analogy set “{analogy_set.name}”"):
            if len(analogy_set.questions()) != analogy_set.size:
                raise InputError("it holds other questions than it lists")
    for check in project.analogy_checks.iterator(1):
        with refusing(f"the analogy check “{check.name}”"):
            _check_analogies(check)


def _check_vectors(embedding: Embedding) -> None:
    shapes = [check_file(VectorFile(Path(each.file.path), "its file")) for each in embedding.files.all()]
    if len(shapes) != (embedding.training.seeds if embedding.training else 1):
        raise InputError("a file is missing")
    if (shapes[0].words, shapes[0].dimensions) != (embedding.words, embedding.dimensions):
        raise InputError("its file holds other vectors than it lists")


def _check_analogies(check: AnalogyCheck) -> None:
    names, lengths = [], set()
    for model in check.checked.order_by("pk").iterator(1):
        names.append(model.name)
        lengths |= {len(part) for seed in model.answers() for part in (seed.outcomes, seed.words)}
    if names != [model.name for model in check.figures.models] or lengths != {check.analogy_set.size}:
        raise InputError("its answers do not fit its models and questions")
