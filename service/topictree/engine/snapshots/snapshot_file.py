"""The snapshot file: a signature, a format number and a state's sections, with checksums."""

import math
import struct
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

from google.protobuf.message import DecodeError

from topictree.engine.compatibility import newer_format
from topictree.engine.snapshots.encoding import StoredSection, decode, encode
from topictree.engine.state.state import State
from topictree.errors import (
    DataLossError,
    InvalidArgumentError,
    UnavailableError,
)
from topictree.migrations import format1
from topictree.migrations.even_tree import with_todays_tree
from topictree.migrations.sections import migrate, version_of
from topictree.store import CHUNK_BYTES
from topictree_core.sections import Section, Sections

FORMAT = 2
_SIGNATURE = b"topictree\r\n\0"
_START = struct.Struct("<12sI")
_FRAME = struct.Struct("<II")
_END = 0xFFFFFFFF
_SPOOL_BYTES = 8 << 20
_SIGNS_OF_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    OverflowError,
    RecursionError,
    DecodeError,
    struct.error,
)


def save(state: State) -> Iterator[bytes]:
    """The pieces of a state's file."""
    return frame(
        encode(StoredSection(name, version_of(name), dict(fields))) for name, fields in state.save()
    )


def frame(blocks: Iterable[bytes], version: int = FORMAT) -> Iterator[bytes]:
    """The pieces of the file that holds these blocks."""
    yield _START.pack(_SIGNATURE, version)
    checksum = 0
    for block in blocks:
        checksum = zlib.crc32(block, checksum)
        yield _FRAME.pack(len(block), checksum)
        yield block
    yield _FRAME.pack(_END, checksum)


def unframe(pieces: Iterable[bytes]) -> tuple[Iterator[bytes], int]:
    """The blocks and the format of a file that comes in pieces of any size.

    Raises ValueError, now or while the blocks are read, if it is damaged.
    """
    source = _Source(pieces)
    signature, version = _START.unpack(source.take(_START.size))
    if signature != _SIGNATURE or not version:
        raise ValueError("it does not start as a topictree snapshot does")
    if version > FORMAT:
        raise newer_format(f"the snapshot has format {version}")
    return _blocks(source), version


def _blocks(source: "_Source") -> Iterator[bytes]:
    checksum = 0
    while True:
        size, expected = _FRAME.unpack(source.take(_FRAME.size))
        block = b"" if size == _END else source.take(size)
        checksum = zlib.crc32(block, checksum)
        if checksum != expected:
            raise ValueError("a checksum is wrong")
        if size == _END:
            break
        yield block
    if not source.exhausted():
        raise ValueError("it goes on past its end")


class _Source:
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = memoryview(b"")

    def take(self, size: int) -> bytes:
        parts = []
        while size:
            if self.exhausted():
                raise ValueError("it is cut short")
            parts.append(self._rest[:size])
            self._rest = self._rest[size:]
            size -= len(parts[-1])
        return b"".join(parts)

    def exhausted(self) -> bool:
        self._rest = self._rest or memoryview(next(self._pieces, b""))
        return not self._rest


def damaged(name: str, error: Exception) -> DataLossError:
    return DataLossError("SNAPSHOT_DAMAGED", f"{name} is damaged: {error}")


def _sections(pieces: Iterable[bytes]) -> Iterator[Section]:
    """The sections of a file of any format, as today's code would have written them."""
    blocks, file_format = unframe(pieces)
    stored: Iterable[StoredSection] = map(decode, blocks)
    if file_format == 1:
        stored = (StoredSection(name, 1, fields) for name, fields in format1.sections(blocks))
    for name, version, fields in stored:
        if version > version_of(name):
            raise newer_format(f"the snapshot has version {version} of the section {name:.80}")
        if (migrated := migrate(name, version, fields)) is not None:
            yield Section(name, migrated)


def load(pieces: Iterable[bytes], name: str, threads: int, *, trusted: bool = False) -> State:
    """The state in a file. It is trusted if topictree stored it. `name` is for messages."""
    sections = Sections(with_todays_tree(_sections(pieces)))
    try:
        state = State.load(sections, threads)
        if unknown := sections.unread():
            raise newer_format(f"the snapshot has {', '.join(unknown):.200}")
        if not trusted:
            state.audit()
    except _SIGNS_OF_DAMAGE as error:
        raise damaged(name, error) from error
    return state


def spool(pieces: Iterable[bytes], limit: float = math.inf) -> IO[bytes]:
    """Set a file aside, so that writes need not wait for a slow store or a slow caller."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.SpooledTemporaryFile(_SPOOL_BYTES))
        for piece in pieces:
            if file.tell() + len(piece) > limit:
                message = f"a snapshot can have at most {limit} bytes"
                raise InvalidArgumentError("SNAPSHOT_TOO_LARGE", message)
            try:
                file.write(piece)
            except OSError as error:
                message = f"cannot write a snapshot to the temporary folder: {error}"
                raise UnavailableError("SPOOL_FAILED", message) from error
        on_failure.pop_all()
    return file


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, CHUNK_BYTES), b"")
