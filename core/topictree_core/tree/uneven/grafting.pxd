# Under `variable_depth`, a topic's level in the arrays may be deeper than the one that it is shown
# on. Before a person's edit, this brings the topics concerned to levels at which it can be made.
# Nothing that is shown changes, and seats go stale.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.tree.steering.steered cimport SteeredTree


@cython.final
cdef class Grafter:
    cdef SteeredTree tree
    cdef int bottom

    # To a level no deeper than this, which must not be above the one that it is shown on.
    cdef int lift(self, int topic, int level) except -1
    cdef int sink(self, int topic, int level) except -1  # To one no higher, if its children fit.
    cdef int hang(self, int topic, int parent) except -1  # Directly below a column above it.
    cdef int open_below(self, int column, int level) except -1  # Hidden ones, down to that level.
    cdef int height(self, int topic) except -1  # The levels that are shown below it.
    cdef int largest_leaf(self, int topic) noexcept
    # Leaves below it the documents that are shown there and no others, for when it goes elsewhere.
    cdef int release(self, int topic) except -1

    cdef int rehang(self, int topic, int parent, dict below) except -1
    cdef int reseat(self, int32_t slot, int under, int avoided) except -1
    cdef int pour(self, int source, int target) except -1
    cdef int count_documents(self) except -1
