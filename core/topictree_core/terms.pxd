# A label is a few terms, and a term is one word or a phrase of several.

from libc.stdint cimport int32_t

from topictree_core.buffers cimport Blobs
from topictree_core.corpus cimport Corpus

cdef enum:
    PHRASE_WORDS = 3
    SHOWN_TERMS = 3
    LABEL_TERMS = 5  # Those that are not shown can tell two siblings apart.
    EXAMPLES = 8


cdef struct Term:
    int32_t words[PHRASE_WORDS]
    int32_t examples[EXAMPLES]  # The slots of documents that have it near their start.
    int length, example_count
    int holders  # How many documents of the topic's sample have it.
    bint turns  # Whether only its last word sets the topic apart.


cdef struct Label:  # The best term is the first.
    Term terms[LABEL_TERMS]
    int size, shown


cdef bint are_forms_of_one_word(Corpus corpus, int32_t first, int32_t second) noexcept nogil
cdef bint has_form_of(Corpus corpus, const Label* label, int32_t word) noexcept nogil
# Appends it to `kept` with its words spelled out, since their slots may be used again.
cdef int keep_label(Corpus corpus, const Label* label, Blobs kept) except -1 nogil
# The terms of the label that was kept at this index, and how many of them are shown.
cdef tuple kept_label(Blobs kept, Py_ssize_t at)
