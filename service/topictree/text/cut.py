"""Makes the record of how a collection cuts text into words, from what is installed now.

What is small is stored whole: the stop lists and the kinds of characters. What is not, ICU and the
stemmers, is pinned by how it treats samples, so a release that treats them alike serves as well.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

from topictree.text import segmenting, stemming, stop_lists
from topictree.text.characters import characters, installed_kinds
from topictree.text.folding import ScriptFolder, fold
from topictree.text.lexicon import Lexicon, pack_lists
from topictree.v1.stored_cut_pb2 import Cut
from topictree_core import moods

FIRST_RULES = 1
SECOND_RULES = 2
RULES = 3
"""Rises whenever the code in this folder would give a text other words, and the old way stays."""


def new_cut(language: str, stem: bool | None) -> Cut:
    """With `stem` as None, it stems if a language has a stemmer.

    Raises ValueError for an unknown language, or for stemming that cannot be had.
    """
    codes = stop_lists.language_codes(language)
    if stem is None:
        stem = any(map(stemming.algorithms, codes))
    cut = Cut(rules=RULES, character_kinds=installed_kinds(known_to_python=True))
    folder = ScriptFolder(codes, characters(cut.character_kinds))
    for code in codes:
        _add_language(cut, code, stop_lists.function_words(code), folder)
    if codes:
        cut.other_languages, cut.verdicts = other_languages(*codes), _verdicts("en" in codes)
    return _with_installed_libraries(cut, stem)


@lru_cache(maxsize=8)
def other_languages(*codes: str) -> bytes:
    """The installed lists of all but these."""
    folder = ScriptFolder(codes, characters(installed_kinds(known_to_python=True)))
    lists = {
        code: folder(" ".join(it for it in stop_lists.function_words(code) if it.split() == [it]))
        for code in stop_lists.codes_by_use()
        if code not in codes
    }
    return pack_lists({code: words.split() for code, words in lists.items()})


def _verdicts(in_english: bool) -> bytes:
    return pack_lists(
        {
            kind: [*(words if in_english else ()), *moods.EMOJI.get(kind, "")]
            for kind, words in moods.WORDS.items()
        }
    )


@lru_cache(maxsize=16)
def lexicon(packed: bytes) -> Lexicon | None:
    """Collections that were made alike share it."""
    return Lexicon(packed) if packed else None


def first_release_cut(language: str, stem: bool) -> Cut:
    """What the first release, which stored no cut, would do with what is installed now."""
    cut = Cut(rules=FIRST_RULES, character_kinds=installed_kinds(known_to_python=False))
    for code in stop_lists.language_codes(language):
        _add_language(cut, code, stop_lists.broad_list(code), fold)
    return _with_installed_libraries(cut, stem)


def _add_language(cut: Cut, code: str, words: Iterable[str], folder: Callable[[str], str]) -> None:
    cut.languages.add(code=code, stop_words=sorted(set(map(folder, words))))


def _with_installed_libraries(cut: Cut, stem: bool) -> Cut:
    segmenting.pin_icu(cut)
    if stem:
        stemming.pin_stemmers(cut)
    return cut
