"""The codebook under which answers are imported: a version of the project's, or one drafted from the file."""

from collections.abc import Sequence

from annotation.codebooks.versions import latest_version, publish, version_numbered
from annotation.imports.options import CodebookChoice
from annotation.models import CodebookVersion, Import, Member, Project
from assay.codebook import Codebook, Variable, fold
from assay.errors import InputError
from assay.tables import AnswerColumn, VariableHint
from assay.tables.names import listing


def chosen_version(project: Project, choice: CodebookChoice) -> CodebookVersion | None:
    """None where the project has no codebook yet."""
    number = choice.codebook_version
    return version_numbered(project, number) if number else latest_version(project)


def variables_to_read(
    version: CodebookVersion | None, choice: CodebookChoice, answers: Sequence[AnswerColumn] | None
) -> Codebook | list[VariableHint] | None:
    """The `variables` argument of a reader."""
    if version:
        return _part_of(version.codebook, choice.variables) if choice.variables else version.codebook
    hints = {fold(hint.name): hint for hint in choice.variables}
    if answers is not None:
        named = {fold(answer.variable): VariableHint(name=answer.variable) for answer in answers}
        return [hints.get(name, plain) for name, plain in named.items()]
    return list(hints.values()) or None


def publish_drafted(member: Member, source: Import, variables: Sequence[Variable]) -> CodebookVersion:
    codebook = Codebook(variables=list(variables))
    return publish(
        member=member, codebook=codebook, note=f"Drafted from {source.upload.name}.", source=source
    )


def _part_of(codebook: Codebook, hints: Sequence[VariableHint]) -> Codebook:
    """The variables asked for, and those that their filters need."""
    known = {fold(variable.name): variable for variable in codebook.variables}
    wanted = set()
    for hint in hints:
        if (variable := known.get(fold(hint.name))) is None:
            raise InputError(
                f"The codebook has no variable “{hint.name}”, only {listing(list(codebook.by_name))}."
            )
        if "level" in hint.model_fields_set and hint.level != variable.level:
            raise InputError(
                f"“{variable.name}” is {variable.level} in the codebook. To make it {hint.level}, "
                "publish a new version."
            )
        wanted.add(variable.name)
    for variable in reversed(codebook.variables):
        if variable.name in wanted and variable.filter:
            wanted.add(variable.filter.variable)
    return Codebook(variables=[variable for variable in codebook.variables if variable.name in wanted])
