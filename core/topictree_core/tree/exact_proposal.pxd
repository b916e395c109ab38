# A document's likelihood on every path, new ones included, with its levels summed out at their
# prior shares. It is an approximation, and only ever proposes. It depends on the other documents
# alone, and not on where this one sits, as the Metropolis-Hastings ratio assumes.

cimport cython

from topictree_core.buffers cimport Ints
from topictree_core.tree.exact_visit cimport Run, Visit
from topictree_core.tree.scoring cimport Scoring
from topictree_core.tree.state cimport TreeState


@cython.final
cdef class SummedLevels:
    cdef TreeState tree
    cdef Visit visit
    cdef Scoring job  # The new path below the i-th topic in order is the leaf `node_count + i`.
    cdef Ints memory  # What `job` points into.

    cdef int score(self, double* fits) except -1 nogil  # By column, for the path that it names.
    cdef int describe_topics(self) except -1 nogil
    cdef void gather(self, const Run* runs, int size) noexcept nogil
