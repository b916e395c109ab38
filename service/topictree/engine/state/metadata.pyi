import numpy as np
from numpy.typing import NDArray

from topictree_core import Strings

def column(
    details: Strings, slots: NDArray[np.int64], key: str
) -> tuple[list[str], NDArray[np.int64]]: ...
def shared_pairs(
    details: Strings, slots: NDArray[np.int64], fewest: int
) -> tuple[list[tuple[str, str]], NDArray[np.int64], NDArray[np.int64]]: ...
