"""The codebook as the editor holds it between versions."""

from typing import Annotated, Any

from django.db import transaction
from pydantic import Field

from annotation.codebooks.versions import latest_version, publish
from annotation.locks import lock_project
from annotation.models import CodebookDraft, CodebookVersion, Member, Project
from assay.codebook import Codebook, Example
from assay.codebook.diff import Change, changes
from assay.codebook.spec import MAX_VARIABLES
from assay.codebook.spelling import fold
from assay.errors import InputError
from assay.inputs import NO_NUL, Input, Name, Prose
from assay.validation import validate

_Text = Annotated[str, Field(pattern=NO_NUL, strict=True)] | float | None
_Record = dict[Name, _Text | list[_Text]]


class _Outline(Input):
    definition: Prose = ""
    rules: Prose = ""
    examples: list[_Record] = []
    variables: list[dict[Name, _Text | _Record | list[dict[Name, _Text | list[_Record]]]]] = Field(
        max_length=MAX_VARIABLES
    )


def current_draft(project: Project) -> CodebookDraft:
    """The stored draft, or else an unsaved one that starts from the latest version."""
    if draft := CodebookDraft.objects.filter(project=project).first():
        return draft
    latest = latest_version(project)
    return CodebookDraft(
        project=project, content=latest.codebook.model_dump() if latest else {"variables": []}
    )


@transaction.atomic
def save_draft(*, project: Project, content: dict[str, Any], revision: int | None = None) -> CodebookDraft:
    """With the `revision` that the edit started from, a change made meanwhile is never overwritten."""
    # An unfinished draft is stored as it is, but it must be one that the editor can open.
    validate(_Outline, content)
    lock_project(project.pk)
    draft = current_draft(project)
    if content != draft.content:
        if revision not in (None, draft.revision):
            raise InputError("The draft was changed elsewhere. Copy your last edits, then reload the page.")
        draft.content = content
        draft.revision += 1
        draft.save()
    return draft


def review(draft: CodebookDraft) -> tuple[Codebook | None, str | None]:
    """The draft as a codebook, or else what keeps it from being one."""
    if not draft.content["variables"]:
        return None, "Add a variable."
    try:
        return _publishable(draft), None
    except InputError as error:
        return None, str(error)


def _publishable(draft: CodebookDraft) -> Codebook:
    """Files may give a code or a label, so a scale of 0 to 10 coded 1 to 11 would be read one step off."""
    codebook = validate(Codebook, draft.content)
    for variable in codebook.variables:
        codes = set(map(fold, variable.codes))
        for category in variable.categories:
            if fold(category.label) in codes and fold(category.label) != fold(category.code):
                raise InputError(
                    f"In “{variable.name}”, “{category.label}” is one category's label and another's code, "
                    "so an answer in a file could mean either. Change the codes or the labels."
                )
    return codebook


def unpublished_changes(project: Project, codebook: Codebook) -> list[Change]:
    latest = latest_version(project)
    return changes(latest.codebook, codebook) if latest else []


@transaction.atomic
def publish_draft(*, member: Member, note: str, codebook: Codebook | None = None) -> CodebookVersion:
    """A `codebook` replaces the draft first."""
    if codebook:
        save_draft(project=member.project, content=codebook.model_dump())
    return publish(member=member, codebook=_publishable(current_draft(member.project)), note=note)


@transaction.atomic
def add_example(*, project: Project, variable: str, code: str | None, example: Example) -> CodebookDraft:
    """Add an example to a category of the draft or, without a code, to the variable."""
    lock_project(project.pk)
    content = validate(Codebook, current_draft(project).content).model_dump()
    holder = _find(content["variables"], "name", variable)
    if code is not None:
        holder = _find(holder["categories"], "code", code)
    if example.model_dump() not in holder["examples"]:
        holder["examples"].append(example.model_dump())
    return save_draft(project=project, content=content)


def _find(entries: list[dict[str, Any]], field: str, wanted: str) -> dict[str, Any]:
    for entry in entries:
        if entry[field] == wanted:
            return entry
    raise InputError(f"The codebook's draft has no “{wanted}” any more.")
