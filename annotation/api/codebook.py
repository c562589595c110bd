import json
from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Router, Schema, UploadedFile
from ninja.pagination import paginate

from annotation.access import Can, enter
from annotation.api.downloads import attachment
from annotation.codebooks import drafts
from annotation.codebooks.versions import changes_in, readable_versions
from annotation.codings.form import CodebookForm, codebook_form
from annotation.models import CodebookDraft, CodebookVersion
from assay.codebook import Codebook
from assay.codebook.diff import Change
from assay.inputs import Input, Prose

router = Router(tags=["Codebook"])
VERSIONS = "/projects/{int:project_id}/codebook/versions/"
DRAFT = "/projects/{int:project_id}/codebook/draft/"


class VersionOut(Schema):
    number: int
    note: str
    published_by: str = Field(validation_alias="published_by.name")
    published_at: datetime


class VersionDetail(VersionOut):
    codebook: Codebook


class Publication(Input):
    codebook: Codebook | None = Field(default=None, description="Replaces the draft. Default: the draft.")
    note: Prose = ""


class DraftEdit(Input):
    content: dict[str, Any] = Field(description="A codebook. It may be unfinished.")
    revision: int | None = Field(default=None, description="Refuse the edit if the draft is past this one.")


class DraftOut(Schema):
    content: dict[str, Any]
    revision: int


class DraftReview(Schema):
    revision: int
    problem: str | None = Field(description="Why the draft cannot be published yet.")
    form: CodebookForm | None = Field(description="The draft as the coding screen shows it.")
    changes: list[Change] = Field(description="Against the latest version.")


def _version(request: HttpRequest, project_id: int, number: int) -> CodebookVersion:
    return get_object_or_404(readable_versions(enter(request, project_id, Can.ENTER)), number=number)


@router.get(VERSIONS, response=list[VersionOut])
@paginate
def list_codebook_versions(request: HttpRequest, project_id: int) -> QuerySet[CodebookVersion]:
    return readable_versions(enter(request, project_id, Can.ENTER))


@router.post(VERSIONS, response={201: VersionDetail})
def publish_codebook(request: HttpRequest, project_id: int, publication: Publication) -> CodebookVersion:
    """If nothing has changed, the answer is the latest version."""
    member = enter(request, project_id, Can.RESEARCH)
    return drafts.publish_draft(member=member, note=publication.note, codebook=publication.codebook)


@router.get(VERSIONS + "{int:number}/", response=VersionDetail)
def get_codebook_version(request: HttpRequest, project_id: int, number: int) -> CodebookVersion:
    return _version(request, project_id, number)


@router.get(VERSIONS + "{int:number}/changes/", response=list[Change])
def list_codebook_changes(request: HttpRequest, project_id: int, number: int) -> list[Change]:
    """Against the version before it."""
    return changes_in(_version(request, project_id, number))


@router.get(VERSIONS + "{int:number}/export/")
def export_codebook(
    request: HttpRequest,
    project_id: int,
    number: int,
    format: Literal["yaml", "json", "prompt", "schema"] = "yaml",
) -> HttpResponse:
    """`prompt` is the codebook as instructions for a model, and `schema` the JSON Schema of its answer."""
    from assay.codebook.files import to_json, to_yaml
    from assay.codebook.prompt import answer_schema, to_prompt

    codebook = _version(request, project_id, number).codebook
    write, media_type, extension = {
        "yaml": (to_yaml, "application/yaml", "yaml"),
        "json": (to_json, "application/json", "json"),
        "prompt": (to_prompt, "text/markdown", "prompt.md"),
        "schema": (
            lambda codebook: json.dumps(answer_schema(codebook), indent=2),
            "application/json",
            "schema.json",
        ),
    }[format]
    headers = attachment(f"codebook-{number}", extension)
    return HttpResponse(write(codebook), content_type=f"{media_type}; charset=utf-8", headers=headers)


@router.get(DRAFT, response=DraftOut)
def get_codebook_draft(request: HttpRequest, project_id: int) -> CodebookDraft:
    return drafts.current_draft(enter(request, project_id, Can.RESEARCH).project)


@router.put(DRAFT, response=DraftReview)
def save_codebook_draft(request: HttpRequest, project_id: int, edit: DraftEdit) -> DraftReview:
    project = enter(request, project_id, Can.RESEARCH).project
    draft = drafts.save_draft(project=project, content=edit.content, revision=edit.revision)
    codebook, problem = drafts.review(draft)
    return DraftReview(
        revision=draft.revision,
        problem=problem,
        form=codebook_form(codebook) if codebook else None,
        changes=drafts.unpublished_changes(project, codebook) if codebook else [],
    )


@router.post(DRAFT + "file/", response=DraftOut)
def import_codebook(request: HttpRequest, project_id: int, file: File[UploadedFile]) -> CodebookDraft:
    """Replace the draft with a YAML or JSON file."""
    from assay.codebook.files import MAX_BYTES, read_codebook

    project = enter(request, project_id, Can.RESEARCH).project
    return drafts.save_draft(project=project, content=read_codebook(file.read(MAX_BYTES + 1)).model_dump())
