# A span is a few words of an outline, with a key that is the same wherever those words come.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

cdef struct Span:
    uint32_t key  # Never 0.
    uint16_t start
    uint8_t length
    uint8_t kind

cpdef enum Kind:
    # Seeds. They are counted, and one that is common may be part of a passage.
    RUN = 1  # Any seven words.
    LINE = 2  # A whole line that is shorter.
    LABEL = 3  # A word before a colon.
    ENDING = 4  # The text's last four words.
    # Parts. They tell how far a passage reaches in a text that has one of its seeds.
    TRIPLE = 5  # Any three words.
    PAIR = 6  # Two words at either end of a line, or before a colon.
    SINGLE = 7  # One word at the start of a line, or before a colon.
    # Parts that change from text to text, such as a name. Each must touch one of the others.
    GAP = 8  # Two words of a clause, which make its key, and the few that lie between them.
    BLANK_AFTER = 9  # The short end of a clause. Its key is that of the word before it.
    BLANK_BEFORE = 10


cdef inline const Span* first_span(bytes spans) noexcept:
    return <const Span*> <const char*> spans


cdef inline Py_ssize_t span_count(bytes spans) noexcept:
    return len(spans) // sizeof(Span)
