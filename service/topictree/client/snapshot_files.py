"""Moves a snapshot between a collection and a file."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from topictree import v1
from topictree.client.transport import Caller

_PIECE_BYTES = 1 << 20


async def download(
    caller: Caller, request: v1.DownloadSnapshotRequest, path: str | os.PathLike[str]
) -> int:
    """The file appears whole or not at all, so a failure never spoils an earlier backup."""
    target = Path(path)
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent}")
    draft = target.with_name(f".{target.name}.{uuid4().hex}")

    async def attempt(seconds: float) -> int:
        revision = 0
        stream = caller.transport.stream("DownloadSnapshot", request)
        with closing(stream), draft.open("wb") as file:
            while (piece := await stream.receive(seconds)) is not None:
                file.write(piece.data)
                revision = piece.revision
            file.flush()
            os.fsync(file.fileno())
        return revision

    try:
        revision = await caller.retry(attempt)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return revision


async def upload(
    caller: Caller, first: v1.UploadSnapshotRequest, path: str | os.PathLike[str]
) -> Any:
    def pieces(file: BinaryIO) -> Iterator[v1.UploadSnapshotRequest]:
        yield first
        while data := file.read(_PIECE_BYTES):
            yield v1.UploadSnapshotRequest(data=data)

    async def attempt(seconds: float) -> Any:
        # The one deadline covers the whole file, so it grows by a second for each piece.
        seconds += Path(path).stat().st_size / _PIECE_BYTES
        with Path(path).open("rb") as file:
            return await caller.transport.call("UploadSnapshot", pieces(file), seconds)

    return await caller.retry(attempt)
