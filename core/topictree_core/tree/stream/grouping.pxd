# Puts like topics together, by seating each topic as a document is seated.
#
# It goes down from the highest ancestor that can spare it, always into the child that it is most
# like, while that is more than a bar. If it comes to a leaf or to a peer, the two get a parent.
# Among too many siblings there is no bar. A parent whose children are not alike goes while it is
# small or recent; later only if the room is needed, since its id goes with it.

cimport cython

from topictree_core.buffers cimport Ints
from topictree_core.tree.store cimport Store
from topictree_core.tree.stream.likeness cimport Likeness


@cython.final
cdef class Grouper:
    cdef Store tree
    cdef Likeness likeness
    cdef Ints waiting  # Scratch.

    cdef int regroup(self) except -1 nogil
    # For a leaf to have children: the ancestor goes whose children are least alike, if one may.
    cdef bint make_room(self, int leaf) except -1 nogil
    cdef int remove_parent(self, int topic, int heir) except -1 nogil  # The heir gets its children.
    cdef bint has_namesake(self, int topic, int parent) noexcept nogil  # Among its children.

    cdef bint is_needless(self, int topic) except -1 nogil
    cdef double bar(self) noexcept nogil
    cdef bint may_remove(self, int topic) noexcept nogil
    cdef bint may_adopt(self, int heir, int topic) noexcept nogil
    cdef bint share_name(self, int topic, int other) noexcept nogil
    cdef double kinship(self, int topic) except? -1 nogil
    cdef bint reseat(self, int topic) except -1 nogil
    cdef int best_child(self, int topic, int parent) except -2 nogil
    cdef bint join(self, int topic, int other) except -1 nogil
    cdef bint move(self, int topic, int parent) except -1 nogil
    cdef int highest_place(self, int topic) noexcept nogil
    cdef bint is_overgrown(self, int topic, int other) noexcept nogil
    cdef bint came_later(self, int topic, int other) noexcept nogil
    cdef int height(self, int topic) noexcept nogil
    cdef int learned_children(self, int parent) noexcept nogil
