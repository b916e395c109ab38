"""A text's cues: which of the built-in stop words and a few signs it opens with.

The classifier of taught topics weighs them. They come from a closed list and have no order, so they
hold nothing personal. A replay reads them again, so these rules must not change.
"""

cimport cython
from libc.stdint cimport uint16_t, uint64_t

cdef enum:
    LENGTH = 200  # Characters of a text that are read.
    MOST_WORDS = 60_000
    FIRST_SYLLABLE = 0x3400  # From here to Hangul, each character is taken for a word.
    HANGUL = 0xAC00

cdef enum Sign:
    NUMBER, QUESTION, EXCLAMATION, MONEY, SIGNS


cdef inline uint64_t with_character(uint64_t hashed, Py_UCS4 character) noexcept:
    return (hashed ^ <uint64_t>character) * <uint64_t>0x100000001B3 + 1


@cython.final
cdef class CueReader:
    cdef uint64_t[::1] hashes  # Open addressing; 0 is free.
    cdef uint16_t[::1] numbers
    cdef uint64_t mask

    def __init__(self, stop_words):
        words = sorted(stop_words)[:MOST_WORDS]
        size = 4 << len(words).bit_length()
        self.hashes = memoryview(bytearray(8 * size)).cast("Q")
        self.numbers = memoryview(bytearray(2 * size)).cast("H")
        self.mask = size - 1
        cdef uint64_t hashed
        cdef Py_UCS4 character
        for number, word in enumerate(words, SIGNS):
            hashed = 0
            for character in <str>word:
                hashed = with_character(hashed, character)
            self.numbers[self.place_of(hashed)] = number
            self.hashes[self.place_of(hashed)] = hashed

    cdef Py_ssize_t place_of(self, uint64_t hashed) noexcept:
        cdef Py_ssize_t place = (hashed ^ hashed >> 29) & self.mask
        while self.hashes[place] and self.hashes[place] != hashed:
            place = (place + 1) & self.mask
        return place

    def of(self, str text not None):
        """Their numbers, rising, in 16 bits each."""
        cdef uint16_t found[2 * LENGTH + 2]
        cdef int count = 0
        cdef uint64_t hashed = 0, stem = 0  # Of the word so far, and of what preceded its "'".
        cdef Py_UCS4 character
        cdef bint stands_alone
        for character in <str>(text[:LENGTH].lower() + " "):
            stands_alone = FIRST_SYLLABLE <= character < HANGUL
            if hashed and character in "'’":
                stem, hashed = hashed, with_character(hashed, "'")
            elif character.isalpha() and not stands_alone:
                hashed = with_character(hashed, character)
            else:
                if hashed:
                    hashed = hashed if self.hashes[self.place_of(hashed)] else stem
                    count = self.with_word(found, count, hashed)
                hashed = stem = 0
                if stands_alone:
                    count = self.with_word(found, count, with_character(0, character))
                elif character.isdigit():
                    count = with_cue(found, count, NUMBER)
                elif character in "?？!！":
                    count = with_cue(found, count, QUESTION if character in "?？" else EXCLAMATION)
                elif character in "$€£¥":
                    count = with_cue(found, count, MONEY)
        return (<char*>found)[:2 * count]

    cdef int with_word(self, uint16_t* found, int count, uint64_t hashed) noexcept:
        cdef Py_ssize_t place = self.place_of(hashed)
        return with_cue(found, count, self.numbers[place]) if self.hashes[place] else count


cdef int with_cue(uint16_t* found, int count, uint16_t cue) noexcept:
    """Gives the new count."""
    cdef int later, at = 0
    while at < count and found[at] < cue:
        at += 1
    if at < count and found[at] == cue:
        return count
    for later in range(count, at, -1):
        found[later] = found[later - 1]
    found[at] = cue
    return count + 1
