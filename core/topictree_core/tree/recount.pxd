from topictree_core.gathering cimport Gathering
from topictree_core.tree.state cimport TreeState


cdef int check_nodes(TreeState tree) except -1
cdef int count_all(TreeState tree, Gathering gathering) except -1 nogil
