"""Turns texts, tokens or word counts into bags, the form that the log and the core take."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
import regex

from topictree.text import languages
from topictree.text.cleaning import fold, strip_markup
from topictree.text.scanner import Kind, Scanner
from topictree.text.segmenting import segment
from topictree_core import MAX_TOKENS, pack_bag, unpack_bag

_KIND_PATTERNS = {
    Kind.LETTER: r"\p{L}+",
    Kind.NUMBER: r"\p{N}+",
    Kind.MARK: r"\p{M}+",
    Kind.SPACE: r"\s+",
    Kind.ADDRESS: r"[\p{L}\p{N}_.%+-]+",
}
_END_OF_SCRIPTS = 0x34000  # No letter or number has a higher code point.


class Tokenizer:
    """One collection's way of counting words. It never changes, so threads can share it.

    Raises ValueError for an unknown language, or for stemming that cannot be had.
    """

    def __init__(
        self, language: str = "en", stop_words: Iterable[str] = (), stem: bool = False
    ) -> None:
        self._stem = languages.stemmer(language) if stem else None
        self._own_stop_words = frozenset(self.stored_forms(stop_words))
        self._stop_words = languages.stop_list(language) | self._own_stop_words
        self._scanner = Scanner(_character_kinds(), self._stop_words, MAX_TOKENS)

    def bags(self, texts: Iterable[str]) -> list[bytes]:
        """One bag for each text, of its first MAX_TOKENS usable words."""
        bags = self._scanner.bags(tuple(segment(fold(strip_markup(text))) for text in texts))
        return [self._stemmed(bag, self._stem) for bag in bags] if self._stem else bags

    def bag_of_counts(self, counts: Mapping[str, int]) -> bytes:
        """The caller's words as they are spelled, less stop words in any letter case.

        Raises ValueError for a word or a total that a bag cannot hold.
        """
        together = " ".join(counts)
        folded = counts if fold(together) == together else map(fold, counts)
        return pack_bag(
            {
                word: count
                for (word, count), form in zip(counts.items(), folded, strict=True)
                if count and form not in self._stop_words and word.strip()
            }
        )

    def stored_forms(self, words: Iterable[str]) -> list[str]:
        """The spellings under which a model may hold these words: as given, folded and stemmed."""
        given = [word.strip() for word in words if word.strip()]
        folded = [form for word in given if (form := fold(word))]
        return sorted({*given, *folded, *(self._stem(folded) if self._stem else ())})

    def _stemmed(self, bag: bytes, stem: languages.Stem) -> bytes:
        counts = unpack_bag(bag)
        stems: Counter[str] = Counter()
        for word, count in zip(stem(list(counts)), counts.values(), strict=True):
            if word not in self._own_stop_words:
                stems[word] += count
        return pack_bag(stems)


@cache
def _character_kinds() -> bytes:
    code_points = np.arange(_END_OF_SCRIPTS, dtype="<u4")
    characters = code_points.tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.zeros(len(characters), np.uint8)
    for kind, pattern in _KIND_PATTERNS.items():
        for run in regex.finditer(pattern, characters):
            kinds[run.start() : run.end()] |= int(kind)
    return kinds.tobytes()
