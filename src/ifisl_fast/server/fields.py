"""A route's options: how they are read from a query and a form, and how OpenAPI describes them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from starlette.datastructures import QueryParams

_FILE = {"type": "string", "format": "binary"}
_ERRORS = {
    "400": "A bad picture or option",
    "403": "From a page of an origin that is not allowed",
    "408": "The body took too long to arrive",
    "413": "Too many bytes or frames",
    "503": "Overloaded; see Retry-After",
}


class Field(NamedTuple):
    parse: Callable[[str], Any]
    help: str | None
    """None leaves it out of the description."""
    type: str = "string"
    """As JSON Schema names it. An "array" may be repeated."""
    takes_file: bool = False


def parse(
    fields: Mapping[str, Field], query: QueryParams, form: Iterable[tuple[str, str | bytes]]
) -> dict[str, Any]:
    """The values that are given. The form's replace the query's, and a blank one there is not given."""
    return _values(fields, query.multi_items()) | _values(fields, (part for part in form if part[1]))


def _values(fields: Mapping[str, Field], given: Iterable[tuple[str, str | bytes]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for spelling, text in given:
        name = spelling.replace("-", "_")
        if not (field := fields.get(name)):
            known = ", ".join(name for name, field in fields.items() if field.help)
            raise ValueError(
                f"there is no option {spelling[:50]!r} here; pass the picture as `file`, and {known}"
            )
        if isinstance(text, bytes) and not field.takes_file:
            raise ValueError(f"{name}: got a file; pass text")
        try:
            value = text if isinstance(text, bytes) else field.parse(text)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
        if field.type == "array":
            values.setdefault(name, []).append(value)
        elif values.setdefault(name, value) != value:
            raise ValueError(f"{name}: got several values; send a request for each")
    return values


def describe(fields: Mapping[str, Field], media_type: str) -> dict[str, Any]:
    """The parts of an OpenAPI operation that FastAPI cannot see."""
    listed = {name: field for name, field in fields.items() if field.help}
    schemas = {
        name: {"type": field.type} | ({"items": {"type": "string"}} if field.type == "array" else {})
        for name, field in listed.items()
    }
    files = {"file": _FILE} | {name: _FILE for name, field in listed.items() if field.takes_file}
    form = {"type": "object", "properties": schemas | files, "required": ["file"]}
    error = {"schema": {"type": "object", "properties": {"detail": {"type": "string"}}}}
    answer = {"type": "object"} if media_type == "application/json" else _FILE
    return {
        "parameters": [
            {"name": name, "in": "query", "description": field.help, "schema": schemas[name]}
            for name, field in listed.items()
        ],
        "requestBody": {
            "required": True,
            "content": {
                "application/octet-stream": {"schema": _FILE},
                "multipart/form-data": {"schema": form},
            },
        },
        "responses": {"200": {"content": {media_type: {"schema": answer}}}}
        | {
            status: {"description": cause, "content": {"application/json": error}}
            for status, cause in _ERRORS.items()
        },
    }
