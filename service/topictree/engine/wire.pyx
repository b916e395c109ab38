"""Writes paths and themes as an outcome stores them, and as protobuf sends them.

A call of protobuf for each step and theme costs far more. The numbers of the fields are those of
`documents.proto`. Zeros are written like any other value, and parsing drops them.
"""

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

cdef enum:
    RESULTS = 2  # Of an IngestResponse.
    ID = 1  # Of an IngestResult, like the next five.
    STATUS = 2
    PATH = 3
    THEMES = 4
    NOVELTY = 5
    WORD_COUNT = 6
    TOPIC_ID = 1  # Of a Step, like the next three.
    LABEL = 2
    PROBABILITY = 3
    NAMED = 4
    THEME_ID = 1  # Of a ThemeShare, like the next.
    SHARE = 2

cdef enum:
    VARINT = 0
    DELIMITED = 2
    FIXED32 = 5
    LENGTH_BYTES = 4  # Of a part's length, which is padded so that it can be filled in last.

cdef struct Share:
    uint32_t theme_id
    float share


@cython.final
cdef class Writer:
    cdef bytearray room
    cdef Py_ssize_t size
    cdef object labels
    cdef double min_probability

    def __cinit__(self, labels, double min_probability):
        self.room, self.labels, self.min_probability = bytearray(256), labels, min_probability

    cdef bytes written(self):
        return PyByteArray_AS_STRING(self.room)[:self.size]

    cdef inline int put(self, const void* data, Py_ssize_t length) except -1:
        if self.size + length > len(self.room):
            PyByteArray_Resize(self.room, 2 * (self.size + length))
        memcpy(PyByteArray_AS_STRING(self.room) + self.size, data, length)
        self.size += length
        return 0

    cdef int tagged(self, int field, int kind, uint32_t value, int length) except -1:
        """A tag, and a value in so many bytes, or in as few as it needs."""
        cdef uint8_t data[6]
        cdef int size = 1
        data[0] = field << 3 | kind
        while size < length or (kind != FIXED32 and value > 0x7F):
            data[size] = value & 0xFF if kind == FIXED32 else value & 0x7F | 0x80
            value >>= 8 if kind == FIXED32 else 7
            size += 1
        data[size] = value
        return self.put(data, size + 1)

    cdef inline int number(self, int field, uint32_t value) except -1:
        return self.tagged(field, VARINT, value, 0)

    cdef inline int real(self, int field, float value) except -1:
        cdef uint32_t bits
        memcpy(&bits, &value, sizeof(bits))
        return self.tagged(field, FIXED32, bits, sizeof(bits))

    cdef int text(self, int field, bytes value) except -1:
        self.tagged(field, DELIMITED, len(value), 0)
        return self.put(<const char*> value, len(value))

    cdef Py_ssize_t open(self, int field) except -1:
        cdef Py_ssize_t start = self.size
        self.tagged(field, DELIMITED, 0, LENGTH_BYTES)
        return start

    cdef int close(self, int field, Py_ssize_t start) except -1:
        cdef Py_ssize_t end = self.size
        self.size = start
        self.tagged(field, DELIMITED, end - start - 1 - LENGTH_BYTES, LENGTH_BYTES)
        self.size = end
        return 0

    cdef bint step(self, int field, int level, uint32_t topic_id, double probability) except -1:
        """Or else says that the path has ended."""
        if not topic_id or (level and probability < self.min_probability):
            return False
        label, named = self.labels[topic_id]
        cdef Py_ssize_t start = self.open(field)
        self.number(TOPIC_ID, topic_id)
        self.text(LABEL, (<str?> label).encode())
        self.real(PROBABILITY, probability)
        self.number(NAMED, named)
        self.close(field, start)
        return True

    cdef int theme(self, int field, uint32_t theme_id, float share) except -1:
        cdef Py_ssize_t start = self.open(field)
        self.number(THEME_ID, theme_id)
        self.real(SHARE, share)
        return self.close(field, start)


def packed_paths(paths, list word_counts not None, Py_ssize_t depth):
    """A record of `arrival_type` for each of a run's arrivals, from the tree's `Answers`."""
    cdef bytes record, ends, ids, values
    ends, ids, values = paths or (bytes(4 * len(word_counts)), b"", b"")
    cdef const int64_t* topics = <const int64_t*> <const char*> ids
    cdef const double* numbers = <const double*> <const char*> values
    cdef uint32_t* whole
    cdef float* real
    cdef Py_ssize_t level, end, start = 0
    if len(ends) != 4 * len(word_counts):
        raise ValueError("the tree has not answered for every arrival")
    records = []
    for end in (<const int32_t*> <const char*> ends)[:len(word_counts)]:
        record = PyBytes_FromStringAndSize(NULL, 4 * (2 * depth + 2))
        whole = <uint32_t*> memset(<char*> record, 0, len(record))
        real = <float*> whole + depth
        whole[0], real[0] = (1, 1) if paths is not None else (0, 0)  # The root.
        for level in range(min(end - start - 1, depth)):
            whole[level], real[level] = topics[start + level], numbers[start + level]
        real[depth] = numbers[end - 1] if end > start else 0
        whole[2 * depth + 1] = word_counts[len(records)]
        records.append(record)
        start = end
    return records


def packed_shares(shares, Py_ssize_t count):
    """What an outcome's `themes` has for each of so many arrivals, from the themes' `Answers`."""
    cdef bytes ends, ids, values
    ends, ids, values = shares or (bytes(4 * count), b"", b"")
    cdef bytes packed = PyBytes_FromStringAndSize(NULL, len(ids) // 8 * sizeof(Share))
    cdef Py_ssize_t at, end, start = 0
    for at in range(len(ids) // 8):
        (<Share*> <char*> packed)[at] = Share(
            (<const int64_t*> <const char*> ids)[at], (<const double*> <const char*> values)[at]
        )
    pieces = []
    for end in (<const int32_t*> <const char*> ends)[:len(ends) // 4]:
        pieces.append(packed[start * sizeof(Share):end * sizeof(Share)])
        start = end
    return pieces


def placement(int path_field, path, int themes_field, themes, labels, min_probability):
    """These two fields of a message."""
    cdef Writer writer = Writer(labels, min_probability)
    for level, (topic_id, probability) in enumerate(path):
        if not writer.step(path_field, level, topic_id, probability):
            break
    for theme_id, share in themes:
        writer.theme(themes_field, theme_id, share)
    return writer.written()


def ingest_results(list ids not None, outcome, dict refused not None, labels, min_probability):
    """The results of an IngestResponse.

    `refused` has, by position, the finished results of documents that the outcome does not have.
    """
    cdef Writer writer = Writer(labels, min_probability)
    cdef bytes statuses = outcome.statuses, arrivals = outcome.arrivals
    cdef bytes theme_counts = outcome.theme_counts, themes = outcome.themes
    cdef Py_ssize_t position, start, row = 0, depth = outcome.depth, width = 2 * depth + 2
    cdef const uint32_t* arrival = <const uint32_t*> <const char*> arrivals
    cdef const uint16_t* counts = <const uint16_t*> <const char*> theme_counts
    cdef const Share* shares = <const Share*> <const char*> themes
    cdef Py_ssize_t level, count = len(statuses), shares_left = len(themes) // sizeof(Share)
    cdef Share share
    if len(arrivals) != 4 * width * count or len(theme_counts) != 2 * count:
        raise ValueError("malformed outcome")
    for position in range(len(ids)):
        if refused and position in refused:
            writer.text(RESULTS, refused[position])
            continue
        if row == count or counts[row] > shares_left:
            raise ValueError("the outcome lacks a document")
        start = writer.open(RESULTS)
        writer.text(ID, (<str?> ids[position]).encode())
        writer.number(STATUS, statuses[row])
        for level in range(depth):
            if not writer.step(PATH, level, arrival[level], (<float*> arrival)[depth + level]):
                break
        for share in shares[:counts[row]]:
            writer.theme(THEMES, share.theme_id, share.share)
        writer.real(NOVELTY, (<float*> arrival)[2 * depth])
        writer.number(WORD_COUNT, arrival[2 * depth + 1])
        writer.close(RESULTS, start)
        shares, shares_left = shares + counts[row], shares_left - counts[row]
        arrival, row = arrival + width, row + 1
    return writer.written()
