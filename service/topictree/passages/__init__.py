"""Finds the signatures, forms and other passages that many texts repeat, and takes them out."""

from topictree.passages.finder import Finder, Shortened
from topictree.passages.judging import words_of
from topictree.passages.recent import MAX_TEXTS
from topictree.passages.showing import without, wording
from topictree.passages.texts import Mask, Text, Words, check_outlines

__all__ = [
    "MAX_TEXTS",
    "Finder",
    "Mask",
    "Shortened",
    "Text",
    "Words",
    "check_outlines",
    "without",
    "wording",
    "words_of",
]
