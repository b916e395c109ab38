from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

class FlatTopics:
    def __init__(
        self,
        documents: Iterable[Iterable[int]],
        vocabulary: int,
        size: int,
        *,
        alpha: float,
        eta: float,
        gamma: float,
        seed: int,
    ) -> None: ...
    def sweep(self, sweeps: int, length: int) -> None: ...
    def topic_sizes(self) -> list[int]: ...
    def word_counts(self) -> NDArray[np.int32]: ...
    def log_joint(self) -> float: ...
    def restart(self, topics: ArrayLike, choices: ArrayLike) -> None: ...
