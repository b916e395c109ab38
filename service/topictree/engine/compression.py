"""Texts end to end in one Zstandard frame, as the log and the snapshots have them."""

import threading

import zstandard

SEPARATOR = b"\xff"
"""Between texts. UTF-8 never has it."""
QUICK, SMALL = 1, 3


class _Contexts(threading.local):
    """Making one costs more than a short text does."""

    def __init__(self) -> None:
        self.compressors = {level: zstandard.ZstdCompressor(level) for level in (QUICK, SMALL)}
        self.decompressor = zstandard.ZstdDecompressor()


_contexts = _Contexts()


def packed(data: bytes, level: int) -> bytes:
    # A frame keeps all the room that the worst case needed, and a copy does not.
    return bytes(memoryview(_contexts.compressors[level].compress(data)))


def unpacked(frame: bytes, most_bytes: int) -> bytes:
    """Raises ValueError, at once if it would be too large."""
    try:
        if 0 <= zstandard.frame_content_size(frame) <= most_bytes:
            return _contexts.decompressor.decompress(frame)
    except zstandard.ZstdError as error:
        raise ValueError(f"compressed texts are damaged: {error}") from error
    raise ValueError("compressed texts are too large")
