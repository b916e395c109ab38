"""Chooses documents that show what a topic is about, and that do not repeat each other."""

import numpy as np
from numpy.typing import NDArray

_MOST_OVERLAP = 0.5


def most_typical(
    size: int,
    owners: NDArray[np.int32],
    words: NDArray[np.int32],
    uses: NDArray[np.int32],
    total: int,
    count: int,
) -> list[int]:
    """The best `count` of `size` candidates, by position.

    Each of their terms has its candidate, its word, and how many of all `total` documents use that.
    """
    _, kinds, holders = np.unique(words, return_inverse=True, return_counts=True)
    # A word counts by how many of the other candidates have it, beyond its usual share.
    shares = (holders[kinds] - 1) / max(size - 1, 1)
    weights = shares * shares / (shares + 3 * uses / max(total, 1))
    lengths = np.bincount(owners, minlength=size)
    # A long text has more chances to hold such words.
    merits = np.bincount(owners, weights, size) / np.sqrt(lengths + len(words) / max(size, 1) + 1)
    ends = np.cumsum(lengths)
    chosen: dict[int, set[int]] = {}
    repeats = []
    for candidate in np.argsort(-merits, kind="stable").tolist():
        if len(chosen) == count:
            break
        own = set(words[ends[candidate] - lengths[candidate] : ends[candidate]].tolist())
        if any(len(own & it) > _MOST_OVERLAP * len(own | it) for it in chosen.values()):
            repeats.append(candidate)
        else:
            chosen[candidate] = own
    return [*chosen, *repeats][:count]
