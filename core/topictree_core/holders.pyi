from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topictree_core.corpus import Corpus

def shared_words(corpus: Corpus, slots: NDArray[np.int64], fewest: int) -> dict[str, int]: ...
def word_uses(
    corpus: Corpus, slots: NDArray[np.int64], words: Sequence[str]
) -> NDArray[np.int64]: ...
