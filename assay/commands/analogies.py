"""`assay analogies`: files of word vectors, or models trained on a table of texts, against an analogy set."""

import sys
from collections.abc import Callable
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from assay.analogies.misses import MissKind, missed
from assay.analogies.options import MAX_MODELS, NO_GENSIM, Matching, Standard, Training, can_train
from assay.analogies.questions import MAX_BYTES, Question, read_questions
from assay.analogies.results import FINDING_TITLES, REACH_TITLES, AnalogyScore, Answers, ModelComparison
from assay.commands.shared import JsonOption, print_notes, print_table, save_bytes, save_table, show
from assay.errors import InputError
from assay.formatting import counted, p_value
from assay.tables import ReadOptions
from assay.validation import validate

if TYPE_CHECKING:
    from assay.analogies.training import Trained

_MATCHING, _STANDARD = Matching(), Standard()
_TRAINING = "Training"


def analogies(
    vectors: Annotated[
        list[Path],
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="word2vec, GloVe or fastText .vec, gzipped or not. With --train-by, a table of texts.",
        ),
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
    chart: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Draw the chart, as .svg or .png.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the questions, and of a table of texts.")] = None,
    train_by: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", rich_help_panel=_TRAINING, help="Train a model for each of its values."
        ),
    ] = None,
    text: Annotated[
        str, typer.Option(metavar="COLUMN", rich_help_panel=_TRAINING, help="The column of texts.")
    ] = "text",
    group: Annotated[
        list[str] | None, typer.Option(rich_help_panel=_TRAINING, help="Only this value. Repeat for more.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            rich_help_panel=_TRAINING,
            help=f"Repeat for more. The defaults: {Training()}.",
        ),
    ] = None,
    keep: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", rich_help_panel=_TRAINING, help="A new folder for the trained vectors."
        ),
    ] = None,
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
    if train_by and (len(vectors) > 1 or tokens):
        raise InputError("--train-by takes one table of texts, and counts its tokens itself.")
    if not train_by and (group or settings or keep):
        raise InputError("--group, --set and --keep are for training. Add --train-by COLUMN.")
    if chart and chart.suffix.lower() not in (".svg", ".png"):
        raise InputError("--chart takes a name that ends in .svg or .png.")
    training = validate(Training, dict(each.partition("=")[::2] for each in settings or []))
    save_misses = misses and _misses_writer(misses, [*vectors, questions])
    with questions.open("rb") as file:
        asked = read_questions(file.read(MAX_BYTES + 1), questions.name, encoding)
    files = {str(path): [path] for path in vectors}
    sizes = dict(zip(files, tokens or [], strict=False))
    with TemporaryDirectory() as folder:
        if train_by:
            trained = _train(vectors[0], encoding, train_by, text, group or [], training, Path(folder), keep)
            files = {each.group: each.files for each in trained}
            sizes = {each.group: each.tokens for each in trained}
        answers = {
            name: [answer(VectorFile(path), asked, matching) for path in seeds]
            for name, seeds in files.items()
        }
    found = compare_models(asked, answers, standard, sizes)
    if save_misses:
        save_misses(asked, answers)
    if chart:
        _draw(found, chart)
    show(found, as_json=as_json, readable=lambda: _print(found))


def _train(
    path: Path,
    encoding: str | None,
    column: str,
    text: str,
    groups: list[str],
    training: Training,
    folder: Path,
    keep: Path | None,
) -> list[Trained]:
    if not can_train():
        raise InputError(NO_GENSIM)
    from assay.analogies.corpus import grouped_texts
    from assay.analogies.training import train_groups
    from assay.tables.opening import open_table

    if keep and (keep.exists() or not keep.parent.is_dir()):
        raise InputError("--keep takes the name of a new folder, inside one that exists.")
    table = open_table(path, validate(ReadOptions, {"encoding": encoding}))
    print_notes([*table.notes, *table.sheet_notes])
    with typer.progressbar(length=100, label="Training", file=sys.stderr) as bar:
        trained = train_groups(
            grouped_texts(table, column, text, groups),
            training,
            folder,
            lambda share: bar.update(round(100 * share) - bar.pos),
        )
    if keep:
        try:
            copytree(
                folder, keep, ignore=lambda _, names: [name for name in names if not name.endswith(".bin")]
            )
        except OSError as error:
            raise InputError(f"{keep} cannot be written: {error.strerror}.") from None
        for each in trained:
            typer.echo(f"{each.group}: {', '.join(str(keep / file.name) for file in each.files)}", err=True)
    return trained


def _draw(found: ModelComparison, out: Path) -> None:
    from assay.charts.analogies import sections_chart
    from assay.charts.render import to_png, to_svg

    chart = sections_chart(found)
    save_bytes(to_png(chart) if out.suffix.lower() == ".png" else to_svg(chart).encode(), out)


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
            (name, kind, miss.section, *miss.words, ", ".join(miss.instead))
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
                ["Tokens", *(model.tokens for model in found.models)],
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
    seeds = f". Counts are means over {len(score.seed_accuracies)} seeds" * (len(score.seed_accuracies) > 1)
    cut = f", of which the first {limit:,} count" * (shape.words > limit)
    print_table(
        f"{name}: {shape.format}, {shape.dimensions} dimensions, {counted(shape.words, 'word')}{cut}{seeds}",
        ["Section", "Correct", "Wrong", "Skipped", "Accuracy (95% interval)", "Coverage"],
        (
            [section, tally.correct, tally.wrong, tally.skipped, tally.accuracy, tally.coverage]
            for section, tally in [*score.sections.items(), ("All sections", score)]
        ),
    )
