# cython: wraparound=True
# With it off, Cython warns of every pointer[-1], though that is plain C either way.
"""Finds in one quick pass the few places where a text may hold personal data."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint16_t, uint32_t

ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t

cpdef enum Lead:
    AT_SIGN  # Also as a link or a page spells it.
    DIGITS  # Seven or more, perhaps in groups.
    ACCOUNT  # Two letters, two digits and more, as an IBAN starts.
    CUE

cdef enum:
    FEWEST_DIGITS = 7
    LONGEST_GAP = 3  # As in "(030) - 1234".
    SHORTEST_ACCOUNT = 15
    TRIPLES = 1 << 15  # Five bits of each of three characters, which leaves out their case.


cdef class Leads:
    """`cues` are in lower case, and have three characters or more."""

    cdef dict cues
    cdef uint8_t starts_cue[TRIPLES]

    def __cinit__(self, cues):
        self.cues = {}
        for cue in cues:
            for start in cue[:3], cue[:3].capitalize(), cue[:3].upper():
                triple = sum([(ord(start[at]) & 31) << 5 * (2 - at) for at in range(3)])
                self.starts_cue[triple] = True
                self.cues[triple] = tuple({*self.cues.get(triple, ()), cue})

    def find(self, str text not None):
        """Each as its kind, start and end."""
        cdef void* data = PyUnicode_DATA(text)
        if PyUnicode_KIND(text) == 1:
            return find_leads(self, <uint8_t*> data, len(text))
        if PyUnicode_KIND(text) == 2:
            return find_leads(self, <uint16_t*> data, len(text))
        return find_leads(self, <uint32_t*> data, len(text))


cdef list find_leads(Leads leads, const Unit* text, Py_ssize_t length):
    """A string's storage ends in a zero, at which every look ahead stops."""
    cdef list found = []
    cdef Py_ssize_t at, size, read = 0
    cdef uint32_t triple = 0
    cdef int digits = 0
    for at in range(length):
        triple = (triple << 5 | text[at] & 31) & (TRIPLES - 1)
        if leads.starts_cue[triple] and at >= 2:
            for cue in <tuple> leads.cues[triple]:
                if is_cue(text + at - 2, cue):
                    found.append((CUE, at - 2, at - 2 + len(<str> cue)))
        if not c"%" <= text[at] <= c"@":
            continue
        if is_digit(text[at]):
            if at >= read and not (at and is_of_word(text[at - 1])):
                read = at + number_size(text + at, &digits)
                if digits >= FEWEST_DIGITS:
                    found.append((DIGITS, at, read))
            elif at >= 2 and (at == 2 or not is_of_word(text[at - 3])):
                if starts_account(text + at - 2):
                    found.append((ACCOUNT, at - 2, at + 2))
        elif size := at_sign_size(text + at):
            found.append((AT_SIGN, at, at + size))
    return found


cdef bint is_cue(const Unit* at, str cue) noexcept:
    cdef Py_UCS4 wanted, character
    for wanted in cue:
        character = at[0]
        if character != wanted and character.lower() != wanted:
            return False
        at += 1
    return True


cdef inline int at_sign_size(const Unit* at) noexcept:
    if at[0] == c"%":
        return 3 * spells(at, b"%40")
    if at[0] == c"&":
        return 5 * spells(at, b"&#64;") + 6 * spells(at, b"&#x40;")
    return at[0] == c"@"


cdef Py_ssize_t number_size(const Unit* start, int* digits) noexcept:
    cdef const Unit* at = start
    cdef const Unit* end = start
    cdef int gap = 0
    digits[0] = 0
    while gap <= LONGEST_GAP:
        if is_digit(at[0]):
            digits[0], gap, end = digits[0] + 1, 0, at + 1
        elif is_separator(at[0]):
            gap += 1
        elif spells(at, b"&nbsp;"):
            gap, at = gap + 1, at + 5
        else:
            break
        at += 1
    return end - start


cdef bint starts_account(const Unit* at) noexcept:
    cdef int size = 4, digits = 0
    if not (is_letter(at[0]) and is_letter(at[1]) and is_digit(at[3])):
        return False
    at += 4
    while size < SHORTEST_ACCOUNT:
        at += is_separator(at[0]) + 6 * spells(at, b"&nbsp;")
        at += spells(at, b"\n") + 2 * spells(at, b"\r\n")
        if not (is_letter(at[0]) or is_digit(at[0])):
            return False
        size, digits, at = size + 1, digits + is_digit(at[0]), at + 1
    return digits > 2


cdef inline bint is_separator(uint32_t character) noexcept:
    """With the spaces and dashes that word processors put in."""
    return (
        character in (c" ", c"-", c".", c"/", c"(", c")", 0xA0, 0x2009, 0x202F)
        or 0x2010 <= character <= 0x2013
    )


cdef inline bint is_digit(uint32_t character) noexcept:
    return c"0" <= character <= c"9"


cdef inline bint is_letter(uint32_t character) noexcept:
    return c"a" <= (character | 32) <= c"z"


cdef inline bint is_of_word(uint32_t character) noexcept:
    return is_digit(character) or is_letter(character) or character == c"_"


cdef inline bint spells(const Unit* at, const char* spelling) noexcept:
    while spelling[0] and at[0] == <Unit> spelling[0]:
        at += 1
        spelling += 1
    return not spelling[0]
