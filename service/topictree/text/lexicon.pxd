# Up to 64 named lists of words in one table, and the first words of a text to look up in it.

cimport cython
from libc.stdint cimport uint64_t

from topictree.text.word_table cimport Character, Word, WordTable, find_slot

cdef enum:
    OPENING_WORDS = 96

cdef enum Use:
    UNUSABLE  # Such as a number.
    STOPPED
    USED

cdef struct Met:
    Word word
    uint64_t hashed
    Use use

cdef struct Opening:
    Met words[OPENING_WORDS]
    int size


@cython.final
cdef class Lexicon:
    cdef readonly list names
    cdef Character* _characters
    cdef WordTable _table
    cdef uint64_t* _lists  # By a word's number in the table, from 1.

    cdef inline uint64_t lists_of(self, Word word, uint64_t hashed) noexcept nogil:
        """A bit for each list that has it."""
        return self._lists[find_slot(&self._table, word, hashed)[0]]


cdef uint64_t secret_multiplier() noexcept nogil  # For `hash_word`.
# The bit of the list whose function words the text plainly uses, or 0.
cdef uint64_t plain_language(Lexicon languages, const Opening* opening) noexcept nogil
# The same for a text that has a part in such a language, by the words that were counted in it.
cdef uint64_t second_language(Lexicon languages, const WordTable* counted) noexcept nogil
