# The likelihood in the paper's path step: a document's words on every path, with its levels fixed.
#
# The m tokens of one level, of which r(w) are the word w with pseudo-count p(w), give a topic
#
#     product over w of rising(count(w) + p(w), r(w)) / rising(total + strength, m).
#
# Dividing each word's factor by rising(p(w), r(w)), which all paths share, makes it 1 wherever the
# count is 0. So only the entries of the words' sparse rows are touched.

cimport cython

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.paper.choice cimport Likelihood
from topictree_core.tree.paper.visit cimport Run
from topictree_core.tree.store cimport MAX_DEPTH


# The document's own path must be in view.
@cython.final
cdef class FixedLevels(Likelihood):
    # A topic's numerator is its product times the exponential of its logarithm.
    cdef Doubles products  # By level, then column.
    cdef Doubles logarithms  # By column.
    cdef double new_topics[MAX_DEPTH]  # By level: the fit of new topics on all levels below it.
    cdef double shortenings[MAX_DEPTH]  # By shortfall: what it adds to a fit.
    cdef Ints present  # Scratch: the runs that have tokens on one level.

    cdef void score_words(self, int level) noexcept nogil
    cdef void score_repeats(self, const Run* run, int level) noexcept nogil
    cdef void take_logarithms(self, int level) noexcept nogil
    cdef void find_ceilings(self) noexcept nogil
    cdef void shorten(self) noexcept nogil
    cdef double* products_of(self, int level) noexcept nogil
