# A document's shares of the themes that are shown, from its seating or by inference.
# A Tally belongs to one caller, so that several threads can ask at once.

cimport cython

from topictree_core.buffers cimport Doubles, Ints, Longs
from topictree_core.themes.franchise cimport Franchise
from topictree_core.themes.seat cimport Seat


@cython.final
cdef class Tally:
    cdef Franchise franchise
    cdef Doubles words  # By dish, for the present document.
    cdef Ints dishes  # Those that have any.
    # The finished documents' shares, end to end.
    cdef Longs ids
    cdef Doubles shares
    cdef Longs ends

    cdef int count(self, int dish, double words) except -1 nogil
    cdef int count_seat(self, const Seat* seat, int length) except -1 nogil
    cdef int finish(self) except -1 nogil
    cdef list as_lists(self)
    cdef tuple as_columns(self)
