"""Lists of words as a collection stores them, and which language's list fits a text."""

import secrets
import zlib

cimport cython
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from topictree.text.word_table cimport (
    Character, Word, allocate, close_table, count_word, find_slot, hash_word, open_table,
)

cdef extern from *:
    int lowest_bit "__builtin_ctzll"(uint64_t) nogil

cdef enum:
    MOST_LISTS = 64
    LEAST_OF_A_PART = 6
    MOST_BYTES = 1 << 20
    FIRST_SYLLABLE = 0x3400

# Secret, so that no text can be written to make its words collide. It never shows in a bag.
cdef uint64_t MULTIPLIER = secrets.randbits(64) | 1


cdef uint64_t secret_multiplier() noexcept nogil:
    return MULTIPLIER


def pack_lists(lists):
    """A line for each, of its name and its words."""
    lines = [" ".join([name, *sorted(set(words))]) for name, words in lists.items()]
    return zlib.compress("\n".join(lines).encode()) if lines else b""


@cython.final
cdef class Lexicon:
    """Raises ValueError unless `pack_lists` made this, since a snapshot file could bring it."""

    def __cinit__(self, bytes packed not None):
        try:
            text = zlib.decompressobj().decompress(packed, MOST_BYTES).decode()
        except (zlib.error, UnicodeDecodeError):
            raise ValueError("a stored list of words is damaged") from None
        lines = [line.split(" ") for line in text.split("\n") if line]
        if len(lines) > MOST_LISTS:
            raise ValueError("a stored list of words is damaged")
        self.names = [line[0] for line in lines]
        cdef Py_ssize_t size = sum(map(len, lines))
        self._characters = <Character*> allocate(len(text), sizeof(Character))
        self._lists = <uint64_t*> allocate(size + 1, sizeof(uint64_t))
        memset(self._lists, 0, (size + 1) * sizeof(uint64_t))
        open_table(&self._table, size)
        cdef Character* at = self._characters
        cdef Word word
        cdef uint64_t hashed
        cdef Py_UCS4 character
        cdef int number
        for number, line in enumerate(lines):
            for spelling in line[1:]:
                word = Word(at, len(spelling), 0)
                for character in <str> spelling:
                    at[0] = character
                    at += 1
                hashed = hash_word(word, MULTIPLIER)
                count_word(&self._table, word, hashed)
                self._lists[find_slot(&self._table, word, hashed)[0]] |= <uint64_t> 1 << number

    def __dealloc__(self):
        free(self._characters)
        free(self._lists)
        close_table(&self._table)


cdef uint64_t plain_language(Lexicon languages, const Opening* opening) noexcept nogil:
    """A fifth of the words must be on its list, and two more must be only there than twice as
    many as are stop words only here. A word counts once, and the earlier list wins a tie."""
    cdef int theirs[MOST_LISTS]
    cdef int shared[MOST_LISTS]
    cdef int at, number, own = 0, words = 0, most = 0
    cdef uint64_t lists, best = 0
    cdef const Met* it
    for at in range(opening.size):
        own += opening.words[at].use == STOPPED and opening.words[at].word.length > 1
    if 3 * own > opening.size:  # Most prose in the collection's own language goes no further.
        return 0
    memset(theirs, 0, sizeof(theirs))
    memset(shared, 0, sizeof(shared))
    own = 0
    for at in range(opening.size):
        it = &opening.words[at]
        if it.use == UNUSABLE or it.word.length == 1 and it.word.characters[0] < FIRST_SYLLABLE:
            continue
        lists = languages.lists_of(it.word, it.hashed)
        if (lists or it.use == STOPPED) and came_before(opening, at):
            continue
        words, own = words + 1, own + (it.use == STOPPED)
        while lists:
            shared[lowest_bit(lists)] += it.use == STOPPED
            theirs[lowest_bit(lists)] += it.use == USED
            lists &= lists - 1
    for number in range(MOST_LISTS):
        at = theirs[number] + shared[number]
        if at > most and 5 * at >= words and theirs[number] >= 2 + 2 * (own - shared[number]):
            best, most = <uint64_t> 1 << number, at
    return best


cdef uint64_t second_language(Lexicon languages, const WordTable* counted) noexcept nogil:
    """Six of the distinct words, and a tenth of them, must be on its list."""
    cdef int theirs[MOST_LISTS]
    cdef int number, best = 0
    cdef uint64_t lists
    cdef Word word
    if counted.size < LEAST_OF_A_PART:
        return 0
    memset(theirs, 0, sizeof(theirs))
    for word in counted.words[:counted.size]:
        lists = languages.lists_of(word, hash_word(word, MULTIPLIER))
        while lists:
            theirs[lowest_bit(lists)] += 1
            lists &= lists - 1
    for number in range(MOST_LISTS):
        if theirs[number] > theirs[best]:
            best = number
    if theirs[best] < LEAST_OF_A_PART or 10 * theirs[best] < <int> counted.size:
        return 0
    return <uint64_t> 1 << best


cdef inline bint came_before(const Opening* opening, int at) noexcept nogil:
    cdef int earlier
    for earlier in range(at):
        if opening.words[earlier].hashed == opening.words[at].hashed:
            return True
    return False
