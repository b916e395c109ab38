"""Gives each word one spelling. Every pattern here takes linear time."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import regex

from topictree.text.characters import Characters

# Normalising sorts a run of marks in quadratic time. No script stacks this many.
_PILE_OF_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{31,}")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_BEYOND_LATIN = re.compile(r"[^\x00-\xac\xae-\u024f\u2010-\u2027€][^a-zA-Z]*+")
_FINAL_SIGMA = re.compile(r"σ\b")
_BEFORE_NORMALIZING = {"’": "'", "ʼ": "'", "´": "'", "‑": "-", "‐": "-", "™": " ", "\u200b": " "}
# A Turkish capital I leaves its dot behind, and dictionaries spell the Thai and Lao "am" whole.
_AFTER_NORMALIZING = {"i\u0307": "i", "\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}

# Marks that writers may leave out: Greek capitals have no accents, Arabic and Hebrew vowels are
# optional, and so are the hamza on an alef, the Russian stress and the dots of its "ё".
_SCRIPTS_WITH_OPTIONAL_MARKS = re.compile(r"[\u0370-\u06ff\u1f00-\u1fff]")
_OPTIONAL_MARKS = regex.compile(
    r"""(?<=[\p{Greek}\p{Hebrew}ا]) \p{Mn}+
      | [\u064b-\u0652\u0670\u0640]+
      | (?<=е) \u0308
      | (?<=[аеиоуыэюяіє]) \u0301""",
    regex.VERBOSE,
)
# Letters for which keyboards differ. The second of each pair is how the language writes it.
_PERSIAN = {"ي": "ی", "ك": "ک"}
_ARABIC = {"ی": "ي", "ک": "ك"}
_ROMANIAN = {"ş": "ș", "ţ": "ț"}
_TURKISH_ENDING = re.compile(r"'(?<=\w')[^\W\d]+")  # Of a name or a number: "Ankara'da".


def fold(text: str, characters: Characters | None = None) -> str:
    """One spelling for all cases, widths, ligatures and ways to compose an accent."""
    if text.isascii():
        return text.lower()

    def tidy(run: str) -> str:
        run = _PILE_OF_MARKS.sub("", _INVISIBLE.sub("", run))
        return characters.unknown.sub("\ufffd", run) if characters else run

    text = edit_other_scripts(_replace(text, _BEFORE_NORMALIZING), tidy)
    text = unicodedata.normalize("NFKC", text).casefold()
    return _FINAL_SIGMA.sub("ς", _replace(text, _AFTER_NORMALIZING))


class ScriptFolder:
    """Does what `fold` does, and then what each script and the collection's languages need."""

    def __init__(self, languages: Sequence[str], characters: Characters) -> None:
        self._characters = characters
        self._only_turkish = list(languages) == ["tr"]
        self._letters: dict[str, str] = {}
        if "tr" in languages and not self._only_turkish:
            self._letters["ı"] = "i"  # A capital I may be either, so the two count as one.
        if "ro" in languages:
            self._letters |= _ROMANIAN
        if {"fa", "ur", "ku"} & set(languages):
            self._letters |= _PERSIAN
        elif "ar" in languages:
            self._letters |= _ARABIC

    def __call__(self, text: str) -> str:
        if self._only_turkish:
            text = text.replace("I\u0307", "i").replace("I", "ı")
            return _TURKISH_ENDING.sub("", fold(text, self._characters))
        if text.isascii():
            return text.lower()
        text = fold(text, self._characters)
        if _SCRIPTS_WITH_OPTIONAL_MARKS.search(text):
            bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", text))
            text = unicodedata.normalize("NFC", bare)
        return _replace(text, self._letters)


def edit_other_scripts(text: str, edit: Callable[[str], str]) -> str:
    """Applies an edit that Latin letters never need, skipping quickly over them."""
    return text if text.isascii() else _BEYOND_LATIN.sub(lambda run: edit(run[0]), text)


def _replace(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text
