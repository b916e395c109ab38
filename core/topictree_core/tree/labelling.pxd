# The words that a topic's label is made of. Each is one that enough of its documents have.

from topictree_core.counts cimport Ranking
from topictree_core.tree.state cimport TreeState


cdef int rank_label_words(TreeState tree, int topic, Ranking* ranking) except -1 nogil
# Whether a sweep is still bringing documents into it, or into a topic below it.
cdef bint is_gathering(TreeState tree, int topic) noexcept nogil
