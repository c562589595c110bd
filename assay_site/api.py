"""The REST API: the routers of all apps, and the one form that errors take."""

from importlib import import_module
from json import JSONDecodeError
from pkgutil import iter_modules
from typing import Any

import ninja.openapi.schema
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation
from ninja.params.models import ParamModel
from ninja.parser import Parser
from pydantic import BaseModel

import annotation.api
import evaluation.api
from annotation.accounts.throttling import ThrottledError
from annotation.api.auth import Session, Token
from assay.errors import InputError
from assay.tables.nesting import TooDeepError, parse_json
from assay.validation import describe
from assay_site.schema_names import DistinctNames

# Ninja has no setting for this.
ninja.openapi.schema.NinjaGenerateJsonSchema = DistinctNames  # type: ignore[attr-defined]

_REFUSALS = {
    "4XX": "400 for bad input, 401 without a token, 403 for the wrong role, 404 for outsiders, "
    "429 for too many requests",
    "5XX": "503 while the database is away, 507 for a full disk",
}
_REFUSAL = {
    "content": {
        "application/json": {
            "schema": {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
        }
    },
}


class BoundedParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return parse_json(request.body)


class AssayAPI(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        schema = super().get_openapi_schema(**options)
        for operations in schema["paths"].values():
            for operation in operations.values():
                if callable(body := operation.get("requestBody")):
                    operation["requestBody"] = body()
                for status, description in _REFUSALS.items():
                    operation["responses"][status] = _REFUSAL | {"description": description}
        return schema


api = AssayAPI(
    title="Assay",
    version="1",
    description="Make a token on your account page and send it as `Authorization: Bearer TOKEN`.",
    urls_namespace="api",
    openapi_url="/schema/",
    docs_url="/docs/",
    auth=[Token(), Session()],
    parser=BoundedParser(),
)
# Ninja makes several models for each endpoint. Built on first use, they cost the start no time or memory.
_BASES: list[type[BaseModel]] = [Schema, *ParamModel.__subclasses__()]
for base in _BASES:
    base.model_config["defer_build"] = True
for package in (annotation.api, evaluation.api):
    for module in iter_modules(package.__path__, f"{package.__name__}."):
        if router := getattr(import_module(module.name), "router", None):
            api.add_router("", router)


def _refusal(status: int, detail: object) -> HttpResponse:
    return JsonResponse({"detail": str(detail)}, status=status)


@api.exception_handler(InputError)
def _bad_input(request: HttpRequest, error: InputError) -> HttpResponse:
    return _refusal(400, error)


@api.exception_handler(ValidationError)
def _bad_fields(request: HttpRequest, error: ValidationError) -> HttpResponse:
    # Ninja starts each place with where it looked and, for a body, with the argument's name.
    findings = [
        finding | {"loc": finding["loc"][2 if finding["loc"][0] == "body" else 1 :] or finding["loc"][:1]}
        for finding in error.errors
    ]
    return _refusal(400, describe(findings))


@api.exception_handler(HttpError)
def _unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    # Ninja replaces whatever the parser raises with “Cannot parse request body”.
    cause = error.__cause__
    if isinstance(cause, JSONDecodeError):
        return _refusal(400, f"The body is not valid JSON: {cause}.")
    return _refusal(error.status_code, cause if isinstance(cause, TooDeepError) else error)


@api.exception_handler(AuthenticationError)
def _unknown_caller(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    response = _refusal(401, "Sign in, or send a valid token as “Authorization: Bearer TOKEN”.")
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(ThrottledError)
def _too_many(request: HttpRequest, error: ThrottledError) -> HttpResponse:
    response = _refusal(429, error)
    response["Retry-After"] = error.seconds
    return response


@api.exception_handler(PermissionDenied)
def _wrong_role(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return _refusal(403, error)


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return _refusal(404, "This does not exist, or it belongs to a project that you are not in.")


@api.exception_handler(RequestDataTooBig)
def _too_large(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    return _refusal(413, "This request is too large. Send the data as a file.")
