"""Stop lists and stemmers, by two-letter language code."""

from collections.abc import Callable
from functools import cache

import stopwordsiso

from topictree.text import english
from topictree.text.cleaning import fold

NO_LANGUAGE = "none"

Stem = Callable[[list[str]], list[str]]


@cache
def stop_list(language: str) -> frozenset[str]:
    if language == NO_LANGUAGE:
        return frozenset()
    if language == "en":
        return english.STOP_WORDS
    if language not in stopwordsiso.langs():
        codes = ", ".join([*sorted(stopwordsiso.langs()), NO_LANGUAGE])
        raise ValueError(f"there is no stop list for the language {language!r}; use one of {codes}")
    return frozenset(map(fold, stopwordsiso.stopwords(language)))


def stemmer(language: str) -> Stem:
    try:
        from Stemmer import Stemmer  # type: ignore[import-not-found]
    except ImportError:
        raise ValueError(
            'stemming needs an extra: run pip install ".[stemming]" in the clone of topictree'
        ) from None
    try:
        Stemmer(language)
    except KeyError:
        raise ValueError(f"there is no stemmer for the language {language!r}") from None

    def stem(words: list[str]) -> list[str]:
        # Threads must not share a stemmer, and one without a cache costs nothing to make.
        stems: list[str] = Stemmer(language, 0).stemWords(words)
        return [found or word for word, found in zip(words, stems, strict=True)]

    return stem
