"""Putting an analogy set to some models, and keeping what they answered."""

from collections.abc import Sequence
from pathlib import Path

from django.db import transaction

from annotation.log import record
from annotation.models import Member
from assay.analogies.options import Matching, Standard
from assay.analogies.questions import Question, english_example
from assay.analogies.results import Answers
from assay.errors import InputError
from assay_jobs.running import report_progress
from evaluation.embeddings.options import NewAnalogySet, NewCheck
from evaluation.embeddings.storing import add_analogy_set, fingerprint
from evaluation.models import AnalogyCheck, AnalogySet, CheckedModel, Embedding

EXAMPLE = "Assay’s English example"


def chosen(member: Member, options: NewCheck) -> tuple[list[Embedding], AnalogySet]:
    project = member.project
    embeddings = project.embeddings.in_bulk(options.embeddings)
    if not options.embeddings:
        raise InputError("Choose at least one model.")
    if unknown := [pk for pk in options.embeddings if pk not in embeddings]:
        raise InputError(f"This project has no word vectors with the id {unknown[0]}.")
    if options.analogy_set is None:
        analogy_set = add_analogy_set(member, english_example(), EXAMPLE, NewAnalogySet())
    elif found := project.analogy_sets.filter(pk=options.analogy_set).first():
        analogy_set = found
    else:
        raise InputError(f"This project has no analogy set {options.analogy_set}.")
    return [embeddings[pk] for pk in dict.fromkeys(options.embeddings)], analogy_set


def run_check(member: Member, options: NewCheck) -> AnalogyCheck:
    from assay.analogies.comparing import compare_models

    embeddings, analogy_set = chosen(member, options)
    # By content, since ids change when a project is restored.
    mark = fingerprint(
        options.model_dump_json(exclude={"embeddings", "analogy_set"}),
        analogy_set.fingerprint,
        [(each.name, each.fingerprint) for each in embeddings],
    )
    if known := member.project.analogy_checks.filter(fingerprint=mark).first():
        return known
    questions = analogy_set.questions()
    matching = Matching(vocabulary=options.vocabulary, case_sensitive=options.case_sensitive)
    answers = _answers(embeddings, questions, matching)
    figures = compare_models(
        questions,
        answers,
        Standard(minimum=options.minimum, margin=options.margin),
        {embedding.name: embedding.tokens for embedding in embeddings},
    )
    with transaction.atomic():
        check = member.project.analogy_checks.create(
            fingerprint=mark,
            name=options.name or " / ".join(answers),
            analogy_set=analogy_set,
            outcome=figures.outcome,
            figure_data=figures.model_dump_json(),
        )
        CheckedModel.objects.bulk_create(
            CheckedModel(
                analogy_check=check,
                name=embedding.name,
                origin=embedding.origin,
                answer_data=[seed.model_dump() for seed in answers[embedding.name]],
            )
            for embedding in embeddings
        )
        record(member, "analogies_checked", f"Checked “{check.name}” against “{analogy_set.name}”.")
    return check


def _answers(
    embeddings: Sequence[Embedding], questions: Sequence[Question], matching: Matching
) -> dict[str, list[Answers]]:
    from assay.analogies.answering import answer
    from assay.analogies.vectors import VectorFile

    files = [(embedding.name, each.file.path) for embedding in embeddings for each in embedding.files.all()]
    answers: dict[str, list[Answers]] = {}
    for done, (name, path) in enumerate(files):

        def progress(share: float, done: int = done, name: str = name) -> None:
            report_progress((done + share) / len(files), f"Asking “{name:.100}”")

        file = VectorFile(Path(path), name)
        answers.setdefault(name, []).append(answer(file, questions, matching, progress))
    return answers
