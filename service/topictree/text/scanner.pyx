# cython: wraparound=True
# With it off, Cython warns of every pointer[-1], though that is plain C either way.
"""Finds and counts the words of folded texts, a whole batch at a time and without the GIL.

A word is a run of letters, numbers and marks with a letter in it. It goes on over an apostrophe or
ampersand between letters (o'brien, at&t), a hyphen before a number (gpt-4) or after one letter
(x-ray) and a dot between numbers (802.11n), and may end in ++ or #. The tests hold the same rules
as regular expressions.
"""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from topictree.text.lexicon cimport (
    OPENING_WORDS, STOPPED, UNUSABLE, USED, Lexicon, Met, Opening, Use, plain_language,
    second_language, secret_multiplier,
)
from topictree.text.outline cimport (
    COUNTED, LONGEST_OUTLINE, Outline, end_outline, note_separator, note_word,
)
from topictree.text.verdicts cimport (
    CRITICISM, LONGEST_VERDICT, PRAISE, is_emoji, verdict_of_emoji, verdict_of_words,
)
from topictree.text.word_table cimport (
    Character, Word, WordTable, allocate, clear_table, close_table, count_word, find_slot,
    hash_word, open_table, write_bag,
)

cdef extern from "Python.h":
    Character PyUnicode_READ(int kind, void* data, Py_ssize_t index) nogil

cpdef enum Kind:
    LETTER = 1
    NUMBER = 2
    MARK = 4
    SPACE = 8
    ADDRESS = 16  # Can stand before the "@" or "://" of an address.
    UNSPACED = 32  # Of a script that has no spaces between its words.
    HAN = 64
    ASSIGNED = 128

cdef enum:
    WORD = LETTER | NUMBER | MARK
    LONGEST_WORD = 60  # Anything longer is a key or a hash, and this many characters fit a bag.
    FIRST_SYLLABLE = 0x3400  # From here on (Han, Hangul) one character can be a word.
    SHORTEST_CODE = 3  # Shorter numbers are mostly amounts, and longer ones identify something.
    LONGEST_CODE = 6
    MARGIN = 8  # Blanks around a text, so that no rule has to check for its ends.
    MOST_BAG_BYTES_PER_CHARACTER = 12  # An angry face is "criticism".

cdef struct Source:
    # A string's own storage, and where its bag and its outline end in the output.
    void* data
    int kind
    Py_ssize_t length
    Py_ssize_t bag_end
    Py_ssize_t outline_end
    uint32_t first_line_words

cdef uint64_t MULTIPLIER = secret_multiplier()
cdef WordSet VERDICTS = WordSet(["praise", "criticism"])


@cython.final
cdef class WordSet:
    cdef Character* _characters
    cdef WordTable _table

    def __cinit__(self, words):
        cdef list listed = list(words)
        cdef str joined = "".join(listed)
        self._characters = <Character*> allocate(len(joined), sizeof(Character))
        copy_characters(source_of(joined), self._characters)
        open_table(&self._table, len(listed))
        cdef Word word = Word(self._characters, 0, 0)
        for text in listed:
            word = Word(word.characters + word.length, len(text), 0)
            count_word(&self._table, word, hash_word(word, MULTIPLIER))

    def __dealloc__(self):
        free(self._characters)
        close_table(&self._table)

    cdef inline bint has(self, Word word, uint64_t hashed) noexcept nogil:
        return find_slot(&self._table, word, hashed)[0] != 0


@cython.final
cdef class Scanner:
    """`kinds` gives each code point's Kind flags. It never changes, so threads can share it.

    One of `keep_words` counts though it is a number, a single letter, a mention or a redaction.
    A text that is plainly in one of `languages`, or has a part that is, loses its words too. With
    `verdicts`, a text that is one counts as its kind, and one with no words as its emoji.
    """

    cdef bytes _kinds_owner
    cdef const uint8_t* _kinds
    cdef Character _kind_count
    cdef uint32_t _max_words
    cdef WordSet _stop_words, _keep_words
    cdef Lexicon _languages, _verdicts
    cdef bint _keep_numbers, _keep_noise

    def __cinit__(
        self, bytes kinds not None, stop_words, keep_words, uint32_t max_words, *,
        bint keep_numbers, bint keep_noise, Lexicon languages=None, Lexicon verdicts=None,
    ):
        self._kinds_owner = kinds
        self._kinds = kinds
        self._kind_count = len(kinds)
        self._max_words = max_words
        self._stop_words = WordSet(stop_words)
        self._keep_words = WordSet(keep_words)
        self._languages, self._verdicts = languages, verdicts
        self._keep_numbers = keep_numbers
        self._keep_noise = keep_noise

    def count(self, tuple texts not None, bint outlined):
        """For each text a bag, of its first `max_words` words that are not stop words; its
        outline, which is empty unless `outlined`; and the bag's size at its first line break."""
        cdef Py_ssize_t index, end = 0, outline_end = 0, count = len(texts)
        cdef Py_ssize_t longest = max(map(len, texts), default=0)
        cdef Source* sources = NULL
        cdef Character* scratch = NULL
        cdef uint8_t* output = NULL
        cdef char* outlines = NULL
        cdef Outline outline
        cdef Opening opening
        cdef WordTable table = WordTable(NULL, NULL, 0, 0)
        try:
            sources = <Source*> allocate(count, sizeof(Source))
            scratch = <Character*> allocate(longest + 2 * MARGIN, sizeof(Character))
            output = <uint8_t*> allocate(sum(map(len, texts)), MOST_BAG_BYTES_PER_CHARACTER)
            outlines = <char*> allocate(outlined * sum(map(len, texts)), sizeof(uint32_t))
            open_table(&table, min(longest, self._max_words))
            for index in range(count):
                sources[index] = source_of(texts[index])
            with nogil:
                for index in range(count):
                    outline = Outline(
                        <uint32_t*> (outlines + outline_end), 0, outlined * LONGEST_OUTLINE, False
                    )
                    sources[index].first_line_words = self._count_text(
                        sources[index], scratch, &table, &outline, &opening
                    )
                    end += write_bag(&table, output + end)
                    outline_end += outline.length * sizeof(uint32_t)
                    sources[index].bag_end, sources[index].outline_end = end, outline_end
            return [
                output[sources[index - 1].bag_end if index else 0:sources[index].bag_end]
                for index in range(count)
            ], [
                outlines[sources[index - 1].outline_end if index else 0:sources[index].outline_end]
                for index in range(count)
            ], [sources[index].first_line_words for index in range(count)]
        finally:
            free(sources)
            free(scratch)
            free(output)
            free(outlines)
            close_table(&table)

    def other_language(self, str text not None):
        """The name of the one of `languages` that it is plainly in, or ""."""
        cdef Character* scratch = <Character*> allocate(len(text) + 2 * MARGIN, sizeof(Character))
        cdef Outline outline = Outline(NULL, 0, 0, False)
        cdef Opening opening
        cdef WordTable table = WordTable(NULL, NULL, 0, 0)
        try:
            open_table(&table, min(len(text), self._max_words))
            self._count_text(source_of(text), scratch, &table, &outline, &opening)
        finally:
            free(scratch)
            close_table(&table)
        found = int(plain_language(self._languages, &opening) if self._languages else 0)
        return self._languages.names[found.bit_length() - 1] if found else ""

    cdef uint32_t _count_text(
        self, Source source, Character* scratch, WordTable* table, Outline* outline,
        Opening* opening,
    ) noexcept nogil:
        cdef Character* start = scratch + MARGIN
        cdef Character* end = start + source.length
        blank(scratch, start)
        copy_characters(source, start)
        blank(end, end + MARGIN)
        self._blank_addresses(start, end)
        self._blank_clitics(start, end)
        clear_table(table, min(source.length, <Py_ssize_t> self._max_words))
        opening.size = 0
        cdef uint32_t first_line_words = self._count_words(start, end, table, outline, opening, 0)
        cdef uint64_t language
        if self._verdicts is not None and opening.size <= LONGEST_VERDICT:
            if self._count_verdict(start, end, table, outline, opening):
                return 0
        if self._languages is not None:
            language = plain_language(self._languages, opening)
            language = language or second_language(self._languages, table)
            if language:
                clear_table(table, min(source.length, <Py_ssize_t> self._max_words))
                outline.length, outline.is_open = 0, False
                return self._count_words(start, end, table, outline, NULL, language)
        return first_line_words

    cdef bint _count_verdict(
        self, const Character* at, const Character* end, WordTable* table, Outline* outline,
        const Opening* opening,
    ) noexcept nogil:
        """Says whether the text is one. Its words outweigh its emoji."""
        cdef uint64_t verdict = verdict_of_words(self._verdicts, opening)
        cdef int index
        cdef uint32_t room = min(<uint32_t> LONGEST_VERDICT, self._max_words)
        if not verdict:
            verdict = verdict_of_emoji(self._verdicts, at, end, MULTIPLIER)
        if verdict == PRAISE or verdict == CRITICISM:
            for index in range(opening.size):
                if self._keep_words.has(opening.words[index].word, opening.words[index].hashed):
                    return False
            clear_table(table, 1)
            outline.length, outline.is_open = 0, False
            self._count_unless_stopped(VERDICTS._table.words[verdict - 1], table, outline)
            return True
        if not table.size:
            while at < end and room:
                if is_emoji(at[0]) and at[0] != at[-1]:
                    self._count_unless_stopped(Word(at, 1, 0), table, outline)
                    room -= 1
                at += 1
        return False

    cdef void _count_unless_stopped(
        self, Word word, WordTable* table, Outline* outline
    ) noexcept nogil:
        cdef uint64_t hashed = hash_word(word, MULTIPLIER)
        if not self._stop_words.has(word, hashed):
            count_word(table, Word(word.characters, word.length, 0), hashed)
            note_word(outline, word.characters, word.length, COUNTED)
            end_outline(outline)

    cdef inline bint _is(self, Character character, int kinds) noexcept nogil:
        return character < self._kind_count and self._kinds[character] & kinds

    # Addresses

    cdef void _blank_addresses(self, Character* at, const Character* end) noexcept nogil:
        """Finds each address by the one character that gives it away, which is rare in prose."""
        cdef Character* start
        cdef Character* stop
        while at < end:
            if at[0] == c"@" or at[0] == c":" or at[0] == c"/":
                start = at
                while self._is(start[-1], ADDRESS):
                    start -= 1
                stop = self._address_end(start, at) if start < at else start
                if at[0] == c"@" and stop == start and not self._keep_noise:
                    stop = self._mention_end(at)
                    start = self._mention_start(at) if stop > at else at
            elif at[0] == c"." and spells(at - 3, b"www") and not self._is(at[-4], ADDRESS):
                start, stop = at - 3, self._link_end(at)
            else:
                start = stop = at
            blank(start, stop)
            at += 1

    cdef Character* _address_end(self, Character* start, Character* sign) noexcept nogil:
        """The end of the address that `sign` belongs to, or `start` if there is none."""
        if sign[0] == c"@":
            return domain_end(sign + 1, start)
        if spells(sign, b"://") or (sign[0] == c"/" and ends_in_top_domain(sign)):
            return self._link_end(sign)
        if spells(start, b"data:image/") or spells(start, b"data:application/"):
            return self._link_end(sign)
        return sign if spells(start, b"mailto:") else start

    cdef Character* _mention_start(self, Character* sign) noexcept nogil:
        """A "cc" belongs to the mention after it."""
        cdef Character* at = sign
        while at > sign - 3 and is_one_of(at[-1], b" :"):
            at -= 1
        return at - 2 if spells(at - 2, b"cc") and not self._is(at[-3], WORD) else sign

    cdef Character* _mention_end(self, Character* sign) noexcept nogil:
        """The end of "@ada" or "@team/core". "`@Test`" and "@Size(max)" are code, and stay."""
        if self._is(sign[-1], WORD) or sign[-1] == c"`":
            return sign
        cdef Character* at = sign + 1
        while self._is(at[0], WORD) or at[0] == c"_":
            at += 2 if is_one_of(at[1], b".-/") and self._is(at[2], WORD) else 1
        cdef Word name = Word(sign + 1, at - sign - 1, 0)
        if at[0] == c"(" or self._keep_words.has(name, hash_word(name, MULTIPLIER)):
            return sign
        return at

    cdef Character* _link_end(self, Character* at) noexcept nogil:
        while not (self._is(at[0], SPACE) or at[0] == c"<" or at[0] == c">" or at[0] == c'"'):
            at += 1
        return at

    # Words

    cdef void _blank_clitics(self, Character* at, const Character* end) noexcept nogil:
        """Takes off English endings (ada's, we'll) and parts elisions (l'eau, qu'il, dell'arte)."""
        cdef Character* stop
        while at < end:
            if at[0] == c"'":
                stop = at + english_ending_length(at + 1) + 1
                if stop > at + 1 and not self._is(stop[0], WORD):
                    blank(at, stop)
                elif spells(at - 2, b"qu") or spells(at - 2, b"ll"):
                    blank(at, at + 1)
                elif is_one_of(at[-1], b"cdjlmnst") and not self._is(at[-2], WORD):
                    blank(at, at + 1)
            at += 1

    cdef uint32_t _count_words(
        self, const Character* at, const Character* end, WordTable* table, Outline* outline,
        Opening* opening, uint64_t language,
    ) noexcept nogil:
        """Notes the first words in any `opening`."""
        cdef uint32_t total = 0
        cdef Use use
        cdef int first_line_words = -1
        cdef uint64_t hashed
        cdef Word word
        while at < end and total < self._max_words:
            if not self._is(at[0], LETTER | NUMBER):
                if at[0] == c"\n" and first_line_words < 0:
                    first_line_words = table.size
                note_separator(outline, at)
                at += 1
                continue
            word = Word(at, self._word_end(at) - at, 0)
            at += word.length
            if word.length <= LONGEST_WORD:
                hashed = hash_word(word, MULTIPLIER)
                use = self._use_of(word, hashed, language)
                if opening != NULL and opening.size < OPENING_WORDS:
                    opening.words[opening.size] = Met(word, hashed, use)
                    opening.size += 1
                if use == USED:
                    count_word(table, word, hashed)
                    total += 1
                    note_word(outline, word.characters, word.length, COUNTED)
                elif self._is(word.characters[0], LETTER):
                    note_word(outline, word.characters, word.length, 0)
        end_outline(outline)
        return max(first_line_words, 0)

    cdef inline Use _use_of(self, Word word, uint64_t hashed, uint64_t language) noexcept nogil:
        if self._stop_words.has(word, hashed):
            return STOPPED
        if self._is_usable(word) and not (
            language and self._languages.lists_of(word, hashed) & language
        ):
            return USED
        return USED if self._keep_words.has(word, hashed) else UNUSABLE

    cdef inline const Character* _word_end(self, const Character* at) noexcept nogil:
        if self._is(at[0], LETTER):
            if at[1] == c"#" and not self._is(at[2], LETTER | NUMBER):
                return at + 2
            if at[1] == c"-" and self._is(at[2], LETTER):
                at += 2
        while True:
            while self._is(at[0], WORD):
                at += 1
            if not self._joins(at):
                break
            at += 1
        return at + 2 if spells(at, b"++") and self._is(at[-1], LETTER) else at

    cdef inline bint _joins(self, const Character* at) noexcept nogil:
        if at[0] == c"'" or at[0] == c"&":
            return self._is(at[-1], LETTER) and self._is(at[1], LETTER)
        if at[0] == c"-":
            return self._is(at[-1], LETTER) and self._is(at[1], NUMBER)
        return at[0] == c"." and self._is(at[-1], NUMBER) and self._is(at[1], NUMBER)

    cdef inline bint _is_usable(self, Word word) noexcept nogil:
        cdef uint32_t index
        if word.length == 1 and word.characters[0] < FIRST_SYLLABLE:
            return False
        for index in range(word.length):
            if self._is(word.characters[index], LETTER):
                return self._keep_noise or word.characters[index] != c"x" or not is_redaction(word)
        return self._keep_numbers and self._is_code(word)

    cdef bint _is_code(self, Word number) noexcept nogil:
        """A whole number that is no part of a date, a time or a longer number."""
        cdef const Character* start = number.characters
        cdef const Character* end = start + number.length
        cdef uint32_t index
        for index in range(number.length):
            if not self._is(start[index], NUMBER):
                return False
        return SHORTEST_CODE <= number.length <= LONGEST_CODE and not (
            is_one_of(start[-1], b",:/-") and self._is(start[-2], NUMBER)
            or is_one_of(end[0], b",:/-") and self._is(end[1], NUMBER)
        )


cdef bint is_redaction(Word word) noexcept nogil:
    """Such as "xx" and "xxxx1234", but not "5xx", which is a class of errors."""
    cdef uint32_t index, crosses = 0
    for index in range(word.length):
        if word.characters[index] == c"x":
            crosses += 1
        elif not is_one_of(word.characters[index], b"0123456789-"):
            return False
    return crosses == word.length or crosses >= 3


cdef Character* domain_end(Character* at, Character* otherwise) noexcept nogil:
    """The end of a name of two or more parts with dots between them."""
    cdef int parts = 0
    while is_domain_character(at[0]):
        while is_domain_character(at[0]):
            at += 1
        parts += 1
        if at[0] == c"." and is_domain_character(at[1]):
            at += 1
    return at if parts > 1 else otherwise


cdef inline bint is_domain_character(Character character) noexcept nogil:
    return (
        c"a" <= character <= c"z"
        or c"0" <= character <= c"9"
        or 0xDF <= character <= 0x24F  # Latin letters with accents.
        or character == c"-"
    )


cdef inline bint ends_in_top_domain(const Character* end) noexcept nogil:
    """Not ".net" or ".js": "asp.net/c#" and "node.js/react" are prose."""
    return (
        spells(end - 4, b".com") or spells(end - 4, b".org") or spells(end - 4, b".edu")
        or spells(end - 4, b".gov") or spells(end - 3, b".io") or spells(end - 3, b".ly")
    )


cdef inline int english_ending_length(const Character* at) noexcept nogil:
    if spells(at, b"ll") or spells(at, b"re") or spells(at, b"ve"):
        return 2
    return is_one_of(at[0], b"sdm")


# Characters

cdef Source source_of(str text) except *:
    return Source(PyUnicode_DATA(text), PyUnicode_KIND(text), len(text), 0, 0, 0)


cdef void copy_characters(Source source, Character* target) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(source.length):
        target[index] = PyUnicode_READ(source.kind, source.data, index)


cdef inline void blank(Character* at, const Character* end) noexcept nogil:
    while at < end:
        at[0] = c" "
        at += 1


cdef inline bint spells(const Character* at, const char* spelling) noexcept nogil:
    while spelling[0] and at[0] == <Character> spelling[0]:
        at += 1
        spelling += 1
    return not spelling[0]


cdef inline bint is_one_of(Character character, const char* choices) noexcept nogil:
    while choices[0] and character != <Character> choices[0]:
        choices += 1
    return choices[0] != 0
