from collections.abc import Iterable
from enum import IntEnum

from topictree.text.lexicon import Lexicon

class Kind(IntEnum):
    LETTER = 1
    NUMBER = 2
    MARK = 4
    SPACE = 8
    ADDRESS = 16
    UNSPACED = 32
    HAN = 64
    ASSIGNED = 128

class Scanner:
    def __init__(
        self,
        kinds: bytes,
        stop_words: Iterable[str],
        keep_words: Iterable[str],
        max_words: int,
        *,
        keep_numbers: bool,
        keep_noise: bool,
        languages: Lexicon | None = None,
        verdicts: Lexicon | None = None,
    ) -> None: ...
    def other_language(self, text: str) -> str: ...
    def count(
        self, texts: tuple[str, ...], outlined: bool
    ) -> tuple[list[bytes], list[bytes], list[int]]: ...
