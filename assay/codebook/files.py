"""Codebooks as YAML and JSON files."""

import json
from collections.abc import Iterator
from typing import Any

import yaml

from assay.codebook.spec import Codebook
from assay.errors import InputError
from assay.tables.decoding import decode
from assay.validation import validate

MAX_BYTES = 5_000_000
# YAML's aliases let a small file stand for a huge codebook.
MAX_VALUES = 1_000_000


class _Loader(yaml.BaseLoader):
    """Reads every value as text. YAML's usual rules would turn the codes 01 and no into 1 and false."""

    def construct_scalar(self, node: Any) -> Any:
        return (
            None if node.style is None and node.value in ("", "~", "null") else super().construct_scalar(node)
        )

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise InputError(f"The entry that starts on line {node.start_mark.line + 1} has a key twice.")
        return mapping


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # A plain scalar would lose the line breaks that Unicode has beside \n.
        unusual = any(mark in value for mark in "\x85\u2028\u2029")
        return super().represent_scalar(tag, value, '"' if unusual else "|" if "\n" in value else style)


def read_codebook(content: bytes) -> Codebook:
    if len(content) > MAX_BYTES:
        raise InputError(f"A codebook file can be at most {MAX_BYTES // 10**6} MB.")
    text = decode(content, None, "The codebook")
    try:
        parsed = json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, _Loader)
        if not isinstance(parsed, dict):
            raise InputError(
                "This is no codebook. A codebook is a YAML or JSON file with a list of `variables`."
            )
        return validate(Codebook, _without_nulls(parsed, iter(range(MAX_VALUES))))
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"This is not valid YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise InputError("This file is nested too deeply to be a codebook.") from None


def to_yaml(codebook: Codebook) -> str:
    return yaml.dump(_plain(codebook), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def to_json(codebook: Codebook) -> str:
    return json.dumps(_plain(codebook), indent=2, ensure_ascii=False) + "\n"


def _plain(codebook: Codebook) -> dict[str, Any]:
    """Without empty fields, and with what identifies an entry at its top."""
    plain = codebook.model_dump(exclude_defaults=True)
    for variable, entry in zip(codebook.variables, plain["variables"], strict=True):
        entry["type"] = variable.type
        if variable.categories:
            entry["categories"] = [_led_by(category, "code", "label") for category in entry["categories"]]
    return plain | {"variables": [_led_by(entry, "name", "type", "question") for entry in plain["variables"]]}


def _led_by(entry: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: entry[key] for key in keys if key in entry} | entry


def _without_nulls(value: object, allowance: Iterator[int]) -> object:
    if next(allowance, None) is None:
        raise InputError(f"A codebook holds at most {MAX_VALUES:,} values.")
    if isinstance(value, dict):
        return {key: _without_nulls(inner, allowance) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [_without_nulls(inner, allowance) for inner in value]
    return value
