"""Kafka, through Confluent's client, which commits in the background the offsets it is given."""

import json
import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from threading import Thread
from time import monotonic
from typing import Any

from topictree.errors import FailedPreconditionError, InvalidArgumentError, UnavailableError
from topictree.queues.base import Message, Names, Route
from topictree.readers.results import missing_extra

try:
    from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
except ImportError:
    raise missing_extra("Kafka", "kafka") from None

logger = logging.getLogger(__name__)

_ANSWER_SECONDS, _BRIEF_SECONDS = 10, 4
_LONGEST_WRITE_SECONDS = 300
_USUAL = {"auto.offset.reset": "earliest", "auto.commit.interval.ms": 1000}
_PROMISED = {
    "enable.auto.commit": True,
    "enable.auto.offset.store": False,
    "enable.partition.eof": True,
    "enable.idempotence": True,  # And so each write waits for all replicas.
    "delivery.report.only.error": False,
}
_LASTING = (
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
    KafkaError.MSG_SIZE_TOO_LARGE,
    KafkaError.INVALID_RECORD,
)


class Kafka:
    def __init__(
        self, url: str, names: Names, settings: Mapping[str, str], patience: float
    ) -> None:
        """`settings` are librdkafka's. A write fails once it has waited for `patience` seconds."""
        self._names = names
        self._brokers = url.partition("://")[2].rstrip("/")
        if not self._brokers or set(self._brokers) & set("@/?#"):
            advice = "write kafka://HOST:PORT,HOST:PORT, and give the rest in --kafka-config"
            raise InvalidArgumentError("INVALID_QUEUE", advice)
        if fixed := sorted(settings.keys() & {*_PROMISED, "bootstrap.servers", "group.id"}):
            raise InvalidArgumentError("INVALID_QUEUE", f"consume sets {', '.join(fixed)} itself")
        self._quiet_until: dict[int, float] = {}  # By the code of an error.
        self._unread: set[int] | None = None  # Its partitions, but for those read to their end.
        config: dict[str, Any] = {
            "client.id": names.member,
            **_USUAL,
            "message.timeout.ms": 1000 * math.ceil(min(patience, _LONGEST_WRITE_SECONDS)),
            **settings,
            **_PROMISED,
            "bootstrap.servers": self._brokers,
            "group.id": names.group,
            "log_level": 2,  # Errors come through the callback, and not twice.
            "error_cb": self._complain,
        }
        try:
            self._producer = Producer(config)
            self._require_topics()
            self._consumer = Consumer(config)
            self._watcher = Consumer(config | {"error_cb": lambda _: None})  # It never joins.
        except KafkaException as error:
            raise InvalidArgumentError("INVALID_QUEUE", f"Kafka: {error.args[0].str()}") from None
        self._consumer.subscribe([names.source], on_assign=self._assigned, on_revoke=self._revoked)

    def _require_topics(self) -> None:
        for name in filter(None, (self._names.source, self._names.target, self._names.aside)):
            try:
                error = self._producer.list_topics(name, _ANSWER_SECONDS).topics[name].error
            except KafkaException as failure:
                self._producer.poll(0)  # Tells why.
                raise self._explain(failure.args[0]) from None
            if error and error.code() != KafkaError.LEADER_NOT_AVAILABLE:  # Just being created.
                raise FailedPreconditionError("INVALID_QUEUE", f"the topic {name}: {error.str()}")

    def _complain(self, error: KafkaError) -> None:
        if monotonic() >= self._quiet_until.get(error.code(), 0):
            self._quiet_until[error.code()] = monotonic() + 60
            logger.warning("Kafka: %s", error.str())

    def _explain(self, error: KafkaError) -> Exception:
        lasts = error.fatal() or error.code() in _LASTING
        kind = FailedPreconditionError if lasts else UnavailableError
        return kind("QUEUE_UNAVAILABLE", f"cannot use the Kafka at {self._brokers}: {error.str()}")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            raise self._explain(error.args[0]) from None

    def _assigned(self, _: object, partitions: list[TopicPartition]) -> None:
        self._unread = (self._unread or set()) | {it.partition for it in partitions}

    def _revoked(self, _: object, partitions: list[TopicPartition]) -> None:
        self._unread = (self._unread or set()) - {it.partition for it in partitions} or None

    def take(self, count: int, wait_seconds: float) -> list[Message]:
        # `consume` alone would wait for all that it asks for. Both give their errors as messages.
        if (first := self._consumer.poll(wait_seconds)) is None:
            return []
        found: list[Any] = [first, *self._consumer.consume(count - 1, 0)]
        messages = []
        for it in found:
            if (error := it.error()) is None:
                messages.append(self._message(it))
            elif error.code() == KafkaError._PARTITION_EOF:
                (self._unread or set()).discard(it.partition())
            elif isinstance(failure := self._explain(error), UnavailableError):
                self._complain(error)  # To raise it would drop the messages beside it.
            else:
                raise failure
        return messages

    def _message(self, found: Any) -> Message:
        """The time is part of the origin, since a topic that is made anew repeats its offsets."""
        milliseconds, added = found.timestamp()[1], None
        with suppress(ValueError, OverflowError, OSError):
            added = datetime.fromtimestamp(milliseconds / 1000, UTC) if milliseconds > 0 else None
        origin = f"{found.topic()}:{found.partition()}:{found.offset()}:{milliseconds}"
        return Message(origin, added, found.value() or b"", found)

    def is_drained(self) -> bool:
        return self._unread == set()

    def publish(self, routes: Sequence[Route]) -> None:
        records = ({"key": it["id"], "value": json.dumps(it, ensure_ascii=False)} for it in routes)
        for error in self._produce(self._names.target, records).values():
            raise self._explain(error)

    def set_aside(self, refused: Sequence[tuple[Message, str]]) -> None:
        records = [
            {
                "key": it.handle.key() or it.origin,
                "value": it.handle.value(),
                "headers": [("topictree_cause", cause), ("topictree_origin", it.origin)],
            }
            for it, cause in refused
        ]
        errors = self._produce(self._names.aside, records)
        # One that is too large leaves only its cause, and where it can still be read.
        large = [at for at, it in errors.items() if it.code() == KafkaError.MSG_SIZE_TOO_LARGE]
        notes = [records[at] | {"key": refused[at][0].origin, "value": b""} for at in large]
        failures = [error for at, error in errors.items() if at not in large]
        for error in [*failures, *self._produce(self._names.aside, notes).values()]:
            raise self._explain(error)

    def _produce(self, topic: Any, records: Iterable[Any]) -> dict[int, KafkaError]:
        """Waits for the brokers' answers, and gives the failures by their positions."""
        errors: dict[int, KafkaError] = {}

        def note(at: int, error: KafkaError | None, _: object = None) -> None:
            if error:
                errors[at] = error

        for at, record in enumerate(records):
            try:
                self._producer.produce(topic, **record, on_delivery=partial(note, at))
            except KafkaException as error:
                note(at, error.args[0])
        with self._translated():
            while self._producer.flush(0.5):  # In steps, so that a signal is heard.
                pass
        return errors

    def commit(self, messages: Sequence[Message]) -> None:
        for last in {it.handle.partition(): it.handle for it in messages}.values():
            try:
                self._consumer.store_offsets(last)
            except KafkaException as error:
                if error.args[0].code() != KafkaError._STATE:  # The partition has another owner.
                    raise self._explain(error.args[0]) from None

    def lag(self) -> int | None:
        source, lag = self._names.source, 0
        with self._translated():
            numbers = self._watcher.list_topics(source, _BRIEF_SECONDS).topics[source].partitions
            partitions = [TopicPartition(source, number) for number in numbers]
            for it in self._watcher.committed(partitions, _BRIEF_SECONDS):
                first, end = self._watcher.get_watermark_offsets(it, _BRIEF_SECONDS)
                lag += max(0, end - max(first, it.offset))
        return lag

    def close(self) -> None:
        """The last commit would wait out a whole session for brokers that are down."""

        def leave() -> None:
            self._consumer.close()
            self._watcher.close()

        (leaving := Thread(target=leave, daemon=True)).start()
        leaving.join(_BRIEF_SECONDS)
