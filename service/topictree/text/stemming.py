"""Stemmers that behave as a collection's did when it was made, whichever release is installed."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from importlib import metadata
from itertools import product

from Stemmer import Stemmer  # type: ignore[import-not-found]

from topictree.text.errors import CutUnavailableError
from topictree.text.stems import Stems
from topictree.v1.stored_cut_pb2 import Cut, CutLanguage

Stem = Callable[[list[str]], list[str]]

# Snowball keeps an algorithm that it has replaced under another name.
_FORMER_NAMES = {"nl": ["dutch_porter"]}
_TELLING_CHARACTERS = 2000
_PROBE_LETTERS = 24
_PROBE_WORDS = """added biologist dying emergency evening generously international lateral news
    organization paste skies university"""


def algorithms(code: str) -> list[str]:
    """Those installed for a language, the present one first."""
    return [name for name in (code, *_FORMER_NAMES.get(code, ())) if _is_installed(name)]


def pin_stemmers(cut: Cut) -> None:
    """Raises ValueError unless at least one of the languages has a stemmer."""
    stemmable = [language for language in cut.languages if algorithms(language.code)]
    if not stemmable:
        codes = ",".join(language.code for language in cut.languages) or "none"
        raise ValueError(f"there is no stemmer for the language {codes!r}")
    for language in stemmable:
        pin_stemmer(language, language.code)
    cut.stemmer_version = installed_version()


def pin_stemmer(language: CutLanguage, algorithm: str) -> None:
    language.stemmer_fingerprint = _fingerprint(algorithm, tuple(language.stop_words))


class Stemmers:
    """Raises CutUnavailableError unless the installed ones behave as the cut says."""

    def __init__(self, cut: Cut) -> None:
        self._version = cut.stemmer_version
        self._languages = [(frozenset(it.stop_words), self._pinned(it)) for it in cut.languages]

    def for_text(self, folded: str) -> Stems:
        """That of the language whose function words the text uses most, or else of the first."""
        if len(self._languages) == 1:
            return self._languages[0][1]
        words = set(folded[:_TELLING_CHARACTERS].split())
        return max(self._languages, key=lambda language: len(words & language[0]))[1]

    def of(self, words: list[str]) -> list[str]:
        """Their stems in all of the languages."""
        return [form for _, stems in self._languages for form in stems.stem(words)]

    def check(self, known: Iterable[tuple[str, str]]) -> None:
        """No probe finds every change, so another release is tried on the collection's words."""
        if installed_version() == self._version:
            return
        changed = list(known)
        for _, language in self._languages:
            stems = language.stem([word for word, _ in changed])
            changed = [pair for pair, now in zip(changed, stems, strict=True) if pair[1] != now]
        if changed:
            cause = f"{installed_version()} gives other stems to {len(changed):,} of them"
            raise self._unavailable(cause)

    def _pinned(self, language: CutLanguage) -> Stems:
        if not language.stemmer_fingerprint:
            return _stems("")
        for name in algorithms(language.code):
            if _fingerprint(name, tuple(language.stop_words)) == language.stemmer_fingerprint:
                return _stems(name)
        raise self._unavailable(f"{installed_version()} gives other stems for {language.code!r}")

    def _unavailable(self, cause: str) -> CutUnavailableError:
        return CutUnavailableError(
            f"this collection's words were stemmed by PyStemmer {self._version}, and {cause}: run "
            f"pip install PyStemmer=={self._version}, or learn the documents again in a new "
            "collection"
        )


def installed_version() -> str:
    return metadata.version("PyStemmer")


def _is_installed(algorithm: str) -> bool:
    try:
        Stemmer(algorithm)
    except KeyError:
        return False
    return True


def _stemmer(algorithm: str) -> Stem:
    def stem(words: list[str]) -> list[str]:
        # Threads must not share a stemmer, and one without a cache costs nothing to make.
        stems: list[str] = Stemmer(algorithm, 0).stemWords(words)
        return [found or word for word, found in zip(words, stems, strict=True)]

    return stem


@cache
def _stems(algorithm: str) -> Stems:
    """All collections share what it remembers. With no algorithm, each word is its own stem."""
    return Stems(_stemmer(algorithm) if algorithm else list)


@lru_cache(maxsize=64)
def _fingerprint(algorithm: str, stop_words: Sequence[str]) -> bytes:
    """Hashes the stems of the stop words and of a long word with every ending of three letters.

    Collections store the result, so the probe must never change.
    """
    letters = [letter for letter, _ in Counter("".join(stop_words)).most_common(_PROBE_LETTERS)]
    root = max(stop_words, key=len, default="")
    endings = map("".join, product(letters, repeat=3))
    probe = [*stop_words, *_PROBE_WORDS.split(), *(root + ending for ending in endings)]
    return hashlib.sha256(" ".join(_stemmer(algorithm)(probe)).encode()).digest()[:16]
