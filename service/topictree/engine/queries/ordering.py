"""Tells news from the order of a backlog: if that is sorted by subject, each subject surges."""

from statistics import median

import numpy as np
from numpy.typing import NDArray

from topictree.engine import times
from topictree.engine.queries import subjects
from topictree.engine.queries.gist import spread
from topictree.engine.queries.significance import surprise
from topictree.engine.queries.surges import LEAST_RISE, LOOKBACK, paths_of
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State

_STRAYS = 0.1  # Of a run's dates, at each end.
_SLACK = 0.75  # A surge loses some of its score and its rise with its strays.
_FAR = 1 / 5  # Of the arrivals that are looked at.
_AROUND = 2 * LOOKBACK
_LOAD = 60 * times.SECOND
_BLOCK, _SAMPLE = 50, 2000
_UNLIKE = 0.75


class Timeline:
    """Some arrivals in the order of their own times."""

    def __init__(self, moments: NDArray[np.int64]) -> None:
        self._ranks = np.empty(len(moments), np.int64)
        self._ranks[np.argsort(moments, kind="stable")] = positions = np.arange(len(moments))
        far = np.abs(self._ranks - positions) > _FAR * len(moments)
        # In a sorted backlog, some of each subject are in their place by chance.
        sums = np.concatenate([[0], np.cumsum(far)])
        before = sums[positions] - sums[np.maximum(positions - _AROUND, 0)]
        after = sums[np.minimum(positions + _AROUND, len(far))] - sums[positions]
        self.misplaced = far | (np.minimum(before, after) > _STRAYS * min(_AROUND, len(far) / 2))
        """Those whose dates put them far from where they came, and those in the midst of such."""

    def has_surge(self, run: Slots, members: Slots, min_score: float) -> bool:
        """Whether a run surges by its dates too. It and all its series are given by position."""
        if self.misplaced[run[[0, -1]]].any():
            return False
        strays, ranks = int(_STRAYS * len(run)), self._ranks[members]
        first, last = np.sort(self._ranks[run])[[strays, -1 - strays]].tolist()
        count, length = np.count_nonzero((ranks >= first) & (ranks <= last)), last - first + 1
        earlier = np.count_nonzero(ranks < first)
        score = surprise(np.array(count), length, np.array(earlier), first)
        has_risen = count * first >= _SLACK * LEAST_RISE * earlier * length
        return bool(has_risen and score >= _SLACK * min_score)


def timelines(moments: NDArray[np.int64]) -> list[Timeline]:
    """If most came newest first, as many exports have them, time may run backwards too."""
    is_reversed = np.sign(np.diff(moments)).sum() < 0
    return [Timeline(moments), Timeline(-moments)] if is_reversed else [Timeline(moments)]


def in_sorted_load(state: State, slots: Slots, moments: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Flags each arrival if those just before it have no times to go by, and are unlike the whole.

    There is then no usual mix to depart from.
    """
    flags = np.zeros(len(slots), bool)
    ends = range(_BLOCK, len(slots), _BLOCK)
    spans = np.array([abs(moments[end - 1] - moments[max(end - LOOKBACK, 0)]) for end in ends])
    if not (at_once := np.flatnonzero(spans <= _LOAD)).size:
        return flags
    whole = spread(state, state.documents.live_slots(), _SAMPLE)
    leaf_ids = subjects.leaf_ids(state)[np.concatenate([whole, slots[: ends[-1]]])]
    _, branches = np.unique(paths_of(state, leaf_ids)[:, 0], return_inverse=True)
    everywhere, here = np.split(branches, [len(whole)])
    mix = np.bincount(everywhere, minlength=branches.max() + 1) / len(whole)

    def likeness(blocks: NDArray[np.int64]) -> list[float]:
        counts = (np.bincount(block, minlength=len(mix)) for block in blocks)
        return [float(np.minimum(it / _BLOCK, mix).sum()) for it in counts]

    # Blocks that are drawn from all over show how like the whole so few documents can be.
    least = _UNLIKE * median(likeness(everywhere[len(whole) % _BLOCK :].reshape(_BLOCK, -1).T))
    alike = likeness(here.reshape(-1, _BLOCK))
    for block in (at_once + 1).tolist():
        if median(alike[max(block - LOOKBACK // _BLOCK, 0) : block]) < least:
            flags[block * _BLOCK : (block + 1) * _BLOCK] = True
    return flags
