# The tree's operations, with what teaching adds to each.

from libc.stdint cimport int32_t

from topictree_core.buffers cimport Longs
from topictree_core.tree.steering.advice cimport Advice, Lessons
from topictree_core.tree.steering.marking cimport MarkedTree
from topictree_core.tree.steering.teaching cimport Teacher


cdef class SteeredTree(MarkedTree):
    cdef Lessons lessons
    cdef Teacher teacher
    cdef Advice advice  # That of `scorer`.
    cdef Longs expected  # By slot, in pairs: the topic id and the tag of a staged arrival.

    cdef int start_steering(self) except -1
