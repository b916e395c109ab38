"""The real words behind stems.

Each document keeps how it spelled its stems, and the commonest spelling among the live documents
is shown. So what is shown depends on nothing but them, and a deleted document leaves no trace.

A document's spellings have spaces between them. Each is the start that the word and the stem have
in common, the rest of the word and the rest of the stem, with bars between: "deliver|y|i". Empty
parts at the end are left out.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from os.path import commonprefix

_BYTES_PER_SPELLING = 200  # Measured: the strings, and their places in both dictionaries.


def pack(words_and_stems: Iterable[tuple[str, str]]) -> bytes:
    return " ".join(map(_spelling, words_and_stems)).encode()


def word_and_stem(spelling: bytes) -> tuple[str, str]:
    start, word_end, stem_end, *_ = [*spelling.decode(errors="replace").split("|"), "", ""]
    return start + word_end, start + stem_end


@lru_cache(maxsize=1 << 16)
def _spelling(pair: tuple[str, str]) -> str:
    word, stem = pair
    shared = len(commonprefix(pair))  # noqa: RUF071 (They are not paths.)
    return f"{word[:shared]}|{word[shared:]}|{stem[shared:]}".rstrip("|")


class Spellings:
    """In how many documents each spelling is."""

    def __init__(self) -> None:
        self._counts: Counter[bytes] = Counter()
        self._by_stem: dict[str, list[bytes]] = {}

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._counts)

    def __bool__(self) -> bool:
        return bool(self._counts)

    @property
    def memory_bytes(self) -> int:
        return len(self._counts) * _BYTES_PER_SPELLING

    def add(self, packed: bytes) -> None:
        spellings = packed.split()
        for spelling in set(spellings).difference(self._counts):
            self._by_stem.setdefault(word_and_stem(spelling)[1], []).append(spelling)
        self._counts.update(spellings)

    def remove(self, packed: bytes) -> None:
        for spelling in packed.split():
            self._counts[spelling] -= 1
            if not self._counts[spelling]:
                del self._counts[spelling]
                stem = word_and_stem(spelling)[1]
                self._by_stem[stem].remove(spelling)
                if not self._by_stem[stem]:
                    del self._by_stem[stem]

    def shown(self, stem: str) -> str:
        """The commonest word with this stem, and of those the shortest and the first."""
        if stem not in self._by_stem:
            return stem
        words = [(-self._counts[it], word_and_stem(it)[0]) for it in self._by_stem[stem]]
        return min(words, key=lambda it: (it[0], len(it[1]), it[1]))[1]
