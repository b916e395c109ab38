# A text's outline is its words in order, stop words too, each in 32 bits: a hash and some flags.
# Repeated passages are found in outlines. They are stored, so the hash must never change.

from libc.stdint cimport uint32_t

cpdef enum Flag:
    ENDS_LINE = 1
    ENDS_SENTENCE = 2
    ENDS_LABEL = 4  # A colon follows.
    COUNTED = 8  # It is in the text's bag.
    NUMBERED = 16  # It has a digit, so it may differ in each copy of a passage.
    IGNORED = 32  # It belongs to a repeated passage. The tokeniser never sets this.

cdef enum:
    FLAG_BITS = 6
    LONGEST_OUTLINE = 2000


cdef inline uint32_t with_character(uint32_t hashed, uint32_t character) noexcept nogil:
    """One step of a word's hash, which starts at 0. The flags replace its lowest bits."""
    hashed = (hashed + character + 1) * <uint32_t> 0x9E3779B1
    return hashed ^ (hashed >> 15)


cdef inline uint32_t without_flags(uint32_t word) noexcept nogil:
    return word >> FLAG_BITS << FLAG_BITS


cdef inline uint32_t hash_of_text(str word) noexcept:
    cdef uint32_t hashed = 0
    cdef Py_UCS4 character
    for character in word:
        hashed = with_character(hashed, character)
    return without_flags(hashed)


cdef inline uint32_t ending_of(const uint32_t* at) noexcept nogil:
    """The flag that this character, which is between words, gives to the word before it."""
    if at[0] == c"\n" or at[0] == c"\r":
        return ENDS_LINE
    if at[0] == c":":  # But not in 12:30 or std::map.
        return 0 if c"0" <= at[1] <= c":" or (at - 1)[0] == c":" else ENDS_LABEL
    if at[0] == c"!" or at[0] == c"?" or at[0] == 0x3002 or (at[0] == c"." and at[1] <= c" "):
        return ENDS_SENTENCE
    return 0


cdef struct Outline:
    uint32_t* words
    int length, most  # `most` is 0 if no outline is wanted.
    bint is_open  # Whether the last of `words` is the last word that the scanner has met.


cdef inline void note_word(
    Outline* outline, const uint32_t* characters, int length, uint32_t flags
) noexcept nogil:
    cdef uint32_t character, hashed = 0
    outline.is_open = outline.length < outline.most
    if outline.is_open:
        for character in characters[:length]:
            hashed = with_character(hashed, character)
            flags |= NUMBERED * (c"0" <= character <= c"9")
        outline.words[outline.length] = without_flags(hashed) | flags
        outline.length += 1


cdef inline void note_separator(Outline* outline, const uint32_t* at) noexcept nogil:
    if outline.is_open and at[0] != c" ":
        outline.words[outline.length - 1] |= ending_of(at)


cdef inline void end_outline(Outline* outline) noexcept nogil:
    if outline.is_open:
        outline.words[outline.length - 1] |= ENDS_LINE
