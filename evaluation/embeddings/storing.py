"""Keeping and deleting vectors and analogy sets."""

from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePath

from django.core.files.storage import default_storage
from django.db import transaction

from annotation.imports.uploads import Upload
from annotation.log import record
from annotation.models import Member
from assay.analogies.questions import read_questions
from assay.analogies.results import Shape
from assay.errors import InputError
from assay.tables.decoding import decode
from assay_jobs.running import report_progress
from evaluation.embeddings.options import NewAnalogySet, NewVectors
from evaluation.models import AnalogyCheck, AnalogySet, Embedding
from evaluation.naming import free_name


def fingerprint(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()


def add_analogy_set(member: Member, content: bytes, file_name: str, options: NewAnalogySet) -> AnalogySet:
    size = len(read_questions(content, file_name, options.encoding))
    text, name = decode(content, options.encoding, file_name), options.name or PurePath(file_name).stem
    sets = member.project.analogy_sets
    found, is_new = sets.get_or_create(
        fingerprint=fingerprint(text, name),
        defaults={
            "name": free_name(name, set(sets.values_list("name", flat=True))),
            "text": text,
            "size": size,
        },
    )
    if is_new:
        record(member, "analogy_set_added", f"Added the analogy set “{found.name}”.")
    return found


def add_vectors(member: Member, upload: Upload, options: NewVectors) -> Embedding:
    """The upload becomes the model's file. It is deleted if it is faulty, or was sent before."""
    name = options.name or PurePath(upload.name.removesuffix(".gz")).stem
    mark, embeddings = fingerprint(upload.fingerprint, name, options.tokens), member.project.embeddings
    if known := embeddings.filter(fingerprint=mark).first():
        if not known.files.filter(file=upload.path).exists():
            upload.delete()
        return known
    shape, extension = _checked(upload)
    embedding = Embedding(
        project=member.project,
        fingerprint=mark,
        name=name,
        words=shape.words,
        dimensions=shape.dimensions,
        tokens=options.tokens,
        origin=f"Uploaded as {upload.name} ({shape.format})",
    )
    with transaction.atomic():
        save_embedding(embedding, [upload.path], extension)
        record(member, "embedding_added", f"Uploaded the word vectors “{embedding.name}”.")
    return embedding


def save_embedding(embedding: Embedding, paths: Sequence[str], extension: str) -> None:
    taken = set(embedding.project.embeddings.values_list("name", flat=True))
    embedding.name = free_name(embedding.name, taken)
    embedding.save()
    for path in paths:
        embedding.files.create(file=path, extension=extension)


@transaction.atomic
def delete_embedding(member: Member, embedding: Embedding) -> None:
    record(member, "embedding_deleted", f"Deleted the word vectors “{embedding.name}”.")
    for path in embedding.files.values_list("file", flat=True):
        transaction.on_commit(partial(default_storage.delete, path))
    embedding.delete()


@transaction.atomic
def delete_analogy_set(member: Member, analogy_set: AnalogySet) -> None:
    if check := analogy_set.checks.first():
        raise InputError(f"The check “{check.name}” uses this set. Delete the check first.")
    record(member, "analogy_set_deleted", f"Deleted the analogy set “{analogy_set.name}”.")
    analogy_set.delete()


@transaction.atomic
def delete_check(member: Member, check: AnalogyCheck) -> None:
    record(member, "analogy_check_deleted", f"Deleted the analogy check “{check.name}” ({check.outcome}).")
    check.delete()


def _checked(upload: Upload) -> tuple[Shape, str]:
    from assay.analogies.answering import check_file
    from assay.analogies.vectors import VectorFile

    try:
        file = VectorFile(Path(default_storage.path(upload.path)), upload.name)
        return check_file(file, lambda share: report_progress(share, "Reading the vectors")), file.extension
    except InputError:
        upload.delete()
        raise
