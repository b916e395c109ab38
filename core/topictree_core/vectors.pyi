import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_DIMENSIONS: int

def pack_vector(numbers: ArrayLike) -> bytes: ...
def sum_rows(
    table: NDArray[np.float32], rows: NDArray[np.int32], ends: NDArray[np.int64]
) -> NDArray[np.float64]: ...
def check_vector(vector: bytes, dimensions: int) -> int: ...
