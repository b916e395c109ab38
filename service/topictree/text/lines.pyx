"""Puts the start of a text on one line."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData


def one_line(str start not None, Py_ssize_t length):
    """At most `length` characters, with single spaces, and no control character or surrogate.

    If there is more, it ends with a whole word where it can, and then "…".
    """
    if length <= 0:
        return ""
    cdef Py_UCS4* line = <Py_UCS4*> PyMem_Malloc((min(length, len(start)) + 2) * sizeof(Py_UCS4))
    cdef Py_UCS4 character
    cdef Py_ssize_t size = 0, cut = length - 1
    cdef int shows, spaced = 0
    if line == NULL:
        raise MemoryError()
    try:
        for character in start:
            if <unsigned int> character - 0x20 >= 0x7F - 0x20:
                if character.isspace():
                    character = " "
                elif is_unprintable(character):
                    character = 0xFFFD
            shows = character != " "  # No branch on this: a CPU cannot guess where words end.
            line[size] = " "
            size += spaced & shows
            line[size] = character
            size += shows
            spaced = (1 - shows) & (size > 0)
            if size > length:
                while cut > length // 2 and line[cut] != " ":
                    cut -= 1
                size = cut + 1 if cut > length // 2 else length
                line[size - 1] = "…"
                break
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, line, size)
    finally:
        PyMem_Free(line)


cdef inline bint is_unprintable(unsigned int character) noexcept:
    return character < 0x20 or 0x7F <= character <= 0x9F or 0xD800 <= character <= 0xDFFF
