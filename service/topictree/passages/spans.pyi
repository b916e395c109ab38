from collections.abc import Container, Iterable
from enum import IntEnum
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

FEWEST_HOSTS: int
SPAN: np.dtype[np.void]

class Kind(IntEnum):
    RUN = 1
    LINE = 2
    LABEL = 3
    ENDING = 4
    TRIPLE = 5
    PAIR = 6
    SINGLE = 7
    GAP = 8
    BLANK_AFTER = 9
    BLANK_BEFORE = 10

_Text = TypeVar("_Text")

def seeds_of(outline: bytes) -> bytes: ...
def has_key(spans: bytes, key: int) -> bool: ...
def hosts_and_others(
    texts: Iterable[tuple[int, _Text]], key: int, most: int
) -> tuple[list[int], list[_Text]]: ...
def parts_of(outline: bytes) -> bytes: ...
def cover(outline: bytes, spans: bytes, changing: bool = True) -> NDArray[np.bool_]: ...
def due_seeds(
    outline: bytes,
    seeds: bytes,
    counts: NDArray[np.uint32],
    anchors: Container[int],
    fewest: int,
    fewest_short: int,
    by_lot: bool,
) -> list[tuple[int, int, int]]: ...
