"""How texts write a phrase whose counted words are known: "Bank of England", "card not working"."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

import regex

_LONGEST_GAP = 16
_MOST = 0.6  # The share of a phrase's uses that must have a word for it to be added at an end.
_FEWEST_USES = 0.3  # For each text.
_LOWER_CASE_WINS = 0.25
_GAP = re.compile(r"[-./_]?|[ -](?:[^\W\d_]+(?:'[a-z]+)?[ -])?")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=SA}]")
_REST_OF_WORD = re.compile(r"\w*")
# English has stop words that belong to a phrase although they stand at its end.
_NEGATION = re.compile(r"(?:\bnot|n't|\bnever) (?:\w{2,5} )?$")
_PARTICLE = re.compile(r"[ -](?:up|out|off|down)\b|(?:(?<=log)|(?<=sign)|(?<=check))[ -]in\b")

_Span = tuple[int, int]


def worded(
    words: Sequence[str],
    texts: Sequence[str],
    stop_words: Container[str],
    stemmed: bool,
    forms: Container[str] = (),
) -> str:
    """The phrase as these texts mostly have it, or "" if none does.

    One stop word may stand between two of the words. With anything else there, they are a list.
    `forms` are the words that have these stems, if they are known.
    """
    uses, particles, negated = [], [], 0
    for text in texts:
        text = text.replace("’", "'")
        lower = text.lower()
        for start, end in _uses(words, lower, stop_words, stemmed, forms):
            uses.append(_as_written(text if len(text) == len(lower) else lower, start, end))
            negated += bool(_NEGATION.search(lower, max(start - _LONGEST_GAP, 0), start))
            if particle := _PARTICLE.match(lower, end):
                particles.append(particle[0][1:])
    if len(words) > 1 and len(uses) < _FEWEST_USES * len(texts):
        apart = [
            worded(part, texts, stop_words, stemmed, forms) for part in (words[:-1], words[-1:])
        ]
        if all(apart):
            return ", ".join(apart)
    if not uses:
        return ""
    most = _MOST * len(uses)
    before = ["not"] if negated >= most and "not" in stop_words else []
    after = [it for it in set(particles) if particles.count(it) >= most and it in stop_words]
    return " ".join([*before, _usual(uses), *after])


def _uses(
    words: Sequence[str],
    lower: str,
    stop_words: Container[str],
    stemmed: bool,
    forms: Container[str],
) -> Iterator[_Span]:
    at = 0
    while first := _find(words[0], lower, at, len(lower), stemmed, forms):
        at = end = first[1]
        for before, word in pairwise(words):
            span = _find(
                word, lower, end - _overlap(before, word), end + _LONGEST_GAP, stemmed, forms
            )
            if not span or not _joins(before, lower[end : span[0]], stop_words):
                break
            end = span[1]
        else:
            yield first[0], end


def _find(
    word: str, lower: str, start: int, latest: int, stemmed: bool, forms: Container[str]
) -> _Span | None:
    """Its next use as a whole word. A stem may end otherwise than its word, as "deliveri" does."""
    sought = word[:-1] if stemmed and len(word) > 3 else word
    while (start := lower.find(sought, start, latest + len(sought))) >= 0:
        end = start + len(sought)
        if not word.isascii() and _UNSPACED.match(word):
            return start, start + len(word)
        if not lower[start - 1 : start].isalnum():
            if stemmed and (rest := _REST_OF_WORD.match(lower, end)):
                if not forms or lower[start : rest.end()] in forms:
                    return start, rest.end()
            elif not lower[end : end + 1].isalnum():
                return start, end
        start = end
    return None


def _overlap(first: str, second: str) -> bool:
    """Without ICU, a script that has no spaces is counted in overlapping pairs of characters."""
    return len(second) == 2 and first[-1] == second[0] and bool(_UNSPACED.match(second))


def _joins(before: str, gap: str, stop_words: Container[str]) -> bool:
    gap = gap.removeprefix("'s")
    if gap == " " or (gap == ". " and len(before) <= 2):  # As in "St. Louis".
        return True
    return bool(_GAP.fullmatch(gap)) and all(
        word in stop_words for word in gap.replace("-", " ").split() if word[0].isalpha()
    )


def _as_written(text: str, start: int, end: int) -> str:
    """A capital that only starts a sentence says nothing, and is replaced by a leading space."""
    phrase, before = text[start:end], text[max(start - 3, 0) : start].rstrip()[-1:]
    opens = not (before.isalnum() or before == ",")
    return (
        " " + phrase.lower() if opens and phrase[0].isupper() and phrase[1:].islower() else phrase
    )


def _usual(uses: list[str]) -> str:
    """The commonest form, or the shortest such. It has capitals if it seldom lacks them."""
    forms = Counter(map(str.lower, map(str.strip, uses)))
    form = min(forms, key=lambda it: (-forms[it], len(it)))
    written = [it for it in uses if it.lower() == form]
    if len(written) < 2 or written.count(form) >= _LOWER_CASE_WINS * len(written):
        return form
    cases = Counter(written)
    if cases[form.title()] and len(form) > 4:  # Capitals throughout are then a headline's.
        return max(cases, key=lambda it: (not it.isupper(), cases[it]))
    return cases.most_common(1)[0][0]
