# The tree's operations, with what teaching adds to each.

from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Longs
from topictree_core.tree.steering.advice cimport Advice, Lessons
from topictree_core.tree.steering.teaching cimport Teacher
from topictree_core.tree.uneven.showing cimport ShownTree


cdef class SteeredTree(ShownTree):
    cdef Lessons lessons
    cdef Teacher teacher
    cdef Advice advice  # That of `scorer`.
    cdef Longs expected  # By slot, in pairs: the topic id and the tag of a staged arrival.

    cdef int start_steering(self) except -1
    cdef int give_name(self, int64_t id, str name) except -1  # In the midst of an edit.
    cdef int fetch_pupils(self) except -1 nogil
