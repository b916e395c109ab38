import numpy as np
from numpy.typing import NDArray

def log_probability(
    words: NDArray[np.float64], prior: NDArray[np.float64], particles: int, seed: int
) -> float: ...
