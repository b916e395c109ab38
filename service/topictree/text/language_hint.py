"""Notices texts that are plainly in another language than the collection's, by function words."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain

import stopwordsiso

from topictree.text import stop_lists

_SAMPLE = 24
_CHARACTERS = 300
_LEAST_FUNCTION_WORDS = 3
_LEAST_SHARE_OF_WORDS = 0.3
_LEAST_SHARE_OF_TEXTS = 0.15
_WIDELY_USED = frozenset(["en", "es", "pt", "fr", "de", "it", "nl", "ru", "id", "ar", "pl", "sv"])
_WORD = re.compile(r"[^\s\d!-&(-@\[-`{-~]{2,}")
# Japanese comes before Chinese, whose characters it uses too.
_SCRIPTS = {
    "ja": re.compile(r"[\u3041-\u3096]"),
    "zh": re.compile(r"[\u4e00-\u9fff]"),
    "ko": re.compile(r"[\uac00-\ud7a3]"),
    "th": re.compile(r"[\u0e01-\u0e5b]"),
}


def language_hint(texts: Sequence[str], codes: Sequence[str], known: frozenset[str]) -> str:
    """Advice if many of the texts are in one language that `codes` lacks, and otherwise "".

    `known` holds the function words of `codes`.
    """
    if not codes or not texts:
        return ""
    # An odd step, since languages may take turns.
    sample = texts[:: len(texts) // _SAMPLE | 1]
    votes = Counter(code for text in sample for code in _languages_of(text[:_CHARACTERS], known))
    if not votes:
        return ""
    # Of close languages that get as many votes, the more widely used one is the likelier.
    code = min(votes, key=lambda it: (-votes[it], it not in _WIDELY_USED, it))
    if code in codes or votes[code] < _LEAST_SHARE_OF_TEXTS * len(sample):
        return ""
    return (
        f"Some of this text seems to be in the language {code!r}, whose function words will shape "
        f"topics and labels here. To leave them out, create a collection with --language "
        f"{','.join([*codes, code])} (or {code} alone), and ingest into that."
    )


def _languages_of(text: str, known: frozenset[str]) -> list[str]:
    """Those that fit best, or none if the collection's own fit or it is not plain."""
    if not text.isascii():
        for code, script in _SCRIPTS.items():
            if len(script.findall(text)) > len(text) * (0.1 if code == "ja" else 0.4):
                return [code]
    words = set(_WORD.findall(text.lower()))
    own = len(words & known)
    if len(words) < _LEAST_FUNCTION_WORDS or own > _LEAST_SHARE_OF_WORDS * len(words):
        return []
    fewest = max(_LEAST_FUNCTION_WORDS, _LEAST_SHARE_OF_WORDS * len(words), 2 * own)
    listed = list(filter(None, map(_languages_by_word().get, words)))
    if len(listed) < fewest:
        return []
    scores = Counter(chain.from_iterable(listed))
    best = max(scores.values())
    return [code for code, score in scores.items() if score == best >= fewest]


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for code in sorted(stopwordsiso.langs()):
        for word in stop_lists.broad_list(code):
            languages.setdefault(word, []).append(code)
    return languages
