# The first texts of a flood or a new subject join whichever theme is nearest. Each makes it fit
# the next one better, so moves of one table at a time never leave, and the theme is taken over.
#
# So when a theme suddenly grows, its words in the latest arrivals are weighed as one block. They
# leave for a new theme if that is more probable. The id and the name stay with the earlier words.
# Nothing here outlasts a call of `part`.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Ints, Longs
from topictree_core.learner cimport Learner
from topictree_core.themes.smoothing cimport Smoothing
from topictree_core.themes.visit cimport Visit

cdef enum:
    # Newcomers are weighed if they have so many tables of late, at so many times their old rate.
    FEWEST_TABLES = 8
    SURGE = 3


@cython.final
cdef class Offshoots:
    cdef Visit visit
    cdef Ints latest  # The slots of the latest arrivals.
    cdef Longs words, tables  # By dish, in those.
    cdef Ints block  # Their tokens that have the dish being weighed.
    cdef Ints seen  # By word: how often it has come so far in `block`.

    cdef int part(self, Learner learner, Smoothing smoothing) except -1 nogil
    cdef Py_ssize_t count_latest(self, Learner learner) except -1 nogil
    cdef int gather_block(self, Learner learner, int dish) except -1 nogil
    cdef double gain(self, int dish, const Smoothing* smoothing) noexcept nogil
    cdef int move_block(self, Learner learner, int dish, Smoothing smoothing) except -1 nogil
