"""A codebook for a model: the rules that the coders got, and the shape of an answer."""

import json
from collections.abc import Iterator
from typing import Any

from assay.codebook.spec import Codebook, Explained, Variable
from assay.codebook.spelling import NOT_APPLICABLE
from assay.formatting import exact


def answer_schema(codebook: Codebook) -> dict[str, Any]:
    """A JSON Schema for one unit's answers. It has no conditionals, which model APIs tend to refuse."""
    return {
        "type": "object",
        "properties": {variable.name: _schema(variable) for variable in codebook.scored},
        "required": [variable.name for variable in codebook.scored],
        "additionalProperties": False,
    }


def to_prompt(codebook: Codebook) -> str:
    parts = ["Code the text by this codebook.", *_explained(codebook)]
    for variable in codebook.scored:
        parts += [f"## {variable.name}", variable.question, _how_to_answer(variable), *_explained(variable)]
        for category in variable.categories:
            label = f": {category.label}" if category.label else ""
            parts += [f"### {_quoted(category.code)}{label}", *_explained(category)]
    schema = json.dumps(answer_schema(codebook), indent=2, ensure_ascii=False)
    parts += [
        "## Your answer",
        "Reply with one JSON object that fits this schema.",
        f"```json\n{schema}\n```",
    ]
    return "\n\n".join(part.strip() for part in parts if part.strip()) + "\n"


def _schema(variable: Variable) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "string", "enum": variable.codes}
    if variable.type == "multilabel":
        schema = {"type": "array", "items": schema}
    elif variable.is_numeric:
        bounds = {"minimum": variable.lowest, "maximum": variable.maximum}
        schema = {"type": "number"} | {name: bound for name, bound in bounds.items() if bound is not None}
    return {"anyOf": [schema, {"type": "string", "enum": [NOT_APPLICABLE]}]} if variable.filter else schema


def _how_to_answer(variable: Variable) -> str:
    if variable.is_numeric:
        bounds = (("at least", variable.lowest), ("at most", variable.maximum))
        limits = [f"{word} {exact(bound)}" for word, bound in bounds if bound is not None]
        how = ", ".join(["Give a number", *limits]) + "."
    else:
        how = "List every code that applies." if variable.type == "multilabel" else "Give one code."
    if rule := variable.filter:
        codes = " or ".join(map(_quoted, rule.codes))
        how += f" Answer only if {rule.variable} is {codes}. Otherwise give {_quoted(NOT_APPLICABLE)}."
    return how


def _explained(holder: Explained) -> Iterator[str]:
    yield holder.definition
    yield holder.rules
    for example in holder.examples:
        yield f"Example: {_quoted(example.text)} {example.note}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
