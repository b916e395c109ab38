from libc.stdint cimport int32_t

from topictree_core.tree.learning cimport Tree


cdef int admit(Tree tree, int32_t slot) except -1
