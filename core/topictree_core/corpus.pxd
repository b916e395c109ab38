# The documents and the vocabulary, stored once for both models.
#
# Adds enter at once, ahead of the models. Deletes free nothing until `settle`, when both models
# have passed them. Which slot a word or document gets therefore depends on how operations were
# batched, and no result may: order by `sequences`, and identify words by `fingerprints`.
#
# The models learn while later documents are added. So they may read only the documents that they
# have reached, with their words, and must expect the arrays' sizes to rise at any moment.

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from topictree_core.buffers cimport Blobs, Ints, Longs
from topictree_core.strings cimport Strings
from topictree_core.vectors cimport vector_in


cdef struct Document:
    int32_t source  # From 1 in order of first appearance; 0 is no source.
    int32_t title_length  # How many of its first different words are its title's.
    int32_t length  # The number of tokens that follow this header.


cdef inline int32_t* tokens_of(const Document* document) noexcept nogil:
    """Word slots in order of first appearance, with a word's repeats side by side."""
    return <int32_t*>(document + 1)


@cython.final
cdef class Corpus:
    cdef Blobs documents
    cdef Blobs vectors  # By slot, as far as the last document that had one.
    cdef readonly int dimensions  # Of each vector; 0 if there are none.
    cdef Longs sequences  # By slot: the how-manyth arrival it was, from 1; 0 when free.
    cdef readonly int64_t arrivals, document_count, vocabulary_size
    cdef Strings words
    cdef Longs fingerprints  # By word: a hash of its text.
    cdef Ints uses  # By word: how many documents hold it.
    cdef Ints free_documents, free_words
    cdef set doomed  # Deleted documents that `settle` will free.
    cdef Ints dead_words  # Words that lost their last use since `settle`.

    # Whether adding this document would leave every array where it is.
    cdef bint has_room(self, bytes bag, bytes vector) noexcept
    cdef void prefetch_words(self, const char* at, const char* end) noexcept nogil
    cdef int32_t intern(self, const char* text, int length) except -1 nogil
    cdef int count_uses(self, const Document* document, int change) except -1 nogil
    cdef int check(self, Py_ssize_t slot) except -1  # KeyError unless a document is there
    cdef int load_words(self) except -1 nogil
    cdef int load_documents(self, int source_count) except -1 nogil
    cdef int check_vectors(self) except -1 nogil
    cdef str text_of(self, int32_t word)
    cdef Blobs parse(self, bags, sources, title_lengths, Ints totals, Ints strangers)
    cdef Blobs without(self, int32_t slot, const char* dropped)
    cdef void carry_title(self, int32_t slot, Document* kept) noexcept
    cdef int overwrite(self, int32_t slot, const Document* kept) except -1


cdef inline Document* document_at(Corpus corpus, int32_t slot) noexcept nogil:
    return <Document*>corpus.documents.data[slot]


cdef inline const int8_t* vector_at(Corpus corpus, int32_t slot) noexcept nogil:
    """NULL if the document has none. vectors.pxd has the form."""
    return vector_in(corpus.vectors, slot)
