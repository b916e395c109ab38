# A document's likelihood on every path, new ones included, with its levels summed out at their
# prior shares. It is an approximation, and only ever proposes. It depends on the other documents
# alone, and not on where this one sits, as the Metropolis-Hastings ratio assumes.

cimport cython

from topictree_core.buffers cimport Ints
from topictree_core.tree.paper.choice cimport Likelihood
from topictree_core.tree.paper.visit cimport Run
from topictree_core.tree.scoring cimport Scoring


@cython.final
cdef class SummedLevels(Likelihood):
    # After the columns come the paths that inner topics name, by shortfall and then in order.
    cdef Scoring job
    cdef Ints memory, summands  # What `job` points into.

    cdef int describe_topics(self) except -1 nogil
    cdef int gather(self, const Run* runs, int size) except -1 nogil
