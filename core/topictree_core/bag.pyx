"""Word counts as bytes: the form in which the log stores a document and the core takes it."""

MAX_WORD_BYTES = 255
MAX_TOKENS = 65535


cpdef int count_tokens(bytes bag) except -1:
    """The sum of the counts. Raises ValueError unless the bag is well formed."""
    cdef const char* at = bag
    cdef const char* end = at + len(bag)
    cdef BagWord word
    cdef long long tokens = 0
    while at < end:
        if at[0] == 0 or end - at < <unsigned char>at[0] + 3:
            raise ValueError("malformed word counts: bad word length")
        at = read_word(at, &word)
        if word.count == 0:
            raise ValueError("malformed word counts: a count of zero")
        tokens += word.count
    if tokens > MAX_TOKENS:
        raise ValueError(f"a document has at most {MAX_TOKENS} words, not {tokens}")
    return tokens


def pack_bag(counts):
    pieces = bytearray()
    for word, count in counts.items():
        text = word.encode()
        if not 0 < len(text) <= MAX_WORD_BYTES:
            raise ValueError(f"a word has 1 to {MAX_WORD_BYTES} bytes, not {len(text)}")
        if not 0 < count <= MAX_TOKENS:
            raise ValueError(f"a word's count is from 1 to {MAX_TOKENS}, not {count}")
        pieces.append(len(text))
        pieces += text
        pieces.append(count & 255)
        pieces.append(count >> 8)
    bag = bytes(pieces)
    count_tokens(bag)
    return bag


def unpack_bag(bytes bag not None):
    count_tokens(bag)
    cdef const char* at = bag
    cdef const char* end = at + len(bag)
    cdef BagWord word
    counts = {}
    while at < end:
        at = read_word(at, &word)
        counts[word.text[:word.length].decode()] = word.count
    return counts
