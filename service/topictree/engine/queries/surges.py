"""Finds runs of arrivals of which a topic has far more than it had of those before."""

import numpy as np
from numpy.typing import NDArray

from topictree.engine.queries.significance import surprise

LONGEST_RUN = 10_000
"""In arrivals."""
SURGE = np.dtype(
    [
        ("topic_id", "i8"),
        ("first", "i8"),  # The run starts and ends with a document of the topic.
        ("last", "i8"),
        ("count", "i8"),
        ("expected", "f8"),
        ("score", "f8"),
    ]
)
_SIZES = np.unique(np.geomspace(4, 2048, 36).astype(int))
_LEAST_RISE = 3  # In a large stream, even a slight rise is no chance.


def find(
    topic_ids: NDArray[np.int64], earliest_first: int, earliest_last: int, min_score: float
) -> NDArray[np.void]:
    """Takes the topic of each arrival at one level, or 0. Runs are given as positions there."""
    positions = np.argsort(topic_ids, kind="stable")
    owners = topic_ids[positions]
    earlier = np.arange(len(owners)) - np.searchsorted(owners, owners)  # In the same topic.
    ends = np.flatnonzero((positions >= earliest_last) & (owners > 0))
    rows, columns = np.nonzero(earlier[ends, None] + 1 >= _SIZES)
    ends, counts = ends[rows], _SIZES[columns]
    starts = ends - counts + 1
    first, last = positions[starts], positions[ends]
    lengths = last - first + 1
    expected = earlier[starts] / np.maximum(first, 1) * lengths
    fit = (first >= earliest_first) & (lengths <= LONGEST_RUN) & (counts >= _LEAST_RISE * expected)
    surges = np.zeros(fit.sum(), SURGE)
    surges["topic_id"], surges["count"] = owners[ends[fit]], counts[fit]
    surges["first"], surges["last"], surges["expected"] = first[fit], last[fit], expected[fit]
    surges["score"] = surprise(
        *(column[fit].astype(float) for column in (counts, lengths, earlier[starts], first))
    )
    return surges[surges["score"] >= min_score]
