"""The probability of a document under fixed topics, by a particle filter over its words' topics."""

import numpy as np

from libc.stdint cimport uint64_t

from topictree_core.maths cimport log, mix
from topictree_core.random cimport Random, uniform


def log_probability(const double[:, ::1] words, prior, int particles, uint64_t seed):
    """`words` has each word's probability in each topic, and `prior` the topics' pseudo-counts."""
    cdef double[:, ::1] counts = np.tile(np.asarray(prior, float), (particles, 1))
    cdef double[:, ::1] children = np.empty_like(counts)
    cdef double[::1] sums = np.sum(counts, axis=0)
    cdef double total = 0, strength = np.sum(prior), mass, passed, mark
    cdef Random random = Random(mix(seed))
    cdef int seen, parent, child, topic, k, topics = counts.shape[1]
    if words.shape[1] != topics or particles < 1:
        raise ValueError("there must be particles, and one pseudo-count for each topic")
    for seen in range(words.shape[0]):
        mass = 0
        for topic in range(topics):
            mass += sums[topic] * words[seen, topic]
            sums[topic] = 0
        total += log(mass / particles / (strength + seen))
        # Each child takes a parent and a topic from its own slice of the mass.
        parent, topic, passed = 0, 0, counts[0, 0] * words[seen, 0]
        for child in range(particles):
            mark = (child + uniform(&random)) * mass / particles
            while passed < mark and (parent + 1 < particles or topic + 1 < topics):
                topic += 1
                if topic == topics:
                    parent, topic = parent + 1, 0
                passed += counts[parent, topic] * words[seen, topic]
            for k in range(topics):
                children[child, k] = counts[parent, k]
                sums[k] += counts[parent, k]
            children[child, topic] += 1
            sums[topic] += 1
        counts, children = children, counts
    return total
