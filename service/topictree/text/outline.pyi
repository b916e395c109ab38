from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

MAX_BYTES: int

class Flag(IntFlag):
    ENDS_LINE = 1
    ENDS_SENTENCE = 2
    ENDS_LABEL = 4
    COUNTED = 8
    NUMBERED = 16
    IGNORED = 32

def hash_of(word: str) -> int: ...
def hashes(words: NDArray[np.uint32]) -> NDArray[np.uint32]: ...
def subtract(bag: bytes, words: NDArray[np.uint32]) -> bytes: ...
