# Size control: splits leaves that hold two subjects, merges those that hold one, and regroups them.
#
# Each operation earns a bounded credit of work, and short steps are taken while any is left.

cimport cython
from libc.stdint cimport int64_t

from topictree_core.buffers cimport Ints
from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.budget cimport Budget
from topictree_core.tree.stream.merging cimport Merger
from topictree_core.tree.stream.regrouping cimport Regrouper
from topictree_core.tree.stream.similarity cimport Similarity
from topictree_core.tree.stream.splitting cimport Splitter
from topictree_core.tree.stream.sweeping cimport Sweeper


cdef struct Schedule:
    int64_t since_survey  # Operations.
    int64_t last_burst_search  # The sequence of the latest arrival at that time.
    int64_t examinations_due
    double turmoil  # From 0 in a steady stream to 1 when the latest arrivals are unlike the rest.


@cython.final
cdef class Reshaper:
    cdef TreeState tree
    cdef Budget budget
    cdef Sweeper sweeper
    cdef Similarity similarity
    cdef Regrouper regrouper
    cdef Merger merger
    cdef Splitter splitter
    cdef Schedule schedule
    cdef Ints latest  # Scratch, by column.
    cdef double seconds

    cdef int advance(self, int operations) except -1 nogil

    cdef bint step(self) except -1 nogil
    cdef int survey(self) except -1 nogil
    cdef double drift(self) except? -1 nogil
