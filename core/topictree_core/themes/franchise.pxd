# The restaurants above the documents. A document's table is a customer of the top restaurant or,
# if the document has a source, of that source's restaurant, whose tables are customers of the top.
#
# A source's customers with the same dish are interchangeable, so none records its table: one that
# leaves is taken from a table drawn in proportion to its size. themes.pxd explains the terms.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Blobs, Doubles, Ints, Longs
from topictree_core.random cimport Random


cdef struct SourceTable:
    int32_t dish
    int32_t customers


cdef struct Concentrations:
    double alpha  # Of each document.
    double kappa  # Of each source.
    double gamma  # Of the top.


# A document's next table serves dish k with probability  local * local[k] + top * top[k],
# and a new dish with probability  top * gamma.
cdef struct Blend:
    double local
    double top


@cython.final
cdef class Franchise:
    cdef Concentrations concentrations
    cdef bint learns_alpha, learns_gamma
    cdef int limit  # The most dishes that there can be.
    cdef double crowding  # Scales `price`; 0 leaves the plain Dirichlet process.
    cdef int dishes  # How many are in use.
    cdef int64_t price  # A new dish's weight is halved this many times.
    cdef int width  # Every dish in use is below this.
    # By dish: its theme's id, or 0 while it is too small to be shown. A theme that a person merged
    # keeps its dishes, so that no sampling can undo that: one has the id, and the rest ~ that dish.
    cdef Longs ids
    cdef Doubles top  # By dish: the top restaurant's customers.
    cdef int64_t top_total
    cdef Blobs sources  # By source: its SourceTables.
    cdef Ints lengths  # By number of tokens: how many documents have it.
    cdef int64_t document_tables

    cdef int source  # The one that `enter` chose, for `order` and `cancel`.
    cdef Doubles local  # By dish: that source's customers.
    cdef int64_t local_total

    cdef void enter(self, int source) noexcept nogil
    cdef int order(self, Random* random, int dish) except -1 nogil  # A document opens a table.
    cdef int cancel(self, Random* random, int dish) except -1 nogil  # It closes one.
    cdef int count_document(self, int length, int change) except -1 nogil
    cdef void add_to_top(self, int dish, int change) noexcept nogil
    cdef int spare_dish(self) noexcept nogil  # One that a new theme could take, or -1.
    cdef void narrow(self) noexcept nogil  # Lowers `width` as far as it can go.
    # Fills `width` places with the probability of each dish at a document's next table.
    cdef void predict(self, int source, double* probabilities) noexcept nogil
    cdef int draw_concentrations(self, Random* random, Longs sizes) except -1 nogil
    cdef int restore_source(self, int source, int32_t* orders) except -1 nogil


cdef inline Blend blend_of(Franchise franchise, int source, int64_t customers) noexcept nogil:
    cdef double top = 1 / (franchise.top_total + franchise.concentrations.gamma)
    if source == 0:
        return Blend(0, top)
    cdef double local = 1 / (customers + franchise.concentrations.kappa)
    return Blend(local, franchise.concentrations.kappa * local * top)
