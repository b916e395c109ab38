"""How texts write a phrase whose counted words are known: "Bank of England", "card not working"."""

import re

import regex

cdef enum:
    LONGEST_GAP = 20

cdef double MOST = 0.5  # The share of a phrase's uses that must have a word to add it at an end.
cdef double FEWEST_USES = 0.3  # For each text.
cdef double LOWER_CASE_WINS = 0.25
cdef object GAP = re.compile(
    r"[-./_]?| (?:and|or|but) |[ -](?:(?!(?:and|or|but) )[^\W\d_]+(?:'[a-z]+)?[ -]){0,2}"
)
cdef object UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=SA}]")
# English has stop words that belong to a phrase although they stand at its end.
cdef frozenset NEGATIONS = frozenset("not no never cannot cant dont doesnt wont".split())
cdef frozenset PLAIN_NEGATIONS = frozenset("isn't aren't wasn't weren't hasn't haven't".split())
cdef frozenset QUALIFIERS = frozenset("first good better best keeps need needs on".split())
cdef object PARTICLE = re.compile(
    r"[ -](?:up|out|off|down|to use)\b|(?:(?<=log)|(?<=sign)|(?<=check))[ -]in\b"
)


cdef struct Span:
    Py_ssize_t start, end  # The start is -1 if there is none.


def worded(words, texts, stop_words, bint stemmed, forms=None):
    """The phrase as these texts mostly have it, or "" if none does.

    Two stop words may stand between two of the words. With anything else there, they are a list.
    `forms` gives the stems of the words that have these, if they are known.
    """
    cdef list uses = [], particles = [], negations = [], qualifiers = []
    cdef str text, lower
    cdef Span span
    cdef tuple sought = tuple(words)
    for text in texts:
        text = text.replace("’", "'")
        lower, span = text.lower(), Span(0, 0)
        while True:
            span = next_use(sought, lower, span.end, stop_words, stemmed, forms)
            if span.start < 0:
                break
            uses.append(as_written(text if len(text) == len(lower) else lower, span))
            note_opening(lower, span.start, negations, qualifiers)
            if particle := PARTICLE.match(lower, span.end):
                particles.append(particle[0][1:])
    if len(words) > 1 and len(uses) < FEWEST_USES * len(texts):
        start = worded(sought[:len(sought) - 1], texts, stop_words, stemmed, forms)
        if start and (end := worded(sought[len(sought) - 1:], texts, stop_words, stemmed, forms)):
            return f"{start}, {end}"
    if not uses:
        return ""
    cdef double most = max(MOST * len(uses), min(len(uses), 2))
    before = commonest(negations, 0) if len(negations) >= most else commonest(qualifiers, most)
    after = commonest(particles, most)
    is_english = "not" in stop_words
    if not (is_english and before in stop_words):
        before = ""
    if after.rpartition(" ")[2] not in stop_words:
        after = ""
    return f"{before} {usual(uses)} {after}".strip()


cdef str commonest(list words, double fewest):
    """The first such, or "" if it is not there so many times."""
    cdef str word, best = ""
    cdef Py_ssize_t count, most = 0
    for word in words:
        count = words.count(word)
        if count > most and count >= fewest:
            best, most = word, count
    return best


cdef note_opening(str lower, Py_ssize_t start, list negations, list qualifiers):
    """A negation may stand one short word further off: "can't even log in"."""
    cdef str last = word_before(lower, start), word = last
    if 2 <= len(last) <= 5 and not is_negation(last):
        word = word_before(lower, start - len(last) - 1)
    if is_negation(word):
        negations.append("not" if word in PLAIN_NEGATIONS else word)
    elif last in QUALIFIERS:
        qualifiers.append(last)


cdef bint is_negation(str word):
    return word in NEGATIONS or word.endswith("n't")


cdef str word_before(str lower, Py_ssize_t start):
    """Empty unless just a space is between them."""
    cdef Py_ssize_t at = start - 1
    if at < 0 or lower[at] != " ":
        return ""
    while at and (is_in_word(lower, at - 1) or lower[at - 1] == "'"):
        at -= 1
    return lower[at:start - 1]


cdef inline bint is_in_word(str text, Py_ssize_t at):
    if not 0 <= at < len(text):
        return False
    cdef Py_UCS4 character = text[at]
    return character.isalnum()


cdef Span next_use(tuple words, str lower, Py_ssize_t at, stop_words, bint stemmed, forms):
    cdef Span first, span
    cdef Py_ssize_t index, end
    cdef str before, word
    while True:
        first = find(words[0], lower, at, len(lower), stemmed, forms)
        if first.start < 0:
            return first
        at = end = first.end
        for index in range(1, len(words)):
            before, word = words[index - 1], words[index]
            span = find(word, lower, end - overlap(before, word), end + LONGEST_GAP, stemmed, forms)
            if span.start < 0 or not joins(before, lower[end:span.start], stop_words):
                break
            end = span.end
        else:
            return Span(first.start, end)


cdef Span find(str word, str lower, Py_ssize_t start, Py_ssize_t latest, bint stemmed, forms):
    """Its next use as a whole word. A stem may end otherwise than its word, as "deliveri" does."""
    cdef str sought = word[:len(word) - 1] if stemmed and len(word) > 3 else word
    cdef Py_ssize_t end, rest
    while True:
        start = lower.find(sought, start, latest + len(sought))
        if start < 0 or not sought:
            return Span(-1, 0)
        rest = end = start + len(sought)
        if not word.isascii() and UNSPACED.match(word):
            return Span(start, start + len(word))
        if not is_in_word(lower, start - 1):
            while is_in_word(lower, rest):
                rest += 1
            if (not forms or forms.get(lower[start:rest]) == word) if stemmed else rest == end:
                return Span(start, rest)
        start = end


cdef bint overlap(str first, str second):
    """Without ICU, a script that has no spaces is counted in overlapping pairs of characters."""
    return len(second) == 2 and first.endswith(second[:1]) and UNSPACED.match(second) is not None


cdef bint joins(str before, str gap, stop_words):
    gap = gap.removeprefix("'s")
    if gap == " " or (gap == ". " and len(before) <= 2):  # As in "St. Louis".
        return True
    if not GAP.fullmatch(gap):
        return False
    for word in gap.replace("-", " ").split():
        if word[0].isalpha() and word not in stop_words:
            return False
    return True


cdef str as_written(str text, Span span):
    """A capital that only starts a sentence says nothing, and is replaced by a leading space."""
    cdef str phrase = text[span.start:span.end]
    if not (phrase[:1].isupper() and phrase[1:].islower()):
        return phrase
    cdef str before = text[max(span.start - 3, 0):span.start].rstrip()
    return phrase if is_in_word(before, len(before) - 1) or before.endswith(",") else (
        " " + phrase.lower()
    )


cdef str usual(list uses):
    """The commonest form, or the shortest such. It has capitals if it seldom lacks them."""
    cdef list forms = [it.strip().lower() for it in uses]
    cdef str form = commonest(sorted(forms, key=len), 0)
    cdef list written = [it for it in uses if it.lower() == form]
    if len(written) < 2 or written.count(form) >= LOWER_CASE_WINS * len(written):
        return form.replace(" i ", " I ")
    if len(form) > 4 and form.title() in written:  # Capitals throughout are then a headline's.
        written = [it for it in written if not it.isupper()] or written
    return commonest(written, 0)
