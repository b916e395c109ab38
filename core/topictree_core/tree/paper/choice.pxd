# The paths open to a visited document, with a log score for each, and a draw among them.

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.paper.visit cimport Visit
from topictree_core.tree.store cimport Store


# The log likelihood of a visited document's words on each path, up to a constant.
cdef class Likelihood:
    cdef Store tree
    cdef Visit visit
    cdef Doubles ceilings  # By a path's name: at least its fit.

    cdef int score(self) except -1 nogil  # Comes first, and fills `ceilings`.
    cdef double fit(self, int name) noexcept nogil


@cython.final
cdef class Choice:
    cdef Store tree
    cdef Visit visit
    cdef Ints paths  # Named as in visit.pxd.
    cdef Doubles priors  # By name: the prior probability of the path.
    cdef double stop, go_on  # The Beta on the share of an inner topic's documents that stop there.
    cdef Doubles weights  # By position in `paths`, and then the long shots' together.

    # In proportion to (prior * likelihood) ** sharpness.
    cdef int draw(self, Likelihood likelihood, double sharpness) except -1 nogil
    cdef double log_prior(self, int name) noexcept nogil

    cdef int list_paths(self) except -1 nogil
    # The topics where paths end, which count as leaves; of so high a standing.
    cdef int count_ends(self, int64_t least) noexcept nogil
    cdef bint takes_more(self, int leaf, int64_t least) noexcept nogil
    cdef int64_t standing(self, int leaf) noexcept nogil
    cdef int64_t least_standing(self) noexcept nogil


cdef inline double log_floor(double x) noexcept nogil:
    """Read as an integer, a double is the chord under its own log2 across each octave."""
    cdef int64_t bits
    memcpy(&bits, &x, 8)
    return (bits - 0x3FF0000000000000LL) * (0.6931471805599453 / 4503599627370496.0)


cdef inline double log_ceiling(double x) noexcept nogil:
    return log_floor(x) + 0.06
