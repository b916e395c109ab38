"""Texts end to end in one Zstandard frame, as the log and the snapshots have them."""

import zstandard

SEPARATOR = b"\xff"
"""Between texts. UTF-8 never has it."""
QUICK, SMALL = 1, 3


def packed(data: bytes, level: int) -> bytes:
    # A frame keeps all the room that the worst case needed, and a copy does not.
    return bytes(memoryview(zstandard.compress(data, level)))


def unpacked(frame: bytes, most_bytes: int) -> bytes:
    """Raises ValueError, at once if it would be too large."""
    try:
        if 0 <= zstandard.frame_content_size(frame) <= most_bytes:
            return zstandard.decompress(frame)
    except zstandard.ZstdError as error:
        raise ValueError(f"compressed texts are damaged: {error}") from error
    raise ValueError("compressed texts are too large")
