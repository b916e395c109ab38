# Finds a label in a sample of documents.
#
# A document has its words in the order in which they first came, so its phrases can be read from
# it, less their stop words. What was never counted, such as a signature, cannot reach a label.
#
# A word's worth is log(its share of the sample / its share of the collection) ^ 1.5. It gains by
# coming early, as a subject does. It loses by being common in other branches, as the product's name
# is. A phrase has the worth of its best word and half that of the next, times a bonus. It gains if
# its words are common outside it too, and loses if it is mostly a fragment of one longer phrase.
#
# Terms are taken one at a time, by worth times the documents that have them. A document that has an
# earlier term counts for little, so the terms of a mixed topic, such as a branch, stand for its
# different parts. In a leaf, later terms must be about as telling as the first. What the siblings
# say too counts for little in the first term, and for more in later ones, which give it context.
#
# Counting the sample is most of the work, and few arrivals change a topic's sample. So its common
# words and phrases are kept, and only weighed again. No label depends on what was kept.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from topictree_core.buffers cimport Blobs, Ints
from topictree_core.corpus cimport Corpus
from topictree_core.counts cimport WordCounts
from topictree_core.terms cimport Label

cdef enum:
    SAMPLED = 128  # Documents.

cdef enum Place:  # Of a column, as seen from the topic.
    ELSEWHERE  # In another top-level topic.
    KINDRED
    SIBLING
    INSIDE

cdef struct Surroundings:
    const uint8_t* places  # By column. NULL if the counts do not follow the documents' homes.
    int64_t documents[4]  # By place.
    bint is_branch


@cython.final
cdef class Phrases:
    cdef Corpus corpus
    cdef WordCounts counts
    cdef Blobs summaries  # By topic, of its latest sample. Drop them when a document is shortened.
    cdef Ints marks  # Scratch: two bytes for each word, which are zero between calls.

    # It tends the summaries, so readers hold the GIL.
    cdef int find(
        self, int topic, const int32_t* slots, int size, const Surroundings* around, Label* label
    ) except -1 nogil
