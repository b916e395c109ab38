"""Reads and sets what the themes keep to themselves."""

import numpy as np

from topictree_core.buffers cimport Doubles
from topictree_core.corpus cimport document_at
from topictree_core.counts cimport Entry, Row
from topictree_core.maths cimport lgamma, log, log_rising
from topictree_core.themes.franchise cimport Concentrations
from topictree_core.themes.seat cimport Seat, table_of
from topictree_core.themes.smoothing cimport Smoothing
from topictree_core.themes.themes cimport Themes


def set_eta(Themes themes not None, double eta):
    """Each word's pseudo-count under the preset `paper`."""
    themes.strength = eta


def set_tolerance(Themes themes not None, double tolerance):
    themes.visit.tolerance = tolerance


def split_or_merge(Themes themes not None, int times, double bias=1):
    """That move alone. A `bias` makes it wrong, by scaling the weight that it gives a new theme."""
    cdef double gamma = themes.franchise.concentrations.gamma
    themes.franchise.concentrations.gamma = gamma * bias
    for _ in range(times):
        themes.splits.split_or_merge(themes, themes.smoothing())
    themes.franchise.concentrations.gamma = gamma
    themes.review()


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


def log_joint(Themes themes not None):
    """Of the words, their tables and the tables' themes, given the concentrations.

    For the preset `paper`, and documents with no source.
    """
    cdef Concentrations now = themes.franchise.concentrations
    cdef Smoothing smoothing = themes.smoothing()
    cdef double total = -log_rising(now.gamma, themes.franchise.top_total)
    cdef const Seat* seat
    cdef const Row* row
    cdef const Entry* entry
    cdef int slot, length, token, dish
    for slot in themes.members.data[:themes.members.size]:
        seat, length = <Seat*>themes.seats.data[slot], document_at(themes.corpus, slot).length
        sizes = [0] * seat.tables
        for token in range(length):
            sizes[table_of(seat, token)] += 1
        total += sum([log(now.alpha) + lgamma(size) for size in sizes])
        total -= log_rising(now.alpha, length)
    for dish in range(themes.franchise.width):
        if themes.franchise.top.data[dish]:
            total += log(now.gamma) + lgamma(themes.franchise.top.data[dish])
            total -= log_rising(smoothing.total, themes.counts.columns[dish].total)
    for row in themes.counts.rows[:themes.counts.row_capacity]:
        for entry in row.entries[:row.size]:
            total += log_rising(smoothing.flat, entry.count)
    return total
