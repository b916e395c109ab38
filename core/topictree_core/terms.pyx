"""What a label's terms may be, and how they leave the core."""

from libc.string cimport memcpy, strchr

from topictree_core.buffers cimport Blobs, blob_length
from topictree_core.corpus cimport Corpus

from topictree_core import results


cdef object new_tuple = tuple.__new__


cdef bint are_forms_of_one_word(Corpus corpus, int32_t first, int32_t second) noexcept nogil:
    """By spelling alone, as "fee" and "fees" or "verify" and "verification". It errs to yes."""
    cdef const char* one = corpus.words.keys.data[first]
    cdef const char* other = corpus.words.keys.data[second]
    cdef int shared = 0, most = min(blob_length(one), blob_length(other))
    while shared < most and one[shared] == other[shared]:
        shared += 1
    while shared < most and continues_a_character(one[shared]):
        shared -= 1
    if shared < 3:
        return first == second
    cdef int longest = min(shared - 2, 3)
    return not (has_digit(one, shared) or has_digit(other, shared)) and (
        is_ending(one, shared, longest) or is_ending(other, shared, longest)
    )


cdef inline bint continues_a_character(char byte) noexcept nogil:
    return byte & 0xC0 == 0x80


cdef bint has_digit(const char* word, int start) noexcept nogil:
    """A number is no ending: "ipv4" and "ipv6" are two words."""
    cdef int at
    for at in range(start, blob_length(word)):
        if c"0" <= word[at] <= c"9":
            return True
    return False


cdef bint is_ending(const char* word, int start, int longest) noexcept nogil:
    """Whether the rest is nothing, or a few of the letters that alphabets make endings of."""
    cdef const char* letters = b"aeiouysdng"
    cdef int at
    for at in range(start, blob_length(word)):
        if not (strchr(letters, word[at]) != NULL or 0x80 <= <unsigned char>word[at] < 0xE0):
            return False
        longest -= not continues_a_character(word[at])
    return longest >= 0


cdef bint has_form_of(Corpus corpus, const Label* label, int32_t word) noexcept nogil:
    cdef int term, at
    for term in range(label.size):
        for at in range(label.terms[term].length):
            if are_forms_of_one_word(corpus, label.terms[term].words[at], word):
                return True
    return False


cdef int keep_label(Corpus corpus, const Label* label, Blobs kept) except -1 nogil:
    cdef const char* text
    cdef int term, at
    memcpy(kept.allocate(kept.size, sizeof(Label)), label, sizeof(Label))
    for term in range(label.size):
        for at in range(label.terms[term].length):
            text = corpus.words.keys.data[label.terms[term].words[at]]
            memcpy(kept.allocate(kept.size, blob_length(text)), text, blob_length(text))
    return 0


cdef tuple kept_label(Blobs kept, Py_ssize_t at):
    cdef Label* label = <Label*>kept.data[at]
    cdef const char* text
    cdef Term term
    terms = []
    for term in label.terms[:label.size]:
        words = []
        for text in kept.data[at + 1:at + 1 + term.length]:
            words.append(text[:blob_length(text)].decode(errors="replace"))
        at += term.length
        examples = [slot for slot in term.examples[:term.example_count]]
        terms.append(new_tuple(results.Term, (tuple(words), examples, term.holders, term.turns)))
    return terms, label.shown
