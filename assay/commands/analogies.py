"""`assay analogies`: files of word vectors against an analogy set."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, get_args

import typer

from assay.analogies.misses import MissKind, missed
from assay.analogies.options import MAX_MODELS, Matching, Standard
from assay.analogies.questions import MAX_BYTES, Question, read_questions
from assay.analogies.results import FINDING_TITLES, REACH_TITLES, AnalogyScore, Answers, ModelComparison
from assay.commands.shared import JsonOption, print_table, save_table, show
from assay.errors import InputError
from assay.formatting import counted, p_value
from assay.validation import validate

_MATCHING, _STANDARD = Matching(), Standard()


def analogies(
    vectors: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, help="word2vec, GloVe or fastText .vec, gzipped or not."),
    ],
    questions: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="Four words a line, under ': section' lines.")
    ],
    vocabulary: Annotated[int, typer.Option(help="Only this many first words count.")] = _MATCHING.vocabulary,
    case_sensitive: Annotated[bool, typer.Option("--case-sensitive", help="Match letter case.")] = False,
    minimum: Annotated[float, typer.Option(help="The accuracy to reach.")] = _STANDARD.minimum,
    margin: Annotated[float, typer.Option(help="Accuracies this close are equal.")] = _STANDARD.margin,
    tokens: Annotated[
        list[int] | None, typer.Option(min=1, help="A model's corpus size. Repeat for each, in order.")
    ] = None,
    misses: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write wrong and skipped questions to this table.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the questions.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Check word embeddings by analogies. Several files of vectors are compared."""
    from assay.analogies.answering import answer
    from assay.analogies.comparing import compare_models
    from assay.analogies.vectors import VectorFile

    matching = validate(Matching, {"vocabulary": vocabulary, "case_sensitive": case_sensitive})
    standard = validate(Standard, {"minimum": minimum, "margin": margin})
    if not len(set(vectors)) == len(vectors) <= MAX_MODELS:
        raise InputError(f"Name each file of vectors once, and at most {MAX_MODELS}.")
    if tokens and len(tokens) != len(vectors):
        raise InputError("Give --tokens once for each file of vectors, in their order.")
    save_misses = misses and _misses_writer(misses, [*vectors, questions])
    with questions.open("rb") as file:
        asked = read_questions(file.read(MAX_BYTES + 1), questions.name, encoding)
    answers = {str(path): [answer(VectorFile(path), asked, matching)] for path in vectors}
    found = compare_models(asked, answers, standard, dict(zip(answers, tokens or [], strict=False)))
    if save_misses:
        save_misses(asked, answers)
    show(found if found.gaps else found.models[0].alone, as_json=as_json, readable=lambda: _print(found))


def _misses_writer(
    out: Path, inputs: list[Path]
) -> Callable[[list[Question], dict[str, list[Answers]]], None]:
    """Refuses a bad name now, before the long work."""
    import pandas as pd

    from assay.tables.writing import export_format

    out_format = export_format(out.name)
    if out.exists() and any(map(out.samefile, inputs)):
        raise InputError("--misses names a file that is read, which would be lost. Choose another name.")

    def write(asked: list[Question], answers: dict[str, list[Answers]]) -> None:
        rows = [
            (name, kind, miss.section, *miss.words, *miss.instead)
            for name, seeds in answers.items()
            for kind in get_args(MissKind)
            for miss in missed(asked, seeds, kind)
        ]
        columns = ["model", "outcome", "section", "a", "b", "c", "expected", "answered_or_lacking"]
        save_table(pd.DataFrame(rows, columns=columns), out, out_format)

    return write


def _print(found: ModelComparison) -> None:
    for model in found.models:
        _print_model(model.name, model.alone)
    if found.gaps:
        print_table(
            f"On the {counted(found.shared, 'question')} that every model can answer",
            ["Section", *(model.name for model in found.models)],
            [
                *(
                    [name, *(model.sections[name] for model in found.models)]
                    for name in found.shared_by_section
                ),
                ["All sections", *(model.accuracy for model in found.models)],
                ["Minimum accuracy", *(REACH_TITLES[model.minimum] for model in found.models)],
            ],
        )
        print_table(
            "Paired differences",
            ["Models", "Difference", "Holm's p", "Finding"],
            (
                [
                    f"{gap.first} − {gap.second}",
                    gap.difference,
                    p_value(gap.p_holm),
                    FINDING_TITLES[gap.finding],
                ]
                for gap in found.gaps
            ),
        )
    typer.echo(" ".join([f"{found.outcome.capitalize()}.", *found.reasons]))


def _print_model(name: str, score: AnalogyScore) -> None:
    shape, limit = score.shape, score.matching.vocabulary
    cut = f", of which the first {limit:,} count" * (shape.words > limit)
    print_table(
        f"{name}: {shape.format}, {shape.dimensions} dimensions, {counted(shape.words, 'word')}{cut}",
        ["Section", "Correct", "Wrong", "Skipped", "Accuracy (95% interval)", "Coverage"],
        (
            [section, tally.correct, tally.wrong, tally.skipped, tally.accuracy, tally.coverage]
            for section, tally in [*score.sections.items(), ("All sections", score)]
        ),
    )
