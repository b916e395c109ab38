"""Puts spaces between the words of scripts that are written without them."""

from itertools import pairwise

import regex

from topictree.text.cleaning import edit_other_scripts

try:
    from icu4py.breakers import WordBreaker
except ImportError:
    HAS_ICU = False
else:
    HAS_ICU = True

# The bound keeps the segmenter's work per character constant.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=SA}]{1,1000}")
_HAN = regex.compile(r"\p{Han}")
_CHARACTER = regex.compile(r"\P{M}\p{M}*")


def segment(text: str) -> str:
    """Cuts Chinese, Japanese, Thai and the like into words, or without ICU into pairs."""
    return edit_other_scripts(text, lambda part: _UNSPACED.sub(_spaced, part))


def segmentation_hint(text: str) -> str:
    """Advice for the user if this text would be cut better with ICU, and otherwise ""."""
    if HAS_ICU or text.isascii() or not _UNSPACED.search(text):
        return ""
    return (
        "Chinese, Japanese and Thai text is being cut into pairs of characters. For real words, "
        'run pip install ".[icu]" in the clone of topictree and start a new collection.'
    )


def _spaced(run: regex.Match[str]) -> str:
    words = WordBreaker(run[0], "und") if HAS_ICU else _character_pairs(run[0])
    return f" {' '.join(words)} "


def _character_pairs(run: str) -> list[str]:
    """Pairs alone are too rare to group short texts by, and a Han character has its own meaning."""
    pairs = [first + second for first, second in pairwise(_CHARACTER.findall(run))]
    return [*pairs, *_HAN.findall(run)] if pairs else [run]
