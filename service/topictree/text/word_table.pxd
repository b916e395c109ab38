# Counts the words of one text. A word points into the text and is never copied.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memset

ctypedef uint32_t Character

cdef struct Word:
    const Character* characters
    uint32_t length
    uint32_t count

cdef struct WordTable:
    # Words in order of first appearance. A slot holds an index into them from 1, or 0 if free.
    Word* words
    uint32_t* slots
    uint32_t size
    uint32_t mask


cdef inline void* allocate(size_t count, size_t size) except NULL:
    cdef void* block = malloc(count * size + 1)
    if block == NULL:
        raise MemoryError()
    return block


cdef inline uint32_t mask_for(Py_ssize_t most_words) noexcept nogil:
    cdef uint32_t mask = 15
    while mask < 2 * most_words:
        mask = 2 * mask + 1
    return mask


cdef inline int open_table(WordTable* table, Py_ssize_t most_words) except -1:
    table.words = <Word*> allocate(most_words, sizeof(Word))
    table.slots = <uint32_t*> allocate(mask_for(most_words) + 1, sizeof(uint32_t))
    clear_table(table, most_words)
    return 0


cdef inline void clear_table(WordTable* table, Py_ssize_t most_words) noexcept nogil:
    """Uses only as many slots as this text can need, so a short text is quick to clear."""
    table.size = 0
    table.mask = mask_for(most_words)
    memset(table.slots, 0, (table.mask + 1) * sizeof(uint32_t))


cdef inline void close_table(WordTable* table) noexcept:
    free(table.words)
    free(table.slots)


cdef inline uint64_t hash_word(Word word, uint64_t multiplier) noexcept nogil:
    cdef uint64_t hashed = 0
    cdef uint32_t index
    for index in range(word.length):
        hashed = (hashed + word.characters[index]) * multiplier
        hashed ^= hashed >> 32
    return hashed


cdef inline uint32_t* find_slot(const WordTable* table, Word word, uint64_t hashed) noexcept nogil:
    """The word's slot, or the free one that it would take."""
    cdef const Word* held
    while table.slots[hashed & table.mask]:
        held = &table.words[table.slots[hashed & table.mask] - 1]
        if held.length == word.length and not memcmp(
            held.characters, word.characters, word.length * sizeof(Character)
        ):
            break
        hashed += 1
    return &table.slots[hashed & table.mask]


cdef inline void count_word(WordTable* table, Word word, uint64_t hashed) noexcept nogil:
    cdef uint32_t* slot = find_slot(table, word, hashed)
    if not slot[0]:
        table.words[table.size] = word
        table.size += 1
        slot[0] = table.size
    table.words[slot[0] - 1].count += 1


cdef inline Py_ssize_t write_bag(const WordTable* table, uint8_t* bag) noexcept nogil:
    """Writes the format of topictree_core.bag, and gives its length."""
    cdef uint8_t* at = bag
    cdef uint8_t* entry
    cdef Word word
    cdef uint32_t index
    for word in table.words[:table.size]:
        entry = at
        at += 1
        for index in range(word.length):
            at += write_utf8(word.characters[index], at)
        entry[0] = at - entry - 1
        at[0], at[1] = word.count & 0xFF, word.count >> 8
        at += 2
    return at - bag


cdef inline int write_utf8(Character character, uint8_t* target) noexcept nogil:
    cdef int index, length = 2 + (character >= 0x800) + (character >= 0x10000)
    if character < 0x80:
        target[0] = character
        return 1
    for index in range(length - 1, 0, -1):
        target[index] = 0x80 | (character & 0x3F)
        character >>= 6
    target[0] = (0xFF00 >> length) | character
    return length
