# cython: wraparound=True
# With it off, Cython warns of every pointer[-1], though that is plain C either way.
"""Tells in one quick pass which kinds of noise a text may hold, so that prose meets no pattern."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint16_t, uint32_t

ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t

cpdef enum Sign:
    JAVA_PLACE = 1  # (Main.java:7), (Native Method)
    DOTTED_CALL = 2  # at File.Open(
    PYTHON_LINE = 4  # ", line
    GO_PLACE = 8  # .go:7, .s:7
    LINE_AND_COLUMN = 16  # .js:7:1
    NATIVE_FRAME = 32  # +0x7f, "#0  main (", .rs:7
    PLACEHOLDER = 64  # [removed]
    REDACTED = 128
    UNSPACED_MENTION = 256  # @张三


def signs_in(str text not None):
    cdef void* data = PyUnicode_DATA(text)
    if PyUnicode_KIND(text) == 1:
        return find_signs(<uint8_t*> data, len(text))
    if PyUnicode_KIND(text) == 2:
        return find_signs(<uint16_t*> data, len(text))
    return find_signs(<uint32_t*> data, len(text))


cdef bint[128] TELLS
for _character in "(,:x#[<{R@":
    TELLS[ord(_character)] = True


cdef int find_signs(const Unit* start, Py_ssize_t length) noexcept:
    """A string's storage ends in a zero, at which every look ahead stops."""
    cdef Py_ssize_t index
    cdef int signs = 0
    for index in range(length):
        if start[index] < 128 and TELLS[start[index]]:
            signs |= signs_at(start + index, index)
    return signs


cdef int signs_at(const Unit* at, Py_ssize_t behind) noexcept:
    if at[0] == c"(":
        return place_sign(at + 1) | (DOTTED_CALL if follows_at_and_name(at, behind) else 0)
    if at[0] == c":":
        return line_number_sign(at) if behind > 2 and is_digit(at[1]) else 0
    if at[0] == c",":
        return PYTHON_LINE if behind and at[-1] == c'"' and spells(at, b", line ") else 0
    if at[0] == c"x":
        return NATIVE_FRAME if behind > 1 and at[-1] == c"0" and is_code_address(at) else 0
    if at[0] == c"#":
        return NATIVE_FRAME if spells(at, b"#0  ") or spells(at, b"#1 0x") else 0
    if at[0] == c"R":
        return REDACTED if spells(at, b"REDACTED") else 0
    if at[0] == c"@":
        return UNSPACED_MENTION if <uint32_t> at[1] >= 0xE00 else 0
    return PLACEHOLDER if at[1] == c"~" or is_placeholder(at + 1) else 0


cdef int place_sign(const Unit* at) noexcept:
    if spells(at, b"Native M") or spells(at, b"Unknown S") or spells(at, b"<generated"):
        return JAVA_PLACE
    if spells(at, b"<anonymous>") or spells(at, b"native)"):
        return LINE_AND_COLUMN
    if spells(at, b"redacted)"):
        return PLACEHOLDER
    while is_letter(at[0]) or is_digit(at[0]) or at[0] == c"$" or at[0] == c"-":
        at += 1
    return JAVA_PLACE if at[0] == c"." and (
        spells(at, b".java") or spells(at, b".scala") or spells(at, b".kt")
        or spells(at, b".groovy") or spells(at, b".clj")
    ) else 0


cdef int line_number_sign(const Unit* colon) noexcept:
    if spells(colon - 3, b".go") or spells(colon - 2, b".s"):
        return GO_PLACE
    if spells(colon - 3, b".rs"):
        return NATIVE_FRAME
    cdef const Unit* at = colon + 1
    while is_digit(at[0]):
        at += 1
    return LINE_AND_COLUMN if at[0] == c":" and is_digit(at[1]) and not is_digit(colon[-1]) else 0


cdef bint follows_at_and_name(const Unit* at, Py_ssize_t behind) noexcept:
    """Whether a name with a dot comes before the parenthesis, and "at" in some language before it.

    It goes back no further than the last parenthesis, so all calls together take linear time.
    """
    cdef const Unit* start = at - behind
    cdef bint has_dot = False
    cdef bint is_spaced = behind > 1 and at[-1] == c" "
    at -= 1 + is_spaced
    if at <= start or at[0] == c".":
        return False
    while at > start and at[0] > c" " and at[0] != c"(":
        has_dot |= at[0] == c"."
        at -= 1
    if is_spaced and not c"A" <= at[1] <= c"Z":  # Mono's frames have a space, as prose does.
        return False
    while at > start and at[0] <= c" ":
        at -= 1
    if not has_dot:
        return False
    if at[0] >= 128 or at > start and at[-1] >= 128:
        return True
    if at - start < 2 or not is_letter(at[-2]):
        return at > start and (
            spells(at - 1, b"at") or spells(at - 1, b"en") or spells(at - 1, b"em")
        )
    return spells(at - 2, b"bei")


cdef bint is_code_address(const Unit* x) noexcept:
    """An offset ("+0x1f"), or eight digits or more with a name after them."""
    cdef const Unit* at = x + 1
    while is_digit(at[0]) or c"a" <= at[0] <= c"f":
        at += 1
    return x[-2] == c"+" or (at - x > 8 and at[0] == c" " and at[1] > c"9")


cdef bint is_placeholder(const Unit* at) noexcept:
    """Whether a few words follow that end in "ed" or are in capitals, and then a bracket."""
    cdef int length = 0, capitals = 0
    cdef bint has_participle = False
    while length < 40 and at[length] and at[length] not in b"]>}[<{":
        capitals += c"A" <= at[length] <= c"Z"
        if (at[length] | 32) == c"e" and (at[length + 1] | 32) == c"d":
            has_participle |= not c"a" <= at[length + 2] <= c"z"
        length += 1
    return at[length] in b"]>}" and (has_participle or (capitals > 2 and 2 * capitals > length))


cdef inline bint is_digit(uint32_t character) noexcept:
    return c"0" <= character <= c"9"


cdef inline bint is_letter(uint32_t character) noexcept:
    return c"a" <= (character | 32) <= c"z" or character == c"_"


cdef inline bint spells(const Unit* at, const char* spelling) noexcept:
    while spelling[0] and at[0] == <Unit> spelling[0]:
        at += 1
        spelling += 1
    return not spelling[0]
