"""The end of the report: references, the coding instructions and the prompt."""

from collections.abc import Iterator

from assay.codebook import Codebook, Variable
from assay.codebook.spec import Explained
from assay.documents.blocks import Block, Heading, Paragraph, Table
from assay.formatting import exact
from evaluation.reports.subject import Subject
from evaluation.reports.wording import sentences


def references(subject: Subject) -> Iterator[Block]:
    yield Heading("References")
    if subject.scores and subject.gold_set.is_random:
        yield Paragraph(
            "Angelopoulos, Duchi and Zrnic (2023). PPI++: Efficient Prediction-Powered Inference.", "note"
        )
    if subject.scores and len(subject.coders) > 1:
        yield Paragraph(
            "Calderon, Reichart and Dror (2025). The Alternative Annotator Test for LLM-as-a-Judge.", "note"
        )
    if "dawid-skene" in subject.gold_set.methods.values():
        yield Paragraph("Dawid and Skene (1979). doi:10.2307/2346806", "note")
    yield Paragraph(
        "Song et al. (2020). Political Communication, 37(4). doi:10.1080/10584609.2020.1723752", "note"
    )


def has_instructions(book: Codebook) -> bool:
    return any(map(_instructions, book.explained))


def codebook(subject: Subject) -> Iterator[Block]:
    book = subject.codebook
    yield Heading("Appendix: the codebook")
    yield Paragraph(
        f"Version {subject.gold_set.codebook_version.number}, for the gold set's variables.", "note"
    )
    if general := _instructions(book):
        yield Paragraph(general)
    for variable in (book.by_name[each.name] for each in subject.gold_set.variables):
        yield Heading(variable.name, 2)
        yield Paragraph(
            "\n".join(filter(None, [variable.question, _answers(variable), _instructions(variable)]))
        )
        if variable.categories:
            yield Table(
                f"The categories of “{variable.name}”", ["Code", "Label"], list(variable.titles.items())
            )
        for category in variable.categories:
            if text := _instructions(category):
                yield Heading(category.title, 3)
                yield Paragraph(text)


def prompt(subject: Subject) -> Iterator[Block]:
    if subject.view and (text := subject.view.score.run.prompt):
        yield Heading("Appendix: the prompt")
        yield Paragraph(text, "verbatim")


def _answers(variable: Variable) -> str:
    rule = variable.filter
    return sentences(
        f"Type: {variable.type}.",
        None if variable.minimum is None else f"Minimum: {exact(variable.minimum)}.",
        None if variable.maximum is None else f"Maximum: {exact(variable.maximum)}.",
        f"Asked only where “{rule.variable}” is {' or '.join(rule.codes)}." if rule else None,
    )


def _instructions(holder: Explained) -> str:
    examples = [sentences(f"Example: “{example.text}”", example.note) for example in holder.examples]
    return "\n".join(filter(None, [holder.definition.strip(), holder.rules.strip(), *examples]))
