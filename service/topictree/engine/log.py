"""The log's records: a format number, the previous record's hash, its own, and a LogEntry."""

import hashlib
import struct
from collections.abc import Iterator
from typing import NamedTuple

from google.protobuf.message import DecodeError
from google.protobuf.text_format import MessageToString

from topictree.engine import times
from topictree.engine.compatibility import newer_format, refuse_unknown_fields
from topictree.engine.document_record import DocumentRecord, read_records
from topictree.engine.settings import core_settings
from topictree.errors import DataLossError
from topictree.store import StoredCollection
from topictree.v1.stored_pb2 import LogEntry
from topictree_core import SAMPLER_VERSION

FORMAT = 3
"""The earlier ones have the same layout. `replication/decisions.py` says what this one promises."""
_PREFIX = struct.Struct("<B16s16s")


class Position(NamedTuple):
    """The end of a record. The default is the start of a log."""

    sequence: int = 0
    entry_hash: bytes = bytes(16)
    time: int = 0


class Record(NamedTuple):
    entry: LogEntry
    position: Position
    format: int = FORMAT


def describe(record: Record) -> str:
    """For an operator: enough to find the call that made it, and to make it again."""
    entry, change = record.entry, record.entry.WhichOneof("change") or ""
    ids = [*entry.ingest.ids, *entry.delete.ids, *entry.teach.ids]
    details = []
    if ids:
        first, last = (repr(it.decode(errors="replace")[:80]) for it in (ids[0], ids[-1]))
        details += [f"{len(ids):,} documents from {first} to {last}" if ids[1:] else first]
        details += [f"to topic {entry.teach.topic_id}"] if entry.teach.topic_id else []
    elif change == "label":
        kind = "theme" if entry.label.theme else "topic"
        details += [f"{entry.label.label!r} for {kind} {entry.label.subject_id}"]
    elif change == "make":
        details += [repr(" > ".join(it.names)) for it in entry.make.topics[:10]]
    elif change in ("merge", "move", "split"):
        details += [MessageToString(getattr(entry, change), as_one_line=True)]
    elif change in ("lock", "unlock"):
        details += [f"topic {entry.lock or entry.unlock}"]
    moment = times.to_timestamp(entry.time - entry.time % times.SECOND).ToJsonString()
    return f"entry {record.position.sequence} ({' '.join([change, *details])}, at {moment})"


def lost(what: str) -> DataLossError:
    return DataLossError(
        "LOG_LOST",
        f"{what}, so writes have stopped; bring the store's data back and restart,"
        " or go on from what this server holds with `topictree collection accept-data-loss`",
    )


def is_foreign(entry: LogEntry) -> bool:
    """Whether this sampler could get another state from the entry than its writer did."""
    neutral = entry.WhichOneof("change") in ("create", "checkpoint")
    return entry.sampler_version != SAMPLER_VERSION and not neutral


def _hash(version: int, previous_hash: bytes, sequence: int, body: bytes) -> bytes:
    digest = hashlib.sha256(struct.pack("<B16sQ", version, previous_hash, sequence))
    digest.update(body)
    return digest.digest()[:16]


def seal(body: bytes, time: int, previous: Position) -> tuple[bytes, Position]:
    """The stored form of a serialised entry that follows `previous`, and its own position."""
    sequence = previous.sequence + 1
    position = Position(sequence, _hash(FORMAT, previous.entry_hash, sequence, body), time)
    return _PREFIX.pack(FORMAT, previous.entry_hash, position.entry_hash) + body, position


def unseal(data: bytes, sequence: int) -> tuple[bytes, Record]:
    """The hash that a stored record claims to follow, and the record."""
    try:
        version, previous_hash, entry_hash = _PREFIX.unpack_from(data)
        body = data[_PREFIX.size :]
        if entry_hash != _hash(version, previous_hash, sequence, body):
            raise ValueError("its hash is wrong")
        if version > FORMAT:
            raise newer_format(f"entry {sequence} of the log has format {version}")
        entry = LogEntry.FromString(body)
        refuse_unknown_fields(entry, f"entry {sequence} of the log")
        if version == 1 and entry.checkpoint:
            entry.checkpoint = ""  # Its digest left out names, so it cannot be compared.
        _check(entry, sequence)
    except (struct.error, DecodeError, ValueError) as error:
        raise lost(f"entry {sequence} of the log is damaged ({error})") from error
    return previous_hash, Record(entry, Position(sequence, entry_hash, entry.time), version)


def _check(entry: LogEntry, sequence: int) -> None:
    """Refuse whatever could fail half way through being applied."""
    change = entry.WhichOneof("change")
    if change is None or (change == "create") != (sequence == 1):
        raise ValueError("its change is unknown or out of place")
    if not 0 <= entry.time <= times.LATEST or entry.id_ceiling >= 2**32:
        raise ValueError("its time or its ceiling on ids is out of range")
    if change == "ingest":
        for record in read_records(entry.ingest):
            record.check()
    elif change == "make":
        for topic in entry.make.topics:
            for bag, vector in zip(topic.bags, topic.vectors, strict=True):
                DocumentRecord(id=b"example", bag=bag, vector=vector).check()
    elif change in ("create", "update"):
        core_settings(entry.create if change == "create" else entry.update.settings)


def _stored(stored: StoredCollection, first: int, last: int) -> Iterator[tuple[bytes, int]]:
    while first <= last:
        found = stored.read(first)[: last - first + 1]
        if not found:
            raise lost(f"the store has lost entry {first} of the log")
        yield from zip(found, range(first, last + 1), strict=False)
        first += len(found)


def read(stored: StoredCollection, after: Position, last: int) -> Iterator[Record]:
    """The records up to `last`, each checked to follow the one before."""
    for data, sequence in _stored(stored, after.sequence + 1, last):
        previous_hash, record = unseal(data, sequence)
        if previous_hash != after.entry_hash and not record.entry.restore.after_loss:
            raise lost(f"the store has lost entries: entry {sequence} follows a different log")
        after = record.position
        yield record


def was_refused(stored: StoredCollection, record: Record) -> bool:
    """Whether a later entry says that this one failed for its writer."""
    later = read(stored, record.position, stored.head().last)
    return any(it.entry.failed == record.position.entry_hash for it in later)


def check_holds(stored: StoredCollection, position: Position) -> None:
    """Raise if the log has some other record at this position."""
    for data, sequence in _stored(stored, position.sequence, position.sequence):
        if unseal(data, sequence)[1].position.entry_hash != position.entry_hash:
            raise lost(f"the store has lost entries: entry {sequence} has changed")


def highest_ceiling(stored: StoredCollection, first: int, last: int) -> int:
    """The ceiling on ids over those of the records that can be read."""
    ceiling = 0
    for data, sequence in _stored(stored, first, last):
        try:
            ceiling = max(ceiling, unseal(data, sequence)[1].entry.id_ceiling)
        except DataLossError:
            continue
    return ceiling


def first_record(entry: LogEntry) -> bytes:
    entry.sampler_version, entry.time = SAMPLER_VERSION, times.now()
    return seal(entry.SerializeToString(), entry.time, Position())[0]
