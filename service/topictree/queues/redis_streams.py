"""Redis Streams, read through a consumer group."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from redis import ResponseError
from redis.exceptions import NoPermissionError

from topictree.errors import FailedPreconditionError, InvalidArgumentError, UnavailableError
from topictree.queues.base import Message, Names, Route
from topictree.store.errors import StoreError
from topictree.store.redis.link import Link
from topictree.store.redis.url import parse_url

_FIRST = b"0-0"
# A producer may number its entries itself. Only ids of the years 2001 to 2286 are taken for times.
_MILLISECONDS = range(10**12, 10**13)


class RedisStreams:
    """It gives what this member left unfinished, then what others abandoned, then what is new."""

    def __init__(self, url: str, names: Names, claim_seconds: float) -> None:
        self._names, self._claim_seconds = names, claim_seconds
        self._latest = _FIRST
        self._may_have_pending, self._has_group = True, False
        self._claim_cursor, self._next_claim = _FIRST, 0.0
        try:
            self._link = Link(parse_url(url))
        except StoreError as error:
            raise InvalidArgumentError(
                "INVALID_QUEUE", str(error).replace("store", "queue")
            ) from None
        if self._link.url.replicas or self._link.url.fsync:
            raise InvalidArgumentError("INVALID_QUEUE", "replicas and fsync are options of a store")
        with self._client() as client:
            for name in filter(None, (names.source, names.target, names.aside)):
                if (kind := client.type(name).decode()) not in ("stream", "none"):
                    raise FailedPreconditionError("INVALID_QUEUE", f"{name} is a {kind}, no stream")
            self._join(client)

    @contextmanager
    def _client(self) -> Iterator[Any]:
        try:
            with self._link.client() as client:
                try:
                    yield client
                except ResponseError as error:
                    if not isinstance(error, NoPermissionError) and "WRONGTYPE" not in str(error):
                        raise
                    # Waiting mends neither, and each try might write the same routes again.
                    url, cause = self._link.url, str(error).rpartition(" caused error: ")[2]
                    message = f"the Redis at {url.description} refuses: {url.redact(cause)[:300]}"
                    raise FailedPreconditionError("INVALID_QUEUE", message) from None
        except StoreError as error:
            raise UnavailableError("QUEUE_UNAVAILABLE", str(error)) from None

    def _join(self, client: Any) -> None:
        try:
            client.xgroup_create(self._names.source, self._names.group, _FIRST, mkstream=True)
        except ResponseError as error:
            if "BUSYGROUP" not in str(error):
                raise
        self._has_group = True

    def take(self, count: int, wait_seconds: float) -> list[Message]:
        try:
            with self._client() as client:
                if not self._has_group:
                    self._join(client)
                entries = (
                    self._own_pending(client, count)
                    or self._abandoned(client, count)
                    or self._read(client, b">", count, wait_seconds)
                )
        except UnavailableError:
            # An answer may have been lost with its entries, or Redis may have lost the group.
            self._may_have_pending, self._has_group = True, False
            raise
        return [self._message(*entry) for entry in entries]

    def _own_pending(self, client: Any, count: int) -> list[Any]:
        entries = self._read(client, self._latest, count, 0) if self._may_have_pending else []
        self._may_have_pending = bool(entries)
        return entries

    def _read(self, client: Any, after: bytes, count: int, wait_seconds: float) -> list[Any]:
        names = self._names
        block = int(1000 * min(wait_seconds, self._link.url.timeout / 2)) or None
        found = client.xreadgroup(names.group, names.member, {names.source: after}, count, block)
        if entries := found[0][1] if found else []:
            self._latest = entries[-1][0]
        return entries

    def _abandoned(self, client: Any, count: int) -> list[Any]:
        names, idle = self._names, int(1000 * self._claim_seconds)
        while time.monotonic() >= self._next_claim:
            self._claim_cursor, entries, trimmed = client.xautoclaim(
                names.source, names.group, names.member, idle, self._claim_cursor, count
            )
            if self._claim_cursor == _FIRST:
                self._next_claim = time.monotonic() + self._claim_seconds / 2
            if entries or trimmed:
                return [*entries, *((id, {}) for id in trimmed)]
        return []

    def _message(self, id: bytes, fields: dict[bytes, bytes]) -> Message:
        start = int(id.partition(b"-")[0])
        added = datetime.fromtimestamp(start / 1000, UTC) if start in _MILLISECONDS else None
        return Message(f"{self._names.source}:{id.decode()}", added, fields, id)

    def is_drained(self) -> bool:
        return True

    def publish(self, routes: Sequence[Route]) -> None:
        entries = ({name: _flat(value) for name, value in it.items()} for it in routes)
        self._add(self._names.target, entries)

    def set_aside(self, refused: Sequence[tuple[Message, str]]) -> None:
        entries: list[Any] = []
        for message, cause in refused:
            assert isinstance(message.content, dict)
            why = {b"topictree_cause": cause, b"topictree_origin": message.origin}
            entries.append({**message.content, **why})
        self._add(self._names.aside, entries)

    def _add(self, stream: str | None, entries: Iterable[Any]) -> None:
        with self._client() as client, client.pipeline(transaction=False) as together:
            for entry in entries:
                together.xadd(stream, entry)
            together.execute()

    def commit(self, messages: Sequence[Message]) -> None:
        with self._client() as client:
            client.xack(self._names.source, self._names.group, *(it.handle for it in messages))

    def lag(self) -> int | None:
        with self._client() as client:
            groups = {it["name"]: it for it in client.xinfo_groups(self._names.source)}
        group = groups.get(self._names.group.encode(), {})
        return None if group.get("lag") is None else int(group["lag"] + group["pending"])

    def close(self) -> None:
        self._link.close()


def _flat(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
