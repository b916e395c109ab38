"""The OpenAPI description of the JSON calls, made from the protos' descriptors and comments."""

import ast
import json
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

from google.protobuf.descriptor import Descriptor
from google.protobuf.descriptor import FieldDescriptor as Field

from topictree import v1
from topictree.server.json_calls import STATUSES
from topictree.server.methods import METHODS, Method

Schema = dict[str, Any]

_SCALARS: dict[int, Schema] = {
    Field.TYPE_BOOL: {"type": "boolean"},
    Field.TYPE_BYTES: {"type": "string", "format": "byte"},
    Field.TYPE_DOUBLE: {"type": "number", "format": "double"},
    Field.TYPE_FLOAT: {"type": "number", "format": "float"},
    Field.TYPE_STRING: {"type": "string"},
    Field.TYPE_UINT32: {"type": "integer", "format": "int64", "minimum": 0, "maximum": 2**32 - 1},
    Field.TYPE_UINT64: {"type": "string", "format": "uint64", "pattern": "^[0-9]+$"},
}
_ERROR: Schema = {
    "type": "object",
    "required": ["code", "reason", "message", "details"],
    "properties": {
        "code": {"type": "string", "description": "A canonical code, such as NOT_FOUND."},
        "reason": {"type": "string", "description": "A stable reason, such as TOPIC_NOT_FOUND."},
        "message": {"type": "string", "description": "The same for a person."},
        "details": {"type": "object", "additionalProperties": {"type": "string"}},
    },
}


@cache
def description() -> str:
    return json.dumps(_Describer().service())


class _Describer:
    def __init__(self) -> None:
        self._comments = dict(_comments())
        self._schemas = {"Error": _ERROR}

    def service(self) -> Schema:
        calls = (method for method in METHODS.values() if not method.streams)
        statuses = ", ".join(f"{code} {status}" for code, status in STATUSES.items())
        refusal = {"description": f"By code: {statuses}, any other 500.", **_json(_named("Error"))}
        return {
            "openapi": "3.0.3",
            "info": {"title": "topictree", "version": version("topictree")},
            "paths": {f"/api/{call.name}": {"post": self._operation(call)} for call in calls},
            "security": [{"token": []}, {}],
            "components": {
                "schemas": self._schemas,
                "responses": {"Error": refusal},
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        }

    def _operation(self, method: Method) -> Schema:
        shape = v1.SERVICE.methods_by_name[method.name]
        return {
            "operationId": method.name,
            "summary": self._comments[f"{v1.SERVICE.name}Stub.{method.name}"],
            "description": f"With tokens, it needs one for {method.role.name.lower()}.",
            "requestBody": {"required": True, **_json(self._message(shape.input_type))},
            "responses": {
                "200": {"description": "The answer.", **_json(self._message(shape.output_type))},
                "default": {"$ref": "#/components/responses/Error"},
            },
        }

    def _message(self, message: Descriptor) -> Schema:
        if message.full_name == "google.protobuf.Timestamp":
            return {"type": "string", "format": "date-time"}
        if message.GetOptions().map_entry:
            values = self._value(message.fields_by_name["value"])
            return {"type": "object", "additionalProperties": values}
        if message.name not in self._schemas:
            self._schemas[message.name] = {}  # A message may hold others of its kind.
            self._schemas[message.name] = {
                "type": "object",
                "description": self._comments[message.name],
                "properties": {field.name: self._field(field) for field in message.fields},
            }
        return _named(message.name)

    def _field(self, field: Any) -> Schema:
        schema = self._value(field)
        if field.is_repeated and "additionalProperties" not in schema:
            schema = {"type": "array", "items": schema}
        elif "$ref" in schema:  # A reference may have nothing beside it.
            schema = {"allOf": [schema]}
        comment = self._comments[f"{field.containing_type.name}.{field.name}"]
        if field.containing_oneof and len(rivals := field.containing_oneof.fields) > 1:
            comment += f" Give only one of {', '.join(rival.name for rival in rivals)}."
        return {**schema, "description": comment}

    def _value(self, field: Any) -> Schema:
        if field.message_type:
            return self._message(field.message_type)
        if not (enum := field.enum_type):
            return _SCALARS[field.type]
        names = [value.name for value in enum.values]
        lines = [self._comments[enum.name], *(f"- {it}: {self._comments[it]}" for it in names)]
        self._schemas[enum.name] = {
            "type": "string",
            "enum": names,
            "description": "\n".join(lines),
        }
        return _named(enum.name)


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


def _comments() -> Iterator[tuple[str, str]]:
    """protoc drops comments from the descriptors, but the type stubs have them as docstrings."""
    for file in Path(v1.__file__).parent.glob("*.pyi"):
        for name, text in _docstrings(ast.parse(file.read_bytes()).body, ""):
            yield name, " ".join(text.split())


def _docstrings(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, str]]:
    for node, following in pairwise([*body, None]):
        match node, following:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(comment))):
                yield prefix + name, comment
            case ast.ClassDef() | ast.FunctionDef() as part, _ if text := ast.get_docstring(part):
                yield prefix + part.name, text
                yield from _docstrings(part.body, f"{part.name}.")
