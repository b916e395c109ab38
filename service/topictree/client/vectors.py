"""Puts a caller's vector into a message without a step of Python for each number."""

from array import array
from typing import Any

from topictree import v1

_FIELD = v1.Document.DESCRIPTOR.fields_by_name["vector"].number


def set_vector(message: v1.Document, vector: Any) -> None:
    """As bytes off the wire: protobuf would take a NumPy array a hundred times more slowly."""
    if isinstance(vector, str | bytes) or getattr(vector, "ndim", 1) != 1:
        raise TypeError("its vector must be a flat list or array of numbers")
    if hasattr(vector, "astype") and hasattr(vector, "tobytes"):
        numbers = vector.astype("<f4").tobytes()
    else:
        numbers = array("f", vector).tobytes()
    message.MergeFromString(_varint(_FIELD << 3 | 2) + _varint(len(numbers)) + numbers)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
