from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from topictree_core.corpus import Corpus

def sudden_uses(
    corpus: Corpus, slots: NDArray[np.int64], cut: int, step: int, fewest: int, rise: float
) -> NDArray[np.int64]: ...
def count_holders(corpus: Corpus, slots: NDArray[np.int64], words: Iterable[str]) -> list[int]: ...
def dense_runs(
    series: NDArray[np.int64],
    positions: NDArray[np.int64],
    sizes: NDArray[np.int64],
    earliest: int,
    recent: int,
    longest: int,
    rise: float,
) -> NDArray[np.int64]: ...
