"""The spans of an outline, and the words that chosen spans cover."""

import numpy as np

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from topictree.text.outline cimport (
    ENDS_LABEL, ENDS_LINE, ENDS_SENTENCE, FLAG_BITS, IGNORED, LONGEST_OUTLINE, NUMBERED,
)

cdef enum:
    FEWEST = 5  # Texts that must have a passage.
    RUN_WORDS = 7
    ENDING_WORDS = 4
    BLANK_WORDS = 3
    GAP_WORDS = 6  # Enough for a date and a name.
    ENDS_CLAUSE = ENDS_LINE | ENDS_SENTENCE | ENDS_LABEL

cdef enum Mark:
    FIRM = 1
    FIXED = 2  # At the far end of a gap.
    CHANGING = 4

FEWEST_HOSTS = FEWEST
SPAN = np.dtype([("key", "<u4"), ("start", "<u2"), ("length", "u1"), ("kind", "u1")])


cdef int length_of(bytes outline) except -1:
    if len(outline) % 4 or len(outline) > 4 * LONGEST_OUTLINE:
        raise ValueError("malformed outline")
    return len(outline) // 4


cdef inline uint64_t with_word(uint64_t hashed, uint32_t word) noexcept nogil:
    hashed += 1 if word & NUMBERED else word >> FLAG_BITS
    return (hashed ^ (hashed >> 29)) * <uint64_t> 0x9E3779B97F4A7C15


cdef inline Span span_at(
    const uint32_t* words, int start, int length, Kind kind, int edges=0
) noexcept nogil:
    cdef uint64_t hashed = kind + 16 * edges
    cdef uint32_t word
    for word in words[start:start + length]:
        hashed = with_word(hashed, word)
    return Span((hashed >> 32) or 1, start, length, kind)


def seeds_of(bytes outline not None):
    cdef const uint32_t* words = <const uint32_t*> <const char*> outline
    cdef int at, line = 0, count = 0, length = length_of(outline)
    cdef bytearray room = bytearray((3 * length + 1) * sizeof(Span))
    cdef Span* spans = <Span*> <char*> room
    for at in range(length):
        if at + RUN_WORDS <= length:
            spans[count] = span_at(words, at, RUN_WORDS, RUN)
            count += 1
        if words[at] & ENDS_LABEL:
            spans[count] = span_at(words, at, 1, LABEL)
            count += 1
        if words[at] & ENDS_LINE:
            if at + 1 - line < RUN_WORDS:
                spans[count] = span_at(words, line, at + 1 - line, LINE)
                count += 1
            line = at + 1
    if length > ENDING_WORDS:
        spans[count] = span_at(words, length - ENDING_WORDS, ENDING_WORDS, ENDING)
        count += 1
    return (<char*> spans)[:count * sizeof(Span)]


cpdef bint has_key(bytes spans, uint32_t key) except -1:
    cdef const Span* span = first_span(spans)
    cdef Py_ssize_t at, count = span_count(spans)
    cdef int found = 0
    for at in range(count):  # With no early exit, so that it is vectorised.
        found |= span[at].key == key
    return found


def hosts_and_others(texts, uint32_t key, Py_ssize_t most):
    """Of these pairs of a slot and a text: the slots of the first that have the key and differ from
    each other, and two texts for each that come soon after it and lack the key."""
    cdef dict hosts = {}
    cdef list others = []
    for slot, text in texts:
        seeds = text.seeds
        if has_key(seeds, key):
            if len(hosts) < most:
                hosts.setdefault(seeds, slot)
        elif len(others) < 2 * len(hosts):
            others.append(text)
            if len(others) == 2 * most:
                break
    return list(hosts.values()), others


def parts_of(bytes outline not None):
    cdef const uint32_t* words = <const uint32_t*> <const char*> outline
    cdef int at, opens, closes, size, count = 0, length = length_of(outline)
    cdef bytearray room = bytearray((5 + GAP_WORDS) * length * sizeof(Span))
    cdef Span* spans = <Span*> <char*> room
    cdef uint64_t hashed
    for at in range(length):
        opens = at == 0 or words[at - 1] & ENDS_LINE
        if at + 3 <= length:
            spans[count] = span_at(words, at, 3, TRIPLE)
            count += 1
        closes = words[at + 1] & (ENDS_LINE | ENDS_LABEL) if at + 1 < length else 0
        if at + 1 < length and (opens or closes):
            spans[count] = span_at(words, at, 2, PAIR, opens + 2 * closes)
            count += 1
        closes = words[at] & (ENDS_LINE | ENDS_LABEL)
        if opens or closes & ENDS_LABEL:
            spans[count] = span_at(words, at, 1, SINGLE, opens + 2 * closes)
            count += 1
        for size in range(2, min(GAP_WORDS + 2, length - at) + 1):
            if words[at + size - 2] & ENDS_CLAUSE:
                break
            if size > 2:
                hashed = with_word(with_word(GAP, words[at]), words[at + size - 1])
                spans[count] = Span((hashed >> 32) or 1, at, size, GAP)
                count += 1
        if size := blank_after(words, at, length):
            spans[count] = Span(span_at(words, at, 1, BLANK_AFTER).key, at + 1, size, BLANK_AFTER)
            count += 1
        if size := blank_before(words, at):
            spans[count] = Span(
                span_at(words, at, 1, BLANK_BEFORE).key, at - size, size, BLANK_BEFORE
            )
            count += 1
    return (<char*> spans)[:count * sizeof(Span)]


cdef inline int blank_after(const uint32_t* words, int at, int length) noexcept nogil:
    """How many words lie between this one and the end of their clause, if they are few."""
    cdef int size
    for size in range(1, min(BLANK_WORDS + 1, length - at)):
        if words[at + size] & ENDS_CLAUSE:
            return size
    return 0


cdef inline int blank_before(const uint32_t* words, int at) noexcept nogil:
    cdef int size
    for size in range(1, min(BLANK_WORDS, at) + 1):
        if size == at or words[at - size - 1] & ENDS_CLAUSE:
            return size
    return 0


def cover(bytes outline not None, bytes spans not None, bint changing=True):
    """For each word, whether one of these spans of the outline has it.

    Without `changing`, only the words that make the spans' keys count.
    """
    cdef int at, one, other, length = length_of(outline)
    cdef Span span
    cdef uint8_t marks[LONGEST_OUTLINE + 2]
    cdef uint8_t* mark = marks + 1  # So that the words at either end have neighbours.
    memset(marks, 0, length + 2)
    for span in first_span(spans)[:span_count(spans)]:
        if span.start + span.length > length:
            raise ValueError("the spans are of another outline")
        if span.kind < GAP:
            memset(mark + span.start, FIRM, span.length)
    for span in first_span(spans)[:span_count(spans)]:
        one, other = span.start, span.start + span.length - 1
        if span.kind == GAP and (mark[one] | mark[other]) & FIRM:
            mark[one] |= FIXED
            mark[other] |= FIXED
        elif not (
            span.kind == BLANK_AFTER and mark[one - 1] & FIRM
            or span.kind == BLANK_BEFORE and mark[other + 1] & FIRM
        ):
            continue
        for at in range(one, other + 1):
            mark[at] |= CHANGING * changing
    for at in range(length):
        mark[at] = mark[at] != 0
    return np.frombuffer(bytearray((<char*> mark)[:length]), bool)


def due_seeds(
    bytes outline not None, bytes seeds not None, const uint32_t[::1] counts not None, anchors,
    uint32_t fewest, uint32_t fewest_short, bint by_lot,
):
    """The (key, start, stop) of the seeds that call for a review, commonest first.

    A seed does when its count has reached 5, 10, 20 and so on, and any that is repeated does
    `by_lot`; but a run needs a count of `fewest`, and another seed one of `fewest_short`.
    One that is part of something commoner never does, nor one that is being ignored
    unless it is among the `anchors` of the known passages.
    """
    cdef const uint32_t* words = <const uint32_t*> <const char*> outline
    cdef int at, index, ignored, length = length_of(outline)
    cdef uint32_t count, highest
    cdef uint32_t commonness[LONGEST_OUTLINE]
    cdef Span seed
    if len(counts) != span_count(seeds):
        raise ValueError("the counts are of other seeds")
    for at in range(length):
        commonness[at] = 0
    for index in range(len(counts)):
        seed = first_span(seeds)[index]
        if seed.start + seed.length > length:
            raise ValueError("the seeds are of another outline")
        for at in range(seed.start, seed.start + seed.length):
            commonness[at] = max(commonness[at], counts[index])
    due = []
    for index in range(len(counts)):
        seed, count = first_span(seeds)[index], counts[index]
        if count < (fewest if seed.kind == RUN else fewest_short):
            continue
        if not (by_lot or (count % FEWEST == 0 and (count // FEWEST) & (count // FEWEST - 1) == 0)):
            continue
        highest = ignored = 0
        for at in range(seed.start, seed.start + seed.length):
            ignored += words[at] & IGNORED != 0
            if not words[at] & IGNORED:
                highest = max(highest, commonness[at])
        # A line may be a known label with an answer that is repeated too.
        is_fresh = ignored < (seed.length if seed.kind == LINE else 1) and 2 * highest <= 3 * count
        if is_fresh or (count > FEWEST and seed.key in anchors):
            due.append((seed.key not in anchors, -<int> count, seed.kind, seed.start, index))
    return [
        (first_span(seeds)[index].key, at, at + first_span(seeds)[index].length)
        for _, _, _, at, index in sorted(due)
    ]
