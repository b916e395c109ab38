"""Reads and sets what the themes keep to themselves."""

import numpy as np

from topictree_core.buffers cimport Doubles
from topictree_core.counts cimport Entry, Row
from topictree_core.themes.smoothing cimport Smoothing
from topictree_core.themes.themes cimport Themes


def set_eta(Themes themes not None, double eta):
    """Each word's pseudo-count under the preset `paper`."""
    themes.strength = eta


def set_tolerance(Themes themes not None, double tolerance):
    themes.visit.tolerance = tolerance


def dense_counts(Themes themes not None, int source=0):
    """The vocabulary; the themes' counts, and their weights in a new document; the words' prior."""
    cdef const Row* rows = themes.counts.rows
    cdef const Entry* entry
    cdef Smoothing smoothing = themes.smoothing()
    cdef Doubles prior = Doubles()
    cdef int word
    used = [word for word in range(themes.counts.row_capacity) if rows[word].frequency]
    counts = np.zeros((themes.franchise.width, len(used)))
    for index, word in enumerate(used):
        for entry in rows[word].entries[:rows[word].size]:
            counts[entry.column, index] = entry.count
    prior.grow(themes.franchise.width)
    themes.franchise.predict(source, prior.data)
    live = counts.any(axis=1)
    return (
        [themes.corpus.text_of(word) for word in used],
        counts[live],
        themes.franchise.concentrations.alpha * np.frombuffer(prior.dump())[live],
        smoothing.flat + smoothing.slope * counts.sum(axis=0),
    )
