"""How an endpoint takes a table: as a form's file, as the request's body, or as JSON rows."""

import json
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain
from typing import Any, get_args, get_origin

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, QueryDict
from django.utils.http import parse_header_parameters
from pydantic import BaseModel

from annotation.api.downloads import BINARY
from annotation.imports.uploads import Upload, check_size, store_blocks, store_file, store_together
from assay.errors import InputError
from assay.tables.nesting import TooDeepError, check_depth, parse_json
from assay.validation import validate

_BLOCK_BYTES = 2**20
_SUFFIXES = {
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/json": ".json",
    "application/jsonl": ".jsonl",
    "application/x-ndjson": ".jsonl",
    "application/octet-stream": "",
}


def receive[Options: BaseModel](
    request: HttpRequest, project_id: int, model: type[Options], *, besides: Collection[str] = ()
) -> tuple[Upload, Options]:
    """Store the request's table. Options come from the query, the form's fields or the JSON object's keys.

    `besides` names the query's parameters that the endpoint reads itself.
    """
    check_size(int(request.headers.get("Content-Length") or 0))
    given = {name: value for name, value in _fields(request.GET, model).items() if name not in besides}
    if request.content_type == "multipart/form-data":
        options = validate(model, given | _fields(request.POST, model))
        files = request.FILES.getlist("file")
        if not files:
            raise InputError("Choose a file, and send it in the form field “file”.")
        if len(files) > 1:
            return store_together(project_id, files), options
        return store_file(project_id, files[0].name or "upload", files[0]), options
    start = request.read(_BLOCK_BYTES)
    blocks: Iterator[bytes] = chain([start], iter(lambda: request.read(_BLOCK_BYTES), b""))
    if request.content_type == "application/json" and start.lstrip().startswith(b"{"):
        rows, beside = _rows_and_options(request, blocks)
        blocks = iter([rows])
        given |= beside
    options = validate(model, given)
    return store_blocks(project_id, _body_name(request), blocks), options


def takes_table(model: type[BaseModel]) -> dict[str, Any]:
    """What `receive` accepts, for an endpoint's `openapi_extra`. It is worked out when the schema is read."""
    return {"requestBody": partial(_table_body, model)}


def takes_file(model: type[BaseModel]) -> dict[str, Any]:
    """Like `takes_table`, for a file that is no table."""
    return {"requestBody": partial(_file_body, model)}


def _table_body(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema()
    options = _inlined(schema["properties"], schema.get("$defs", {}))
    rows = {"type": "array", "items": {"type": "object"}, "description": "An object for each row."}

    def beside(name: str, data: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "properties": {name: data} | options, "required": [name]}

    content = {media_type: {"schema": BINARY} for media_type in _SUFFIXES} | {
        "multipart/form-data": {"schema": beside("file", BINARY)},
        "application/json": {"schema": {"anyOf": [beside("rows", rows), rows]}},
    }
    description = (
        "A file in a form, a file as the body, or JSON rows. Options can also go in the query. There and in "
        "a form, repeat an option to make a list, and write an object as JSON."
    )
    return {"required": True, "description": description, "content": content}


def _file_body(model: type[BaseModel]) -> dict[str, Any]:
    content = _table_body(model)["content"]
    kinds = {kind: content[kind] for kind in ("multipart/form-data", "application/octet-stream")}
    description = "A file in a form, or a file as the body with options in the query."
    return {"required": True, "description": description, "content": kinds}


def _fields(fields: QueryDict, model: type[BaseModel]) -> dict[str, Any]:
    """Text fields as the lists and objects that the model takes."""
    given: dict[str, Any] = {}
    for name, texts in fields.lists():
        annotation = model.model_fields[name].annotation if name in model.model_fields else str
        types = (
            [annotation] if get_origin(annotation) in (list, dict) else get_args(annotation) or [annotation]
        )
        origins = [get_origin(one) or one for one in types]
        if list in origins:
            items = [_decoded(name, text) for text in texts]
            given[name] = items[0] if len(items) == 1 and isinstance(items[0], list) else items
        elif len(texts) > 1:
            raise InputError(f"{name:.80}: This is given twice.")
        else:
            given[name] = texts[0] if str in origins else _decoded(name, texts[0])
    return given


def _decoded(name: str, text: str) -> Any:
    if not text.startswith(("[", "{")):
        return text
    try:
        return parse_json(text)
    except TooDeepError as error:
        raise InputError(f"{name:.80}: {error}") from None
    except ValueError:
        raise InputError(f"{name:.80}: This starts like JSON, but is not valid JSON.") from None


def _rows_and_options(request: HttpRequest, blocks: Iterator[bytes]) -> tuple[bytes, dict[str, Any]]:
    if int(request.headers.get("Content-Length") or 0) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        raise RequestDataTooBig
    try:
        # Decimals stay as they are written, so that the id 1.10 does not become 1.1.
        body: dict[str, Any] = json.loads(b"".join(blocks), parse_float=str)
        rows = body.pop("rows", None)
        # The job that reads the rows checks their depth.
        stored = json.dumps(rows).encode()
    except RecursionError:
        raise TooDeepError from None
    except ValueError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None
    if not isinstance(rows, list | dict):
        raise InputError('Send a list of rows, or an object that has them under "rows", beside any options.')
    check_depth(body)
    return stored, body


def _body_name(request: HttpRequest) -> str:
    _, parameters = parse_header_parameters(request.headers.get("Content-Disposition", ""))
    name = parameters.get("filename", "").replace("\0", "")[-200:]
    return name or "upload" + _SUFFIXES.get(request.content_type or "", "")


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(part, definitions) for part in schema]
    if not isinstance(schema, dict):
        return schema
    named = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    return {key: _inlined(part, definitions) for key, part in (named | schema).items() if key != "$ref"}
