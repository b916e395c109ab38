# A bag is a document's word counts as bytes. For each word, in order of first appearance:
# one byte of length, the word in UTF-8, and a count in two bytes, little-endian.

cdef struct BagWord:
    const char* text
    int length
    int count


cdef inline const char* read_word(const char* at, BagWord* word) noexcept nogil:
    """Reads one word of a bag that `count_tokens` accepted, and gives the next one's start."""
    word.length = <unsigned char>at[0]
    word.text = at + 1
    at += word.length + 1
    word.count = <unsigned char>at[0] + 256 * <unsigned char>at[1]
    return at + 2


cpdef int count_tokens(bytes bag) except -1
