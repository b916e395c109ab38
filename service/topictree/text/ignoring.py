"""Takes a user's own phrases and patterns out of a text.

Patterns run in RE2, which never backtracks, so a search takes linear time whatever the pattern.
"""

import time
from collections.abc import Iterable, Sequence

import re2

from topictree.text.characters import Characters
from topictree.text.errors import SlowPatternError

MAX_PATTERNS = 100
MAX_PATTERN_LENGTH = 1000
_MAX_INSTRUCTIONS = 5000  # At worst, each byte of a text takes a step for each of these.
_SECONDS = 0.5
_SECONDS_PER_BYTE = 1e-5

_FEW = 20  # Looking for this many strings is quicker than splitting a text.
_END = ""  # No piece is empty.
_Trie = dict[str, "_Trie"]


class Patterns:
    """Raises ValueError for a pattern that is not valid or is too large."""

    def __init__(self, patterns: Sequence[str]) -> None:
        if len(patterns) > MAX_PATTERNS:
            raise ValueError(f"a collection can have at most {MAX_PATTERNS} patterns to ignore")
        self._compiled = [_compile_pattern(pattern) for pattern in patterns]
        if sum(pattern.programsize for pattern in self._compiled) > 4 * _MAX_INSTRUCTIONS:
            raise ValueError("together, the patterns to ignore are too large: use fewer")

    def strip(self, text: str) -> str:
        """Raises SlowPatternError if the searches add up to far more than linear time.

        That takes a pattern such as "a*b|a", which reads to the end for each of many matches.
        """
        data = text.replace("\r\n", "\n").encode(errors="replace")
        deadline = time.thread_time() + _SECONDS + _SECONDS_PER_BYTE * len(data)
        for pattern in self._compiled:
            kept, at = [], 0
            for match in pattern.finditer(data):
                start, end = match.span()
                if end > start:
                    kept.append(data[at:start])
                    at = end
                if time.thread_time() > deadline:
                    raise SlowPatternError(
                        f"the pattern {pattern.pattern.decode().removeprefix('(?m)')!r} takes too "
                        "long on this text: make it more specific"
                    )
            data = b" ".join([*kept, data[at:]])
        return data.decode(errors="replace")


class Phrases:
    """Finds folded phrases as whole words, whatever the spaces and punctuation between them."""

    def __init__(self, phrases: Iterable[str], characters: Characters) -> None:
        self._piece = characters.piece
        self._trie: _Trie = {}
        for phrase in phrases:
            node = self._trie
            for piece in (*self._piece.findall(phrase), _END):
                node = node.setdefault(piece, {})

    def strip(self, text: str) -> str:
        if len(self._trie) < _FEW and not any(first in text for first in self._trie):
            return text
        parts = self._piece.split(text)  # The pieces are at the odd places.
        pieces = parts[1::2]
        for first in [at for at, piece in enumerate(pieces) if piece in self._trie]:
            node = self._trie
            for last in range(first, len(pieces)):
                if not (node := node.get(pieces[last], {})):
                    break
                if _END in node:
                    for at in range(2 * first + 1, 2 * last + 2):
                        parts[at] = "\n" if "\n" in parts[at] else " "  # It may end a title.
        return "".join(parts)


def _compile_pattern(pattern: str) -> "re2._Regexp[bytes]":
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"a pattern to ignore can have at most {MAX_PATTERN_LENGTH} characters")
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    try:
        compiled = re2.compile(f"(?m){pattern}".encode(), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
        raise ValueError(
            f"the pattern {pattern!r} is not valid ({cause}). Patterns are in RE2's syntax, which "
            "has no look-around and no back-references"
        ) from None
    if compiled.programsize > _MAX_INSTRUCTIONS:
        raise ValueError(f"the pattern {pattern!r} is too large: use * or + for a long {{n,m}}")
    return compiled
