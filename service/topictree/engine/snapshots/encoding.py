"""A section as one block of a file: a description in JSON, and then its bytes and arrays."""

import json
import math
from typing import Any, NamedTuple

import numpy as np

_BYTES = "bytes"
_NUMBERS = {f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
_NUMBERS |= {"float16", "float32", "float64"}
_NAMES = {np.dtype(name): name for name in _NUMBERS}  # `dtype.name` is slow.


class StoredSection(NamedTuple):
    name: str
    version: int
    fields: dict[str, Any]


def encode(section: StoredSection) -> bytes:
    values, arrays, payloads = {}, {}, []
    for field, value in section.fields.items():
        if isinstance(value, bytes):
            arrays[field] = _BYTES, [len(value)]
            payloads.append(value)
        elif isinstance(value, np.ndarray):
            if value.dtype not in _NAMES or not value.ndim:
                raise TypeError(f"{section.name}.{field} is no array of numbers")
            arrays[field] = _NAMES[value.dtype], list(value.shape)
            payloads.append(value.tobytes())
        else:
            values[field] = value
    described = {"name": section.name, "version": section.version}
    description = json.dumps(
        {**described, "values": values, "arrays": arrays}, separators=(",", ":")
    ).encode()
    return b"".join([len(description).to_bytes(4, "little"), description, *payloads])


def decode(block: bytes) -> StoredSection:
    """Raises ValueError if the block is no section. Arrays are views of the block."""
    at = 4 + int.from_bytes(block[:4], "little")
    match json.loads(block[4:at]):
        case {
            "name": str(name),
            "version": int(version),
            "values": dict(fields),
            "arrays": dict(arrays),
        } if version > 0:
            for field, layout in arrays.items():
                fields[field], at = _decode_array(block, at, layout)
            if at == len(block):
                return StoredSection(name, version, fields)
    raise ValueError("a block is no section")


def _decode_array(block: bytes, at: int, layout: list[Any]) -> tuple[Any, int]:
    """The array that starts at `at`, and where it ends."""
    match layout:
        case [str(kind), [*shape]] if 0 < len(shape) <= 8 and all(map(_is_size, shape)):
            count = math.prod(shape)
            if kind == _BYTES:
                return block[at : at + count], at + count
            if kind in _NUMBERS:
                array = np.frombuffer(block, kind, count, at)
                return array.reshape(shape), at + array.nbytes
    raise ValueError("a section has an array of no known type")


def _is_size(value: object) -> bool:
    return isinstance(value, int) and 0 <= value < 2**32
