"""A text as the finder knows it: its outline, and the seeds in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree.passages.spans import seeds_of
from topictree.text.outline import MAX_BYTES, Flag, hashes, subtract

Mask = NDArray[np.bool_]
"""A choice among the words of a text."""
Words = NDArray[np.uint32]

# As plain numbers, which are much quicker than the members of an enumeration.
ENDS_LINE, ENDS_LABEL = int(Flag.ENDS_LINE), int(Flag.ENDS_LABEL)
ENDS_SENTENCE = int(Flag.ENDS_SENTENCE)
COUNTED, NUMBERED, IGNORED = int(Flag.COUNTED), int(Flag.NUMBERED), int(Flag.IGNORED)
_WORD = np.dtype("<u4")


def check_outlines(outline: bytes, stems: bytes) -> None:
    if len(outline) % 4 or len(outline) > MAX_BYTES or len(stems) not in (0, len(outline)):
        raise ValueError("malformed outline")


class Text(NamedTuple):
    outline: bytes
    stems: bytes
    """The outline as the bag spells it, if words are stemmed."""
    seeds: bytes
    vector: bytes
    """Of the whole text, if it has such."""

    @classmethod
    def of(cls, outline: bytes, stems: bytes, vector: bytes) -> "Text":
        return tuple.__new__(cls, (outline, stems, seeds_of(outline), vector))

    @property
    def words(self) -> Words:
        return np.frombuffer(self.outline, _WORD)

    @property
    def bag_words(self) -> Words:
        return np.frombuffer(self.stems or self.outline, _WORD)

    @property
    def ignored(self) -> Mask:
        return self.flagged(IGNORED)

    def flagged(self, flags: int) -> Mask:
        return (self.words & flags).astype(bool)

    def ignoring(self, mask: Mask) -> "Text":
        words = self.words | mask.astype(_WORD) * IGNORED
        return self._replace(outline=words.tobytes())

    def ignoring_only(self, mask: Mask) -> "Text":
        return self._replace(outline=(self.words & ~_WORD.type(IGNORED)).tobytes()).ignoring(mask)

    def counted(self, mask: Mask) -> Words:
        """The hashes of those of these words that the bag has."""
        words = self.bag_words[mask]
        return hashes(words[(words & COUNTED).astype(bool)])

    def bag_without(self, mask: Mask, bag: bytes) -> bytes:
        return subtract(bag, self.bag_words[mask])
