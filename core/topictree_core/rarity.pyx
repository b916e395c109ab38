"""What so few documents have that it could point to a person, and so stands for no topic.

The corpus runs ahead of the models, so ask between runs only, and store no answer.
"""

from libc.stdint cimport int32_t, int64_t

from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of
from topictree_core.terms cimport PHRASE_WORDS

from topictree_core.results import Term

cdef enum:
    FEWEST = 5  # Documents that must have a word or phrase,
    SMALLEST_COLLECTION = 200  # once there are this many. Before that, most words are rare.
    SEARCHED = 20_000  # The latest arrivals, in which a phrase is looked for.

FEWEST_DOCUMENTS = FEWEST


cdef class Rarity:
    cdef Corpus corpus

    def __cinit__(self, Corpus corpus not None):
        self.corpus = corpus

    def is_rare(self, str word not None):
        return self.corpus.document_count >= SMALLEST_COLLECTION and self.uses(word) < FEWEST

    def common_terms(self, terms):
        """Without the rare ones. A rare phrase gives way to its most telling word that is not."""
        if self.corpus.document_count < SMALLEST_COLLECTION:
            return list(terms)
        kept = []
        for term in terms:
            words = [word for word in term.words if self.uses(word) >= FEWEST]
            if len(words) == len(term.words) and self.is_common_phrase(words, term.examples):
                kept.append(term)
            elif words:
                _, word = min([(self.uses(word), word) for word in words])
                kept.append(Term((word,), term.examples))
        return kept

    cdef int32_t find(self, str word) except -2:
        cdef bytes text = word.encode()
        return self.corpus.words.lookup(text, len(text))

    cdef int32_t uses(self, str word) except -1:
        cdef int32_t slot = self.find(word)
        return self.corpus.uses.data[slot] if slot >= 0 else 0

    cdef bint is_common_phrase(self, list words, list examples) except -1:
        """Of common words. The documents in `examples` are known to have it."""
        cdef int32_t phrase[PHRASE_WORDS]
        cdef int at, length = min(len(words), PHRASE_WORDS), found = 0
        cdef int64_t before = max(self.corpus.arrivals - SEARCHED, 0)
        cdef const int64_t* sequences = self.corpus.sequences.data
        cdef Py_ssize_t slot
        if length == 1 or len(examples) >= FEWEST:
            return True
        for at in range(length):
            phrase[at] = self.find(words[at])
        for slot in examples:
            self.corpus.check(slot)
            found += sequences[slot] <= before
        with nogil:
            for slot in range(self.corpus.documents.size):
                if sequences[slot] > before:
                    found += has_phrase(document_at(self.corpus, slot), phrase, length)
                    if found == FEWEST:
                        return True
        return False


cdef bint has_phrase(const Document* document, const int32_t* phrase, int length) noexcept nogil:
    cdef int32_t word
    cdef int matched = 0
    for word in tokens_of(document)[:document.length]:
        if word == phrase[matched]:
            matched += 1
            if matched == length:
                return True
        elif matched and word != phrase[matched - 1]:  # A word has one place in a document.
            return False
    return False
