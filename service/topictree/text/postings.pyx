"""An inverted index with positions: for each piece of text, every place where it stands.

A piece is a run of letters, numbers and marks, or else one character: a sign, or a letter of a
script whose words run together. White space is a piece too, except between two runs, where it goes
without saying. So a text has a query's pieces in a row just if it has the query, whatever the
amount of white space, and with no run cut at either end.

Texts are numbered from 0 as they are added, and a place is `text << 32 | pieces before it`.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memchr

from topictree_core.buffers cimport blob_length, out_of_memory, reserve
from topictree_core.strings cimport Strings

from topictree.text.scanner import Kind

cdef enum:
    ALONE, JOINS, SPACE  # How a character takes part in a piece.

cdef enum:
    # Two bytes that UTF-8 never has.
    END = 0xFE  # Ends a text.
    TOKEN = 0xFF  # Starts a piece that is taken whole, up to the next such byte.
    STRIDE = 32  # Places between two marks.
    MOST_PLACE_BYTES = 10

cdef int64_t NOWHERE = 1LL << 62

TEXT_END, TOKEN_START = bytes([END]), bytes([TOKEN])


cdef struct Mark:
    # From where a reader can go on without reading what came before.
    int64_t place
    int64_t offset

cdef struct Places:
    # Each is two varints: the texts since the last place, and the pieces since it or since the
    # text's start.
    uint8_t* data
    Mark* marks  # One after every STRIDE places.
    int64_t last, size, count

cdef struct Reader:
    const Places* places
    int64_t place, offset, mark
    int64_t shift  # The pieces of the query before this one.

cdef struct Cutter:
    const uint8_t* at
    const uint8_t* piece
    Py_ssize_t length
    bint after_run


cdef inline int64_t room_for(int64_t size) noexcept nogil:
    """What is allocated for so many bytes: at most a quarter more, and a function of the size."""
    cdef int64_t step = 8
    while step * 8 <= size:
        step *= 2
    return (size + step - 1) & -step


cdef inline int grow(void** block, int64_t size, int64_t wanted) except -1 nogil:
    cdef void* grown
    if wanted > room_for(size):
        grown = realloc(block[0], room_for(wanted))
        if grown == NULL:
            return out_of_memory()
        block[0] = grown
    return 0


cdef inline int put_varint(uint8_t* out, uint32_t value) noexcept nogil:
    cdef int length = 0
    while value >= 128:
        out[length] = value | 128
        value >>= 7
        length += 1
    out[length] = value
    return length + 1


cdef inline int64_t get_varint(const uint8_t* data, int64_t* offset) noexcept nogil:
    cdef int64_t value = 0
    cdef int shift = 0
    cdef uint8_t byte = 128
    while byte >= 128:
        byte = data[offset[0]]
        value |= <int64_t>(byte & 127) << shift
        offset[0] += 1
        shift += 7
    return value


cdef int append(Places* places, int64_t place) except -1 nogil:
    cdef uint8_t code[MOST_PLACE_BYTES]
    cdef uint32_t texts = (place >> 32) - (places.last >> 32)
    cdef int at, length = put_varint(code, texts)
    cdef int64_t marks = places.count // STRIDE
    length += put_varint(code + length, <uint32_t>(place if texts else place - places.last))
    grow(<void**>&places.data, places.size, places.size + length)
    for at in range(length):
        places.data[places.size + at] = code[at]
    if (places.count + 1) % STRIDE == 0:
        grow(<void**>&places.marks, marks * sizeof(Mark), (marks + 1) * sizeof(Mark))
        places.marks[marks] = Mark(place, places.size + length)
    places.last, places.size, places.count = place, places.size + length, places.count + 1
    return 0


cdef inline int64_t seek(Reader* reader, int64_t wanted) noexcept nogil:
    """Goes on to the first place that is not before this one, which must be above 0."""
    cdef const Places* places = reader.places
    cdef int64_t texts, place = reader.place, offset = reader.offset
    if wanted > places.last:
        return NOWHERE
    while reader.mark < places.count // STRIDE and places.marks[reader.mark].place < wanted:
        place, offset = places.marks[reader.mark].place, places.marks[reader.mark].offset
        reader.mark += 1
    while place < wanted:
        texts = get_varint(places.data, &offset)
        place = ((place >> 32) + texts) << 32 if texts else place
        place += get_varint(places.data, &offset)
    reader.place, reader.offset = place, offset
    return place


cdef void flag_rows(
    Reader* readers, Py_ssize_t count, const uint8_t* among, uint8_t* found, int64_t texts
) noexcept nogil:
    """Each reader in turn leaps to where its piece would have to stand."""
    cdef int64_t place, text, start = 0
    cdef Py_ssize_t agreeing = 0
    cdef const uint8_t* allowed
    while (start >> 32) < texts:
        text = start >> 32
        if not among[text]:
            allowed = <const uint8_t*>memchr(among + text, 1, texts - text)
            if allowed == NULL:
                return
            start = <int64_t>(allowed - among) << 32
        place = seek(readers + agreeing, start + readers[agreeing].shift)
        place -= readers[agreeing].shift
        agreeing = agreeing + 1 if place == start or agreeing == 0 else 0
        start, text = place, place >> 32
        if text >= texts or not among[text]:
            agreeing = 0
        elif agreeing == count:
            found[text] = 1
            start, agreeing = (text + 1) << 32, 0


@cython.final
cdef class Postings:
    """One thread at a time may use it."""
    cdef bytes parts  # By code point.
    cdef const uint8_t* part_of
    cdef uint32_t known_characters
    cdef Strings pieces
    cdef Places* places  # By piece.
    cdef Py_ssize_t capacity
    cdef readonly int64_t text_count

    def __init__(self, bytes kinds not None):
        """`kinds` is the tokeniser's table of characters."""
        cdef int word = Kind.LETTER | Kind.NUMBER | Kind.MARK
        table = bytes([
            SPACE if kind & Kind.SPACE else JOINS if kind & word and not kind & Kind.UNSPACED
            else ALONE
            for kind in range(256)
        ])
        parts = bytearray(kinds.translate(table))
        parts[0xAC00:0xD7A4] = bytes(0xD7A4 - 0xAC00)  # Korean joins particles to its words.
        self.parts = bytes(parts)
        self.part_of, self.known_characters = self.parts, len(self.parts)
        self.pieces = Strings()

    def __dealloc__(self):
        cdef Py_ssize_t piece
        for piece in range(self.capacity):
            free(self.places[piece].data)
            free(self.places[piece].marks)
        free(self.places)

    cdef inline int part_at(self, const uint8_t* at, int* length) noexcept nogil:
        cdef uint32_t character = at[0]
        cdef int more
        length[0] = 1
        if character >= END:
            return ALONE
        if character >= 128:
            length[0] = 2 + (character >= 0xE0) + (character >= 0xF0)
            character &= 0x7F >> length[0]
            for more in range(1, length[0]):
                character = character << 6 | at[more] & 63
        return self.part_of[character] if character < self.known_characters else ALONE

    cdef inline bint cut(self, Cutter* cutter) noexcept nogil:
        """Goes to the next piece, or else past the text's end."""
        cdef const uint8_t* at = cutter.at
        cdef int length, part = self.part_at(at, &length)
        while part == SPACE:
            at += length
            part = self.part_at(at, &length)
        if at[0] == END:
            cutter.at, cutter.after_run = at + 1, False
            return False
        if at != cutter.at and not (cutter.after_run and part == JOINS):
            cutter[0] = Cutter(at, <const uint8_t*><const char*>" ", 1, False)
            return True
        cutter.piece, cutter.after_run = at, part == JOINS
        at += length
        if cutter.piece[0] == TOKEN:
            while at[0] < END:
                at += 1
        elif part == JOINS:
            while self.part_at(at, &length) == JOINS:
                at += length
        cutter.at, cutter.length = at, at - cutter.piece
        return True

    def add(self, bytes texts not None):
        """Takes UTF-8 texts that each end in TEXT_END, and gives the pieces that are new."""
        cdef Cutter cutter = Cutter(texts, NULL, 0, False)
        cdef const uint8_t* stop = cutter.at + len(texts)
        cdef Py_ssize_t piece, known = self.pieces.count
        cdef int64_t place
        if texts and not texts.endswith(TEXT_END):
            raise ValueError("a text has no end")
        with nogil:
            while cutter.at < stop:
                place = self.text_count << 32
                while self.cut(&cutter):
                    place += 1
                    append(self.places_of(<const char*>cutter.piece, cutter.length), place)
                self.text_count += 1
        return [
            self.pieces.keys.data[piece][:blob_length(self.pieces.keys.data[piece])]
            for piece in range(known, self.pieces.count)
        ]

    cdef inline Places* places_of(self, const char* text, Py_ssize_t length) except NULL nogil:
        cdef int32_t piece = self.pieces.lookup(text, length)
        if piece < 0:
            piece = self.pieces.count
            reserve(&self.places, &self.capacity, piece + 1, sizeof(Places))
            self.pieces.insert(piece, text, length)
        return self.places + piece

    def flag(self, bytes query not None, const uint8_t[::1] among, uint8_t[::1] found):
        """Of the texts that `among` flags with 1, flags those that have the query."""
        cdef bytes ended = query + TEXT_END
        cdef Cutter cutter = Cutter(ended, NULL, 0, False)
        cdef int32_t piece
        cdef Py_ssize_t at, count
        cdef Reader* readers
        if not among.shape[0] == found.shape[0] == self.text_count:
            raise ValueError("there must be a flag for each text")
        wanted = []
        while self.cut(&cutter):
            piece = self.pieces.lookup(<const char*>cutter.piece, cutter.length)
            if piece < 0:
                return
            wanted.append((self.places[piece].count, len(wanted) + 1, piece))
        if not wanted:
            return
        count = len(wanted)
        readers = <Reader*>calloc(count, sizeof(Reader))
        if readers == NULL:
            raise MemoryError
        for at, (_, shift, piece) in enumerate(sorted(wanted)):  # The rarest leads.
            readers[at].places, readers[at].shift = self.places + piece, shift
        with nogil:
            flag_rows(readers, count, &among[0], &found[0], self.text_count)
        free(readers)
