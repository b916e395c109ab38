"""Tells of texts that are plainly in other languages than the collection's."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from topictree.text.characters import characters, installed_kinds
from topictree.text.cut import lexicon, other_languages
from topictree.text.folding import fold
from topictree.text.scanner import Scanner

_SAMPLE = 24
_CHARACTERS = 300
_LEAST_SHARE_OF_TEXTS = 0.15
# Japanese comes before Chinese, whose characters it uses too.
_SCRIPTS = {
    "ja": re.compile(r"[\u3041-\u3096]"),
    "zh": re.compile(r"[\u4e00-\u9fff]"),
    "ko": re.compile(r"[\uac00-\ud7a3]"),
    "th": re.compile(r"[\u0e01-\u0e5b]"),
}


def language_hint(
    texts: Sequence[str], codes: Sequence[str], known: frozenset[str], knows_others: bool
) -> str:
    """Advice if many of the texts are in languages that `codes` lacks, and otherwise "".

    `known` holds the function words of `codes`.
    """
    if not codes or not texts:
        return ""
    # An odd step, since languages may take turns.
    found = sorted(languages_in(texts[:: len(texts) // _SAMPLE | 1], codes, known))
    if not found:
        return ""
    effect = (
        "are left out only where a text is plainly in that language. For all texts, and for stems"
        if knows_others
        else "will shape topics and labels here. To leave them out"
    )
    return (
        f"Some of this text seems to be in {', '.join(map(repr, found))}, whose function words "
        f"{effect}, create a collection with --language {','.join([*codes, *found])} (or "
        f"{','.join(found)} alone), and ingest into that."
    )


def languages_in(
    texts: Sequence[str], but: Sequence[str] = (), known: frozenset[str] = frozenset()
) -> list[str]:
    """Those that many of the texts are plainly in, the commonest first."""
    scanner = _scanner(known, *but)
    votes = Counter(_language_of(text[:_CHARACTERS], scanner) for text in texts)
    return [
        code
        for code, count in votes.most_common()
        if code and code not in but and count >= _LEAST_SHARE_OF_TEXTS * len(texts)
    ]


def _language_of(text: str, scanner: Scanner) -> str:
    if not text.isascii():
        for code, script in _SCRIPTS.items():
            if len(script.findall(text)) > len(text) * (0.1 if code == "ja" else 0.4):
                return code
    return scanner.other_language(fold(text))


@lru_cache(maxsize=8)
def _scanner(known: frozenset[str], *codes: str) -> Scanner:
    kinds = characters(installed_kinds(known_to_python=True)).kinds
    languages = lexicon(other_languages(*codes))
    return Scanner(
        kinds, known, (), _CHARACTERS, keep_numbers=False, keep_noise=False, languages=languages
    )
