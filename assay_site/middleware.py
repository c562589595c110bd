"""A plain answer where no view gives one."""

import logging
from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from assay_jobs.faults import DATABASE_AWAY, DISK_FULL, database_is_away, disk_is_full

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponseBase]

UNKNOWN_HOST = "Assay does not answer at this address. Whoever runs it can allow the address with ASSAY_URL."
_UNROUTED = {
    400: "The request could not be understood.",
    404: "There is no such endpoint. /api/v1/docs/ lists them.",
    405: "This endpoint does not take that method. The header Allow lists those that it takes.",
}


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's handler400. A proxy in front of a server with no ASSAY_URL is the usual cause."""
    if not isinstance(exception, DisallowedHost):
        return defaults.bad_request(request, exception)
    logger.warning("%.200r: %s", request.META.get("HTTP_HOST"), UNKNOWN_HOST)
    return _refusal(request, 400, UNKNOWN_HOST, {})


def api_refusals_as_json(get_response: Handler) -> Handler:
    """For requests that reach no endpoint, which Django and Ninja answer with a page or plain text."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        detail = _UNROUTED.get(response.status_code)
        if detail and request.path.startswith("/api/") and "json" not in response["Content-Type"]:
            allowed = {"Allow": response["Allow"]} if "Allow" in response else {}
            return JsonResponse({"detail": detail}, status=response.status_code, headers=allowed)
        return response

    return middleware


class StorageErrors(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if disk_is_full(error):
            status, detail, headers = 507, DISK_FULL, {}
        elif database_is_away(error) or _connection_broke():
            status, detail, headers = 503, DATABASE_AWAY, {"Retry-After": "2"}
        elif isinstance(error, OverflowError) and "SQLite INTEGER" in str(error):
            # PostgreSQL finds no row for such an id. SQLite refuses to look.
            status, detail, headers = 404, "Nothing has so large a number.", {}
        else:
            return None
        logger.warning("%s", error)
        return _refusal(request, status, detail, headers)


def _connection_broke() -> bool:
    """If that happens while a response is filled in, pydantic raises an error of its own."""
    return connection.errors_occurred and not connection.is_usable()


def _refusal(request: HttpRequest, status: int, detail: str, headers: dict[str, str]) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    # Without the request, since naming its user would need the database.
    return HttpResponse(render_to_string("400.html", {"exception": detail}), status=status, headers=headers)
