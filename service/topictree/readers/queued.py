"""Makes a document of a queue's message. None depends on another, so a redelivery reads alike."""

import logging
from datetime import datetime
from typing import Any

from topictree.readers import jsons, limits
from topictree.readers.fields import MISSING, FieldNames, flattened, look_up, plain_name
from topictree.readers.options import ReadOptions
from topictree.readers.results import Problem, Record, Row
from topictree.readers.rows import RowMaker
from topictree.readers.streams import NOT_DECODED

logger = logging.getLogger(__name__)

_STRUCTURED = "tokens", "counts", "metadata"


class MessageReader:
    def __init__(self, options: ReadOptions) -> None:
        self._maker = RowMaker("", options, {})
        self._names = names = FieldNames(options)
        self._needed = [options.id_field] if options.id_field else []
        outer = [name.partition(".")[0] for name in names.required if "." in name]
        self._holding_json = {plain_name(name) for name in [*outer, *_STRUCTURED]}
        self._is_first = True

    def row(self, content: bytes | dict[bytes, bytes], id: str, time: datetime | None) -> Row:
        """`id` and `time` are for one that has none. Raises ValueError for one that is bad."""
        if not content:
            raise ValueError("the message is empty, or has been deleted from the queue")
        fields = self._json(content) if isinstance(content, bytes) else self._fields(content)
        absent = [name for name in self._needed if look_up(fields, name) is MISSING]
        if absent or not self._names.has_content(fields):
            found = ", ".join(repr(name[:40]) for name, _ in list(flattened(fields))[:20])
            raise ValueError(
                f"it has no field {[*absent, *self._names.content][0]!r}, only {found}"
            )
        row = self._maker.alone(Record(0, fields, id=id))
        if isinstance(row, Problem):
            raise ValueError(row.message.replace(NOT_DECODED, "the text is not UTF-8"))
        if self._is_first:
            self._is_first = False
            for name in self._names.required:
                if look_up(fields, name) is MISSING:
                    logger.warning("Warning: the first message has no field %r", name)
        if self._names.time:
            row.time = row.time or time
        return row

    def _json(self, content: bytes) -> dict[str, Any]:
        fields = jsons.record_of(0, _text(content), self._names).fields
        if isinstance(fields, str):
            raise ValueError(fields)
        return fields

    def _fields(self, content: dict[bytes, bytes]) -> dict[str, Any]:
        """Values are flat, so those that a name leads into are read as JSON."""
        fields: dict[str, Any] = {}
        for key, value in content.items():
            name = _text(key)
            if value.startswith((b"{", b"[")) and plain_name(name) in self._holding_json:
                fields[name] = self._json(b'{"value": %b}' % value)["value"]
            else:
                fields[name] = _text(value)
        return fields


def _text(content: bytes) -> str:
    if limits.is_too_long(len(text := content.decode(errors="surrogateescape"))):
        raise ValueError(limits.TOO_LONG)
    return text
