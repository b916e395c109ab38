# A verdict is a text that only praises or only blames, such as "not good" or a row of angry faces.
# All of one kind are counted as one word, so that they make one topic and not one for each synonym.

from libc.stdint cimport uint64_t

from topictree.text.lexicon cimport USED, Lexicon, Opening
from topictree.text.word_table cimport Character, Word, hash_word

cdef enum:  # The lists of a lexicon of verdicts.
    PRAISE = 1
    CRITICISM = 2
    NEGATION = 4
    PADDING = 8

cdef enum:
    LONGEST_VERDICT = 16  # In words.
    NEGATION_REACH = 3  # As in "not at all good".


cdef inline bint is_emoji(Character it) noexcept nogil:
    """But no skin tone."""
    return 0x2600 <= it < 0x27C0 or it == 0x2B50 or (
        0x1F300 <= it < 0x1FB00 and not 0x1F3FB <= it <= 0x1F3FF
    )


cdef inline uint64_t verdict_of_words(Lexicon lexicon, const Opening* opening) noexcept nogil:
    """The bits of PRAISE and CRITICISM. Both, if the words say more than a verdict."""
    cdef uint64_t lists, found = 0
    cdef int at, negation = -1
    for at in range(opening.size):
        lists = lexicon.lists_of(opening.words[at].word, opening.words[at].hashed)
        if lists & (PRAISE | CRITICISM):
            if negation >= 0 and at - negation <= NEGATION_REACH:
                lists, negation = ~lists, -1
            found |= lists & (PRAISE | CRITICISM)
        elif lists & NEGATION:
            negation = at
        elif not lists and opening.words[at].use == USED:
            return PRAISE | CRITICISM
    return PRAISE | CRITICISM if found and negation >= 0 else found


cdef inline uint64_t verdict_of_emoji(
    Lexicon lexicon, const Character* at, const Character* end, uint64_t multiplier
) noexcept nogil:
    cdef uint64_t found = 0
    while at < end:
        if is_emoji(at[0]):
            found |= lexicon.lists_of(Word(at, 1, 0), hash_word(Word(at, 1, 0), multiplier))
        at += 1
    return found & (PRAISE | CRITICISM)
