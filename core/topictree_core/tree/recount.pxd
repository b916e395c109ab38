from topictree_core.gathering cimport Gathering
from topictree_core.tree.store cimport Store


cdef int check_nodes(Store tree) except -1
cdef int count_all(Store tree, Gathering gathering) except -1 nogil
