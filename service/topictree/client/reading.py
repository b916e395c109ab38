"""Turns the API's messages into the plain types of `topictree.results`, field by field name."""

from collections.abc import Callable
from datetime import UTC
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

from google.protobuf.message import Message

from topictree import results
from topictree.results import Step, ThemeShare

Result = TypeVar("Result")

_NO_STEP = Step(0, "", 0.0, False)


def read(kind: type[Result], message: Message) -> Result:
    """Fill a result type from the message's fields of the same names."""
    fields = message.DESCRIPTOR.fields_by_name
    return kind(*(_getter(fields[name])(message) for name in kind.__annotations__))


def read_placed(kind: type[Result], message: Any, revision: int = 0) -> Result:
    """`read` for a document, whose result repeats the end of its path and has the revision."""
    path = _path(message.path)
    topic_id, label, probability, _ = path[-1] if path else _NO_STEP
    extras = topic_id, label, probability, path, revision
    plan = _placed_plan(kind, type(message))  # type: ignore[arg-type]
    return kind(*[extras[part] if type(part) is int else part(message) for part in plan])


@cache
def _placed_plan(kind: type, message_type: type[Message]) -> list[Any]:
    """For each field of the result: its getter, or its position among the extras."""
    extras = "topic_id", "label", "probability", "path", "revision"
    fields = message_type.DESCRIPTOR.fields_by_name
    return [
        extras.index(name) if name in extras else _getter(fields[name])
        for name in kind.__annotations__
    ]


@cache
def _getter(field: Any) -> Callable[[Any], Any]:
    """Worked out once for each field, since some are read for every document."""
    name, get = field.name, attrgetter(field.name)
    if field.enum_type is not None:
        words = {it.number: it.name.rpartition("_")[2].lower() for it in field.enum_type.values}
        return lambda message: words[get(message)]
    if field.message_type is None and field.has_presence:
        return lambda message: get(message) if message.HasField(name) else None
    if field.message_type is None:
        return (lambda message: get(message)[:]) if field.is_repeated else get
    if field.message_type.GetOptions().map_entry:
        return lambda message: dict(get(message))
    convert = _converter(field.message_type.name)
    if field.is_repeated:
        return lambda message: list(map(convert, get(message)[:]))
    return lambda message: convert(get(message)) if message.HasField(name) else None


def _converter(type_name: str) -> Callable[[Any], Any]:
    match type_name:
        case "Timestamp":
            return lambda time: time.ToDatetime(UTC)
        case "Path":
            return lambda path: _path(path.steps)
        case "ThemeShare":
            return _flat(ThemeShare)
        case "StoredDocument":
            return lambda document: read_placed(results.StoredDocument, document)
        case "Settings":
            return lambda given: {
                it.name: _getter(it)(given)
                for it, _ in given.ListFields()
                if it.name in results.Settings.__annotations__
            }
    kind = getattr(results, type_name)
    return lambda message: read(kind, message)


def _flat(kind: type[Result]) -> Callable[[Any], Result]:
    """A quicker `read`, for a type that has only numbers and strings."""
    values = attrgetter(*kind.__annotations__)
    return lambda message: tuple.__new__(kind, values(message))  # type: ignore[type-var]


_step = _flat(Step)


def _path(steps: Any) -> list[Step]:
    return list(map(_step, steps[:]))
