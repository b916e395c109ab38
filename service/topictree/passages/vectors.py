"""Takes passages out of a text's vector, which was made from the whole text.

The encoder is not at hand when a log is replayed, so this is done with the recent texts' vectors.
What those with a passage have in common is its direction. That direction is taken out, and what
the texts with no passage have in common is put in its place.

Every sum is of integers, so that each CPU gives the same bytes.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from topictree_core import pack_vector

_UNIT = 2**14  # The length of a vector, as integers.
# The mean of fewer texts than this share of all would wander, and take all the others with it.
_STEADY_SHARE = 0.1


class Total:
    """Of some texts' vectors, each at the same length."""

    def __init__(self, dimensions: int, vectors: Iterable[bytes]) -> None:
        self.count = 0
        self.sum = np.zeros(dimensions, np.int64)
        for vector in vectors:
            self.add(vector, 1)

    def add(self, vector: bytes, sign: int) -> None:
        if vector:
            self.count += sign
            self.sum += sign * _at_unit_length(np.frombuffer(vector, np.int8))


def vector_without(vector: bytes, passages: Iterable[Total], plain: Total, texts: int) -> bytes:
    """`plain` is of those among so many `texts` that have no passage."""
    own = _at_unit_length(np.frombuffer(vector, np.int8))
    for hosts in passages:
        direction = _at_unit_length(hosts.sum)
        own -= direction * int(own @ direction) // _UNIT**2
    usual = np.rint(plain.sum / max(plain.count, _STEADY_SHARE * texts)).astype(np.int64)
    room = math.sqrt(max(1 - int(usual @ usual) / _UNIT**2, 0))
    return pack_vector(usual + room * _at_unit_length(own)) or vector


def _at_unit_length(vector: NDArray[np.integer]) -> NDArray[np.int64]:
    wide = vector.astype(np.int64)
    scaled: NDArray[np.float64] = np.rint(wide * (_UNIT / (math.sqrt(wide @ wide) or 1)))
    return scaled.astype(np.int64)
