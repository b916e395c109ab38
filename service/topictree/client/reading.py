"""Turns the API's messages into the plain types of `topictree.results`."""

from collections.abc import Iterable
from datetime import UTC
from typing import Any, TypeVar, get_args

from google.protobuf.message import Message

from topictree import results, v1
from topictree.results import Step, ThemeShare

Result = TypeVar("Result")

_NO_STEP = Step(0, "", 0.0, False)
_STATUSES: dict[int, results.Status] = {
    v1.IngestStatus.Value(f"INGEST_STATUS_{status.upper()}"): status
    for status in get_args(results.Status)
}


def read(kind: type[Result], message: Message) -> Result:
    """Fill a result type from the message's fields of the same names."""
    fields = message.DESCRIPTOR.fields_by_name
    return kind(*(_field(message, fields[name]) for name in kind.__annotations__))


def _field(message: Message, field: Any) -> Any:
    value = getattr(message, field.name)
    if field.is_repeated:
        return [_value(item) for item in value]
    if field.enum_type is not None:
        return field.enum_type.values_by_number[value].name.rpartition("_")[2].lower()
    if isinstance(value, Message) and not message.HasField(field.name):
        return None
    return _value(value)


def _value(value: Any) -> Any:
    if not isinstance(value, Message):
        return value
    match value:
        case v1.StoredDocument():
            return stored_document(value)
        case v1.Settings():
            return {field.name: _field(value, field) for field, _ in value.ListFields()}
    if value.DESCRIPTOR.name == "Timestamp":
        return value.ToDatetime(UTC)  # type: ignore[attr-defined]
    return read(getattr(results, value.DESCRIPTOR.name), value)


# What follows runs once for each document, so it is spelled out for speed.


def ingest_result(message: v1.IngestResult, revision: int) -> results.IngestResult:
    return results.IngestResult(
        message.id,
        _STATUSES[message.status],
        *_placement(message),
        message.novelty,
        message.word_count,
        revision,
        _error(message),
    )


def classification(message: v1.Classification, revision: int) -> results.Classification:
    return results.Classification(
        message.id,
        *_placement(message),
        [_path(path.steps) for path in message.paths],
        message.novelty,
        message.word_count,
        message.known_word_count,
        revision,
        _error(message),
    )


def stored_document(message: v1.StoredDocument) -> results.StoredDocument:
    error = _error(message)
    return results.StoredDocument(
        message.id,
        *_placement(message),
        None if error else message.time.ToDatetime(UTC),
        message.source,
        dict(message.metadata),
        message.excerpt,
        message.word_count,
        message.novelty,
        list(message.arrival_topic_ids),
        None if error else message.arrival_time.ToDatetime(UTC),
        error,
    )


_Placed = v1.IngestResult | v1.Classification | v1.StoredDocument


def _placement(message: _Placed) -> tuple[int, str, float, list[Step], list[ThemeShare]]:
    path = _path(message.path)
    last = path[-1] if path else _NO_STEP
    themes = [ThemeShare(theme.theme_id, theme.share) for theme in message.themes]
    return last.topic_id, last.label, last.probability, path, themes


def _path(steps: Iterable[v1.Step]) -> list[Step]:
    return [Step(step.topic_id, step.label, step.probability, step.named) for step in steps]


def _error(message: _Placed) -> results.DocumentError | None:
    return read(results.DocumentError, message.error) if message.HasField("error") else None
