import numpy as np
from numpy.typing import NDArray

from topictree_core.corpus import Corpus
from topictree_core.learner import Questions

class Search:
    def __init__(self, corpus: Corpus, questions: Questions) -> None: ...
    def cosines(self, slots: NDArray[np.int64]) -> NDArray[np.float64]: ...
    def best(
        self, allowed: NDArray[np.uint8], count: int, threads: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]: ...
