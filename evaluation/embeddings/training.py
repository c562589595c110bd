"""Training a model for each group of the corpus."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from django.core.files import File
from django.db import transaction

from annotation.batches import fetch_in_batches
from annotation.corpus import metadata_value
from annotation.imports.columns import require_column
from annotation.imports.uploads import store_file
from annotation.log import record
from annotation.models import Member, Project
from assay.analogies.options import MAX_MODELS, NO_GENSIM, Training, can_train, check_groups
from assay.errors import InputError
from assay.formatting import counted
from assay_jobs.running import report_progress
from evaluation.embeddings.options import NewTraining
from evaluation.embeddings.storing import fingerprint, save_embedding
from evaluation.models import Embedding

if TYPE_CHECKING:
    from assay.analogies.training import Trained


def check_training(project: Project, options: NewTraining) -> None:
    if not can_train():
        raise InputError(NO_GENSIM)
    require_column(project, options.column)


def train(member: Member, options: NewTraining) -> list[Embedding]:
    """The same options on the same corpus give the models that they gave before."""
    check_training(member.project, options)
    from assay.analogies.training import train_groups

    project, groups = member.project, _groups(member.project, options)
    corpus = sha256()
    for text in _texts(project, options.column, groups):
        corpus.update(repr(text).encode())
    settings = options.model_dump_json(exclude={"groups"})
    marks = {group: fingerprint(settings, corpus.hexdigest(), group) for group in groups}
    made = project.embeddings.filter(fingerprint__in=marks.values()).order_by("pk")
    kept = set(made.values_list("fingerprint", flat=True))
    if len(kept) < len(groups):
        with TemporaryDirectory() as folder:
            trained = train_groups(
                _texts(project, options.column, groups),
                options,
                Path(folder),
                lambda share: report_progress(share, "Training"),
            )
            new = [(each, _store(project, each)) for each in trained if marks[each.group] not in kept]
        with transaction.atomic():
            for each, paths in new:
                save_embedding(_described(project, each, options, marks[each.group]), paths, "bin")
            record(
                member, "embeddings_trained", f"Trained {counted(len(new), 'model')} by “{options.column}”."
            )
    return list(made)


def _groups(project: Project, options: NewTraining) -> list[str]:
    units = project.units.exclude(text=None).annotate(group=metadata_value(options.column))
    units = units.filter(group__in=options.groups) if options.groups else units.filter(group__gt="")
    found: list[str] = list(units.order_by().values_list("group", flat=True).distinct()[: MAX_MODELS + 1])
    check_groups(options.column, options.groups, found)
    return found


def _texts(project: Project, column: str, groups: list[str]) -> Iterator[tuple[str, str]]:
    units = project.units.exclude(text=None).alias(group=metadata_value(column)).filter(group__in=groups)
    for metadata, text in fetch_in_batches(units.order_by("pk"), ["metadata", "text"]):
        report_progress(0, "Reading the texts")
        yield str(metadata[column]), text


def _store(project: Project, trained: Trained) -> list[str]:
    paths = []
    for path in trained.files:
        with path.open("rb") as file:
            paths.append(store_file(project.pk, trained.group, File(file)).path)
    return paths


def _described(project: Project, trained: Trained, options: NewTraining, mark: str) -> Embedding:
    cut = f", cut from {trained.available:,} tokens" * (trained.tokens < trained.available)
    return Embedding(
        project=project,
        fingerprint=mark,
        name=f"{trained.group}, {'equal size' if options.equal_size else 'all text'}",
        words=trained.words,
        dimensions=options.dimensions,
        tokens=trained.tokens,
        origin=f"Trained on {options.column} = {trained.group}{cut}. Word2Vec ({options.algorithm}), window "
        f"{options.window}, minimum count {options.min_count}, {counted(options.epochs, 'epoch')}, "
        f"{counted(options.seeds, 'seed')} from {options.seed}",
        training_data=options.model_dump(include=set(Training.model_fields)),
    )
