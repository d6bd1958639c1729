"""The OpenAPI document, arranged for a page that people read."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

Schema = dict[str, Any]

_LIMITS = {"minimum": "from {:,.0f}", "maximum": "to {:,.0f}", "maxLength": "up to {} characters"}


class Shape(NamedTuple):
    words: str
    model: str = ""
    """The named type that the words lead to, if any."""


class Field(NamedTuple):
    name: str
    shape: Shape
    remark: str


class Route(NamedTuple):
    method: str
    path: str
    description: str
    token: str
    """`needed`, `optional` or empty."""
    parameters: list[Field]
    body: Shape | None
    status: str
    answer: Shape


class Model(NamedTuple):
    name: str
    description: str
    fields: list[Field]
    values: list[str]


def routes_of(document: Schema) -> list[Route]:
    return [
        _route(method, path, operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    ]


def models_of(document: Schema) -> list[Model]:
    return [
        Model(
            name,
            schema.get("description", ""),
            [
                Field(key, _shape(field), field.get("description", ""))
                for key, field in schema.get("properties", {}).items()
            ],
            [json.dumps(value) for value in schema.get("enum", ())],
        )
        for name, schema in document["components"]["schemas"].items()
    ]


def _route(method: str, path: str, operation: Schema) -> Route:
    security = operation.get("security", [])
    status = min(operation["responses"])
    return Route(
        method.upper(),
        path,
        operation.get("description", ""),
        "optional" if {} in security else "needed" if security else "",
        [_parameter(given) for given in operation.get("parameters", ()) if given["in"] == "query"],
        _content(operation["requestBody"]) if "requestBody" in operation else None,
        status,
        _content(operation["responses"][status]),
    )


def _parameter(given: Schema) -> Field:
    schema = given["schema"] | given["schema"].get("anyOf", [{}])[0]
    schema.pop("anyOf", None)
    limits = " ".join(words.format(schema[key]) for key, words in _LIMITS.items() if key in schema)
    usual = f"default {json.dumps(schema['default'])}" if "default" in schema else "optional"
    remarks = [limits, "required" if given["required"] else usual, given.get("description")]
    return Field(given["name"], _shape(schema), "; ".join(filter(None, remarks)))


def _content(message: Schema) -> Shape:
    media, content = next(iter(message.get("content", {"nothing": {}}).items()))
    return _shape(content["schema"]) if media == "application/json" else Shape(media)


def _shape(schema: Schema) -> Shape:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return Shape(name, name)
    if "anyOf" in schema:
        shapes = [_shape(choice) for choice in schema["anyOf"]]
        return Shape(" or ".join(s.words for s in shapes), max(s.model for s in shapes))
    for key, words in (("items", "list of"), ("additionalProperties", "object of")):
        if isinstance(schema.get(key), dict):
            inner = _shape(schema[key])
            return Shape(f"{words} {inner.words}", inner.model)
    if "enum" in schema:
        return Shape(" or ".join(map(json.dumps, schema["enum"])))
    return Shape(schema.get("format") or schema.get("type", "anything"))
