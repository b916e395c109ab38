"""The snapshot file: a signature, a format number and a state's blocks, with running checksums."""

import math
import struct
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

from google.protobuf.message import DecodeError

from topictree.engine.state.state import State
from topictree.errors import (
    DataLossError,
    FailedPreconditionError,
    InvalidArgumentError,
    UnavailableError,
)
from topictree.store import CHUNK_BYTES

FORMAT = 1
_SIGNATURE = b"topictree\r\n\0"
_START = struct.Struct("<12sI")
_FRAME = struct.Struct("<II")
_END = 0xFFFFFFFF
_SPOOL_BYTES = 8 << 20


def frame(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The pieces of the file that holds these blocks."""
    yield _START.pack(_SIGNATURE, FORMAT)
    checksum = 0
    for block in blocks:
        checksum = zlib.crc32(block, checksum)
        yield _FRAME.pack(len(block), checksum)
        yield block
    yield _FRAME.pack(_END, checksum)


def unframe(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The blocks of a file that comes in pieces of any size. Raises ValueError if it is damaged."""
    source = _Source(pieces)
    signature, version = _START.unpack(source.take(_START.size))
    if signature != _SIGNATURE or not version:
        raise ValueError("it does not start as a topictree snapshot does")
    if version > FORMAT:
        raise FailedPreconditionError(
            "NEWER_FORMAT",
            f"the snapshot has format {version} and this topictree reads {FORMAT}: upgrade it",
        )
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
    cause = str(error) or "a block is missing"
    return DataLossError("SNAPSHOT_DAMAGED", f"{name} is damaged: {cause}")


def load(pieces: Iterable[bytes], name: str, threads: int, *, trusted: bool = False) -> State:
    """The state in a file. It is trusted if topictree stored it. `name` is for messages."""
    blocks = unframe(pieces)
    try:
        state = State.load(blocks, threads)
        if next(blocks, None) is not None:
            raise ValueError("it has blocks to spare")
        if not trusted:
            state.audit()
    except (ValueError, LookupError, OverflowError, DecodeError, StopIteration) as error:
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
