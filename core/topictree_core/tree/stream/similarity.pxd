# How alike the leaves are. A leaf's profile is the root of each word's share in a sample of it,
# hashed with a sign into a short vector. Two leaves are as alike as the cosine of their profiles,
# once the whole collection's is taken out of both. With vectors, their directions count as well.

cimport cython
from libc.stdint cimport int16_t, int32_t

from topictree_core.buffers cimport Blobs, Doubles, Ints
from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.sample cimport Sample
from topictree_core.tree.uneven.kinship cimport Kinship

cdef enum:
    PROFILE_SIZE = 4096


@cython.final
cdef class Similarity:
    cdef TreeState tree
    cdef Sample sample
    cdef Blobs profiles  # By column: int16s of length about UNIT. Part of the state.
    cdef int size  # The number of leaves, which are indexed as in `leaf_columns` when measured.
    cdef Ints columns
    cdef Doubles cosines  # size by size
    cdef Doubles scratch
    cdef Kinship kinship  # Of the same leaves. None unless depths vary.

    # `counts` are by word of the sample.
    cdef int take_profile(self, int leaf, const int32_t* counts) except -1 nogil
    cdef int measure(self) except -1 nogil
    cdef int normalise(self) except -1 nogil
    cdef void blend_directions(self) noexcept nogil
    cdef const int16_t* profile_of(self, int leaf) except NULL nogil
