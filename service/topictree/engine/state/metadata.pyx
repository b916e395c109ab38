"""Reads the metadata of many documents from their packed details, with no Python object for each.

`details` is the document table's: for each slot, four bytes and then a DocumentDetails.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcmp

from topictree_core.buffers cimport Ints, Longs, blob_length
from topictree_core.strings cimport Strings

cdef enum:
    MARK_BYTES = 4
    METADATA = 2  # The number of the field.
    KEY = 1  # Those of its entries.
    VALUE = 2
    VARINT = 0  # The types on the wire.
    FIXED64 = 1
    DELIMITED = 2
    FIXED32 = 5


cdef struct Span:
    const char* start
    Py_ssize_t length


cdef inline uint64_t take_number(Span* rest) noexcept nogil:
    cdef uint64_t number = 0, byte = 128
    cdef int shift = 0
    while byte >= 128 and rest.length and shift < 64:
        byte = <unsigned char>rest.start[0]
        number |= (byte & 127) << shift
        rest.start, rest.length, shift = rest.start + 1, rest.length - 1, shift + 7
    return number


cdef inline bint take_field(Span* rest, uint64_t field, Span* found) noexcept nogil:
    """Goes past the next string or message of this number. It never reads beyond `rest`."""
    cdef uint64_t tag, length
    while rest.length:
        tag = take_number(rest)
        length = take_number(rest) if tag & 7 in (VARINT, DELIMITED) else 0
        if tag & 7 != DELIMITED:
            length = 8 if tag & 7 == FIXED64 else 4 if tag & 7 == FIXED32 else 0
        length = min(length, <uint64_t>rest.length)
        rest.start, rest.length = rest.start + length, rest.length - length
        if tag == field << 3 | DELIMITED:
            found[0] = Span(rest.start - length, length)
            return True
    return False


cdef inline Span part_of(Span entry, uint64_t field) noexcept nogil:
    cdef Span found = Span(entry.start, 0)
    take_field(&entry, field, &found)
    return found


cdef inline Span details_at(Strings details, int64_t slot) noexcept nogil:
    cdef const char* blob = details.keys.data[slot] if 0 <= slot < details.keys.size else NULL
    if blob_length(blob) < MARK_BYTES:
        return Span(NULL, 0)
    return Span(blob + MARK_BYTES, blob_length(blob) - MARK_BYTES)


cdef inline int32_t number_of(Strings seen, Span text) except -1 nogil:
    cdef int32_t number = seen.lookup(text.start, text.length)
    if number < 0:
        number = seen.count
        seen.insert(number, text.start, text.length)
    return number


cdef inline Span text_of(Strings seen, Py_ssize_t number) noexcept nogil:
    return Span(seen.keys.data[number], blob_length(seen.keys.data[number]))


cdef inline str decoded(Span text):
    return text.start[:text.length].decode("utf-8", "replace")


def column(Strings details not None, const int64_t[::1] slots, str key not None):
    """The different values of a key, and for each document the index of its own.

    The first is the empty one, which also stands for a lack of the key.
    """
    cdef bytes encoded = key.encode()
    cdef const char* wanted = encoded
    cdef Span rest, entry, name, value
    cdef Strings seen = Strings()
    cdef Py_ssize_t at, size = len(encoded)
    indices = np.zeros(len(slots), np.int64)
    cdef int64_t[::1] index = indices
    with nogil:
        for at in range(slots.shape[0]):
            rest = details_at(details, slots[at])
            while take_field(&rest, METADATA, &entry):
                name = part_of(entry, KEY)
                if name.length == size and not memcmp(name.start, wanted, size):
                    value = part_of(entry, VALUE)
                    index[at] = number_of(seen, value) + 1 if value.length else 0
    return ["", *[decoded(text_of(seen, at)) for at in range(seen.count)]], indices


def shared_pairs(Strings details not None, const int64_t[::1] slots, int fewest):
    """The pairs of a key and a value that at least `fewest` documents have, and their uses.

    A use is an index into the pairs and one into `slots`. An empty value makes no pair.
    """
    cdef Strings seen = Strings()
    cdef Longs uses = Longs()
    cdef Ints counts = Ints()
    cdef Span rest, entry
    cdef Py_ssize_t at
    cdef int32_t number
    with nogil:
        for at in range(slots.shape[0]):
            rest = details_at(details, slots[at])
            while take_field(&rest, METADATA, &entry):
                if part_of(entry, VALUE).length:
                    number = number_of(seen, entry)
                    counts.grow(number + 1)
                    counts.data[number] += 1
                    uses.push(number)
                    uses.push(at)
    is_shared = np.frombuffer(counts.dump(), np.int32) >= fewest
    pairs = []
    for at in np.flatnonzero(is_shared).tolist():
        entry = text_of(seen, at)
        pairs.append((decoded(part_of(entry, KEY)), decoded(part_of(entry, VALUE))))
    numbers, positions = np.frombuffer(uses.dump(), np.int64).reshape(-1, 2).T
    kept = is_shared[numbers]
    return pairs, (is_shared.cumsum() - 1)[numbers[kept]], positions[kept]
