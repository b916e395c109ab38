import numpy as np
from numpy.typing import NDArray

def locate(text: str, words: NDArray[np.uint32], backwards: bool = False) -> NDArray[np.int32]: ...
def stretches(
    text: str, words: NDArray[np.uint32], chosen: NDArray[np.uint8]
) -> list[list[int]]: ...
