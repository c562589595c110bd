"""What the pages of a project share."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import URLPattern, path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe
from pydantic import BaseModel

from annotation.access import Can, enter
from annotation.models import Member
from assay.errors import InputError
from assay.validation import validate

PAGE_SIZE = 50


def signed_in_page(route: str, view: Callable[..., HttpResponseBase], name: str) -> URLPattern:
    return path(route, never_cache(login_required(require_safe(ensure_csrf_cookie(view)))), name=name)


def project_page(route: str, view: Callable[..., HttpResponseBase], can: Can, name: str) -> URLPattern:
    """A page under /projects/ID/. `view` is called with the request, the member and the route's values."""

    def guarded(request: HttpRequest, project_id: int, **values: Any) -> HttpResponseBase:
        member = enter(request, project_id, can)
        try:
            return view(request, member, **values)
        except InputError as error:
            return render(request, "400.html", {"exception": error}, status=400)

    return signed_in_page(f"projects/<int:project_id>/{route}", guarded, name)


def show(request: HttpRequest, member: Member, template: str, /, **context: Any) -> HttpResponse:
    can = {need.name.lower(): need.allows(member) for need in Can}
    return render(request, template, {"member": member, "project": member.project, "can": can, **context})


def asked[Model: BaseModel](request: HttpRequest, options: type[Model]) -> Model:
    """The options in the page's query. An empty field is left out."""
    return validate(
        options, {name: request.GET[name] for name in options.model_fields if request.GET.get(name)}
    )


def paginate(request: HttpRequest, rows: QuerySet[Any, Any] | list[Any], size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(rows, size).get_page(request.GET.get("page"))
