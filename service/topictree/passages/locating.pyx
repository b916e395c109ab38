"""Finds the words of an outline again in the text that it was made from, to show them."""

import numpy as np

from cpython.unicode cimport Py_UNICODE_ISALPHA, Py_UNICODE_TOLOWER
from libc.stdint cimport int32_t, uint8_t, uint32_t

from topictree.text.outline cimport with_character, without_flags

cdef enum:
    LONGEST_WORD = 40
    REACH = 80  # How many characters may lie between two words: a link, or a row of numbers.
    FIRST_UNSPACED = 0xE00  # From Thai on, a word may begin after a letter.


def locate(str text not None, const uint32_t[:] words not None, bint backwards=False):
    """Each word's start and stop, or -1 twice. `backwards` is for a text's end.

    A word that the tokeniser spelled otherwise than by lowering its case is not found.
    """
    places = np.full((len(words), 2), -1, np.int32)
    cdef int32_t[:, ::1] view = places
    cdef int step = -1 if backwards else 1, misses = 0
    cdef Py_ssize_t index, start, stop, reach, at = len(text) - 1 if backwards else 0
    for index in range(len(words)):
        index = len(words) - 1 - index if backwards else index
        start, reach = at, REACH * (1 + min(misses, 4))
        misses += 1
        while 0 <= start < len(text) and abs(start - at) < reach:
            stop = word_stop(text, start, without_flags(words[index]))
            # One ideograph is found by chance too easily to be looked for far off.
            if stop and (stop > start + 1 or text[start] < FIRST_UNSPACED or abs(start - at) < 8):
                view[index, 0], view[index, 1] = start, stop
                at, misses = start + step, 0
                break
            start += step
        if misses > 50:  # The text has ended, and the outline goes on.
            break
    return places


def stretches(
    str text not None, const uint32_t[:] words not None, const uint8_t[:] chosen not None
):
    """Four places for each stretch of chosen words: where the word before it stops, where it
    starts and stops itself, and where the word after it starts. A missing word is at -1."""
    cdef int32_t[:, ::1] places = locate(text, words)
    cdef Py_ssize_t index
    cdef int kept_stop = -1
    cdef list found = [], stretch = None
    for index in range(min(len(words), len(chosen))):
        if places[index, 0] < 0:
            continue
        if chosen[index]:
            if stretch is None:
                found.append(stretch := [kept_stop, places[index, 0], 0, -1])
            stretch[2] = places[index, 1]
        else:
            if stretch is not None:
                stretch[3] = places[index, 0]
            kept_stop, stretch = places[index, 1], None
    return found


cdef inline bint is_inside_word(str text, Py_ssize_t at) noexcept:
    if not 0 < at < len(text):
        return False
    cdef Py_UCS4 before = text[at - 1], after = text[at]
    return (
        before < FIRST_UNSPACED and after < FIRST_UNSPACED
        and Py_UNICODE_ISALPHA(before) and Py_UNICODE_ISALPHA(after)
    )


cdef Py_ssize_t word_stop(str text, Py_ssize_t start, uint32_t wanted) noexcept:
    """Where the word stops if it begins here, and otherwise 0."""
    cdef uint32_t hashed = 0
    cdef Py_ssize_t at
    cdef Py_UCS4 character
    if is_inside_word(text, start):
        return 0
    for at in range(start, min(start + LONGEST_WORD, len(text))):
        character = text[at]
        if character <= 32:
            break
        hashed = with_character(hashed, 39 if character == "’" else Py_UNICODE_TOLOWER(character))
        if without_flags(hashed) == wanted and not is_inside_word(text, at + 1):
            return at + 1
    return 0
