"""Makes the record of how a collection cuts text into words, from what is installed now.

What is small is stored whole: the stop lists and the kinds of characters. What is not, ICU and the
stemmers, is pinned by how it treats samples, so a release that treats them alike serves as well.
"""

from collections.abc import Callable, Iterable

from topictree.text import segmenting, stemming, stop_lists
from topictree.text.characters import characters, installed_kinds
from topictree.text.folding import ScriptFolder, fold
from topictree.v1.stored_cut_pb2 import Cut

FIRST_RULES = 1
RULES = 2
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
    return _with_installed_libraries(cut, stem)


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
