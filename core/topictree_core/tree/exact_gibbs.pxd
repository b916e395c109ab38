# The likelihood in the paper's path step: a document's words on every path, with its levels fixed.
#
# The m tokens of one level, of which r(w) are the word w with pseudo-count p(w), give a topic
#
#     product over w of rising(count(w) + p(w), r(w)) / rising(total + strength, m).
#
# Dividing each word's factor by rising(p(w), r(w)), which all paths share, makes it 1 wherever the
# count is 0. So only the entries of the words' sparse rows are touched.

cimport cython

from topictree_core.buffers cimport Doubles
from topictree_core.tree.exact_visit cimport Run, Visit
from topictree_core.tree.state cimport TreeState


@cython.final
cdef class FixedLevels:
    cdef TreeState tree
    cdef Visit visit
    cdef Doubles products  # By column: the factors that are not yet in the logarithms.

    # By column, for the path that it names. The document's own path must be in view.
    cdef int score(self, double* fits) except -1 nogil
    cdef void score_words(self, int level, double* fits) noexcept nogil
    cdef void score_repeats(self, const Run* run, int level, double* fits) noexcept nogil
    cdef void take_logarithms(self, int level, double* fits) noexcept nogil
