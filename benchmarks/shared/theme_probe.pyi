import numpy as np
from numpy.typing import NDArray

from topictree_core.themes import Themes

def set_eta(themes: Themes, eta: float) -> None: ...
def set_tolerance(themes: Themes, tolerance: float) -> None: ...
def dense_counts(
    themes: Themes, source: int = 0
) -> tuple[list[str], NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]: ...
