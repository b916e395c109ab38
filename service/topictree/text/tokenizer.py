"""Turns texts, tokens or word counts into bags, the form in which the log and the core keep them."""

from collections import Counter
from collections.abc import Iterable, Mapping

import regex

from topictree.text import languages
from topictree.text.cleaning import clean, fold
from topictree.text.segmenting import segment

MAX_TOKENS = 65535
_WORD = regex.compile(
    r"""\p{L}\#(?![\p{L}\p{N}])
      | (?:\p{L}-(?=\p{L}))? [\p{L}\p{N}][\p{L}\p{N}\p{M}]*+
        (?: (?: (?<=\p{L})['&](?=\p{L}) | (?<=\p{L})-(?=\p{N}) | (?<=\p{N})\.(?=\p{N}) )
            [\p{L}\p{N}\p{M}]++ )*+
        (?:(?<=\p{L})\+\+)?""",
    regex.VERBOSE,
)
_LETTER = regex.compile(r"\p{L}")


def pack_bag(counts: Mapping[str, int]) -> bytes:
    if sum(counts.values()) > MAX_TOKENS:
        raise ValueError(f"a document has at most {MAX_TOKENS} words")
    words = [(word.encode(), count) for word, count in counts.items()]
    return b"".join(bytes([len(word)]) + word + n.to_bytes(2, "little") for word, n in words)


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

    def bags(self, texts: Iterable[str]) -> list[bytes]:
        """One bag for each text, of its first MAX_TOKENS usable words."""
        return [self._bag(text) for text in texts]

    def _bag(self, text: str) -> bytes:
        words = [
            word
            for word in _WORD.findall(segment(clean(text)))
            if word not in self._stop_words
            and (1 < len(word) <= 60 or (len(word) == 1 and word >= "\u3400"))
            and (word.isalpha() or _LETTER.search(word))
        ][:MAX_TOKENS]
        if self._stem:
            words = [word for word in self._stem(words) if word not in self._own_stop_words]
        return pack_bag(Counter(words))

    def bag_of_tokens(self, tokens: Iterable[str]) -> bytes:
        return self.bag_of_counts(Counter(tokens))

    def bag_of_counts(self, counts: Mapping[str, int]) -> bytes:
        """The caller's words as they are spelled, less stop words in any letter case.

        Raises ValueError for a word or a total that a bag cannot hold.
        """
        return pack_bag(
            {
                word: count
                for word, count in counts.items()
                if count and word.strip() and fold(word) not in self._stop_words
            }
        )

    def stored_forms(self, words: Iterable[str]) -> list[str]:
        """The spellings under which a model may hold these words: as given, folded and stemmed."""
        given = [word.strip() for word in words if word.strip()]
        folded = [form for word in given if (form := fold(word))]
        return sorted({*given, *folded, *(self._stem(folded) if self._stem else ())})
