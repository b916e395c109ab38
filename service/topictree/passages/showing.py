"""A text without its passages, and a passage without its text."""

import re

import numpy as np

from topictree.passages.locating import locate, stretches
from topictree.passages.texts import NUMBERED, Mask, Text, Words
from topictree.text.outline import hash_of, hashes
from topictree.text.spellings import word_and_stem
from topictree_core import unpack_bag

_LONGEST_WORDING = 500
_PUNCTUATION = re.compile(r"(?:['’][a-z]{1,2})?\W*")
# What goes with the kept word before a stretch, and with the one after it.
_CLOSING = re.compile(r"['’][a-z]{1,2}\b[^\w\s]*|[^\w\s]*(?:\s?\d[\d.,]*[^\w\s]*)?")
_OPENING = re.compile(r"(?<=\s)[^\w\s]*\d*\Z")


def without(start: str, words: Words, ignored: Mask) -> str:
    """The start of a text with "…" for each stretch of ignored words."""
    pieces, at = [], 0
    for kept_stop, first, last, kept_start in stretches(start, words, ignored.view(np.uint8)):
        if kept_stop >= 0 and (closing := _CLOSING.match(start, kept_stop, max(kept_stop, first))):
            pieces.append(start[at : closing.end()])
        pieces.append("…")
        at = len(start)
        if kept_start >= 0:
            opening = _OPENING.search(start, last, kept_start)
            at = opening.start() if opening else kept_start
    return " ".join([*pieces, start[at:]]).strip()


def wording(text: Text, fixed: Mask, bag: bytes, spellings: bytes, start: str, end: str) -> str:
    """A passage as the text's start and end have it, or else as its bag and spellings do.

    It outlives this text, so it has nothing that could be this text's own: what lies between the
    fixed words is left out unless it is punctuation.
    """
    source = f"{start} {end}"
    in_start, in_end = locate(start, text.words), locate(end, text.words, backwards=True)
    places = np.where(in_end >= 0, in_end + len(start) + 1, in_start).tolist()
    spelled = {hash_of(word): word for word in unpack_bag(bag)}
    for word, stem in map(word_and_stem, reversed(spellings.split())):
        spelled[hash_of(stem)] = word
    bag_hashes = hashes(text.bag_words).tolist()
    shown, last, stop = "", -1, -1
    for at in np.flatnonzero(fixed & ~text.flagged(NUMBERED)).tolist():
        begin, finish = places[at]
        if begin < 0:
            shown += (" " if at == last + 1 else " … ") + spelled.get(bag_hashes[at], "")
        elif 0 <= stop < finish and _PUNCTUATION.fullmatch(source[stop:begin]):
            shown += source[stop:finish]
        else:
            unbroken = at == last + 1 and (stop < 0 or stop <= len(start) < begin)
            shown += (" " if unbroken else " … ") + source[begin:finish]
        last, stop = at, finish
    line = re.sub(r"(?:… )+", "… ", " ".join(shown.split())).removeprefix("… ")
    return line if len(line) <= _LONGEST_WORDING else line[: _LONGEST_WORDING - 1] + "…"
