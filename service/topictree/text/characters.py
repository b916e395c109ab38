"""Which characters are letters, numbers and so on.

Unicode grows with each release of Python and of `regex`, so a collection stores this table, and
a character that it did not know never becomes part of a word.
"""

import re
import unicodedata
import zlib
from functools import cache, cached_property, lru_cache

import numpy as np
import regex

from topictree.text.scanner import Kind

_PATTERNS = {
    Kind.LETTER: r"\p{L}+",
    Kind.NUMBER: r"\p{N}+",
    Kind.MARK: r"\p{M}+",
    Kind.SPACE: r"\s+",
    Kind.ADDRESS: r"[\p{L}\p{N}_.%+-]+",
    Kind.UNSPACED: r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=SA}]+",
    Kind.HAN: r"\p{Han}+",
    Kind.ASSIGNED: r"\P{Cn}+",
}
_END_OF_SCRIPTS = 0x34000  # No letter or number has a higher code point.
_SURROGATES = slice(0xD800, 0xE000)


@cache
def installed_kinds(known_to_python: bool) -> bytes:
    """The compressed table. Python folds the text, and may know fewer characters than `regex`."""
    code_points = np.arange(_END_OF_SCRIPTS, dtype="<u4")
    characters = code_points.tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.zeros(len(characters), np.uint8)
    for kind, pattern in _PATTERNS.items():
        for run in regex.finditer(pattern, characters):
            kinds[run.start() : run.end()] |= int(kind)
    if known_to_python:
        kinds[[category == "Cn" for category in map(unicodedata.category, characters)]] = 0
    return zlib.compress(kinds.tobytes())


class Characters:
    """The table, and patterns that are made from it when a text first needs them."""

    def __init__(self, compressed: bytes) -> None:
        """Raises ValueError for a damaged table, which a snapshot file could bring."""
        try:
            self.kinds = zlib.decompressobj().decompress(compressed, _END_OF_SCRIPTS)
        except zlib.error:
            self.kinds = b""
        table = np.frombuffer(self.kinds, np.uint8)
        if (
            len(table) != _END_OF_SCRIPTS
            or table[ord(" ")] != Kind.SPACE | Kind.ASSIGNED  # The scanner stops at its margins.
            or (table[_SURROGATES] | int(Kind.ASSIGNED) != Kind.ASSIGNED).any()
            or any(not (table & int(kind)).any() for kind in Kind)
        ):
            raise ValueError("the stored table of characters is damaged")

    @cached_property
    def unknown(self) -> re.Pattern[str]:
        return re.compile(f"[^{self._ranges(Kind.ASSIGNED)}]")

    @cached_property
    def unspaced_run(self) -> re.Pattern[str]:
        # The bound keeps the segmenter's work per character constant.
        return re.compile(f"[{self._ranges(Kind.UNSPACED)}]{{1,1000}}")

    @cached_property
    def han(self) -> re.Pattern[str]:
        return re.compile(f"[{self._ranges(Kind.HAN)}]")

    @cached_property
    def letter_with_marks(self) -> re.Pattern[str]:
        marks = self._ranges(Kind.MARK)
        return re.compile(f"[^{marks}][{marks}]*")

    @cached_property
    def piece(self) -> re.Pattern[str]:
        """A run of letters and numbers, or one character of a script without spaces."""
        spaced = self._ranges(Kind.LETTER | Kind.NUMBER | Kind.MARK, but_not=Kind.UNSPACED)
        return re.compile(f"([{spaced}]+|[{self._ranges(Kind.UNSPACED)}])")

    def _ranges(self, kinds: int, but_not: int = 0) -> str:
        table = np.frombuffer(self.kinds, np.uint8)
        chosen = (table & int(kinds) > 0) & (table & int(but_not) == 0)
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
        return "".join(f"\\U{start:08x}-\\U{end - 1:08x}" for start, end in edges.tolist())


@lru_cache(maxsize=8)
def characters(compressed: bytes) -> Characters:
    """Collections that were made under one version of Unicode share a table."""
    return Characters(compressed)
