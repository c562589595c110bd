from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import Can
from annotation.codebooks import drafts
from annotation.codebooks.versions import changes_in, latest_version, readable_versions
from annotation.codings.form import codebook_form
from annotation.models import Member
from frontend.pages import project_page, show


def codebook(request: HttpRequest, member: Member, number: int | None = None) -> HttpResponse:
    versions = readable_versions(member)
    version = versions.last() if number is None else get_object_or_404(versions, number=number)
    if version is None:
        return show(request, member, "codebook/none.html")
    return show(
        request,
        member,
        "codebook/version.html",
        version=version,
        versions=versions.defer("content").reverse(),
        form=codebook_form(version.codebook),
        changes=changes_in(version),
    )


def editor(request: HttpRequest, member: Member) -> HttpResponse:
    draft = drafts.current_draft(member.project)
    latest = latest_version(member.project)
    published = {variable.name: variable.codes for variable in latest.codebook.variables} if latest else {}
    start = {"content": draft.content, "revision": draft.revision, "published": published}
    return show(request, member, "codebook/editor.html", start=start)


def publish(request: HttpRequest, member: Member) -> HttpResponse:
    draft, problem = drafts.review(drafts.current_draft(member.project))
    return show(
        request,
        member,
        "codebook/publish.html",
        draft=draft,
        problem=problem,
        latest=latest_version(member.project),
        changes=drafts.unpublished_changes(member.project, draft) if draft else [],
    )


urlpatterns = [
    project_page("codebook/", codebook, Can.ENTER, "codebook"),
    project_page("codebook/<int:number>/", codebook, Can.ENTER, "codebook-version"),
    project_page("codebook/edit/", editor, Can.RESEARCH, "codebook-editor"),
    project_page("codebook/publish/", publish, Can.RESEARCH, "publish-codebook"),
]
