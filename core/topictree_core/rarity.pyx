"""What so few documents have that it could point to a person, and so stands for no topic.

The corpus runs ahead of the models, so ask between runs only, and store no answer.
"""

from libc.stdint cimport int32_t

from topictree_core.corpus cimport Corpus

from topictree_core.results import FEWEST_HOLDERS

cdef enum:
    SMALLEST_COLLECTION = 200  # In a smaller one, most words are rare.


cdef class Rarity:
    cdef Corpus corpus

    def __cinit__(self, Corpus corpus not None):
        self.corpus = corpus

    def is_rare(self, str word not None):
        is_large = self.corpus.document_count >= SMALLEST_COLLECTION
        return is_large and self.uses(word) < FEWEST_HOLDERS

    def common_terms(self, terms):
        """Without the rare ones. A rare phrase gives way to its last word that is not."""
        if self.corpus.document_count < SMALLEST_COLLECTION:
            return list(terms)
        kept = []
        for term in terms:
            words = [word for word in term.words if self.uses(word) >= FEWEST_HOLDERS]
            if len(words) == len(term.words) and term.holders >= FEWEST_HOLDERS:
                kept.append(term)
            elif words:
                kept.append(term._replace(words=(words.pop(),)))
        return kept

    cpdef int32_t uses(self, str word) except -1:
        cdef bytes text = word.encode()
        cdef int32_t slot = self.corpus.words.lookup(text, len(text))
        return self.corpus.uses.data[slot] if slot >= 0 else 0
