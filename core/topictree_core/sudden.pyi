import numpy as np
from numpy.typing import NDArray

from topictree_core.corpus import Corpus

def sudden_uses(
    corpus: Corpus, slots: NDArray[np.int64], cut: int, fewest: int, rise: float
) -> NDArray[np.int64]: ...
