"""A text's sentences, and which of its paths each went to."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from operator import itemgetter

from topictree.passages import Mask, Words
from topictree.passages.locating import locate
from topictree.text import CutUnavailableError, SlowPatternError, Tokenizer
from topictree_core import unpack_bag
from topictree_core.results import Part

_MOST_SENTENCES = 500  # The last takes the rest.
SENTENCE_END = re.compile(
    r"""(?: [.!?…।؟] (?<!\b[A-Z]\.) ["'”’)\]]{0,3} (?=\s)  # Not after an initial, as in "U.S."
          | [。！？；] [”」』）]{0,3}
          | (?i: </(?:p|div|li|tr|h[1-4])> | <br\s?/?> )
          | \n (?! (?<=.{50}\n) [a-z] )  # Not where a long line was only wrapped.
        ) \s*""",
    re.VERBOSE,
)


class Sentences:
    """Made before the collection is locked, since it reads the text again."""

    def __init__(self, text: str, tokenizer: Tokenizer) -> None:
        ends = (found.end() for found in islice(SENTENCE_END.finditer(text), _MOST_SENTENCES - 1))
        self.text = text
        self._passages: set[int] = set()
        self._bounds = list(pairwise([0, *ends, len(text)]))
        try:
            bags = tokenizer.bags(text[start:end] for start, end in self._bounds)
        except (CutUnavailableError, SlowPatternError):  # Intake refuses the whole text for it.
            bags = []
        self._words = [list(unpack_bag(bag)) for bag in bags]

    def leave_out(self, outline: Words, ignored: Mask) -> None:
        """A sentence that is mostly of repeated passages goes to no path."""
        starts = [start for start, _ in self._bounds]
        votes: Counter[int] = Counter()
        for (_, end), is_ignored in zip(locate(self.text, outline).tolist(), ignored, strict=True):
            if end > 0:
                votes[bisect_left(starts, end) - 1] += 1 if is_ignored else -1
        self._passages = set(+votes)

    def openers(self, bag: bytes) -> list[str]:
        """Of the whole text's words, the first new one in each sentence but the first."""
        unseen = dict.fromkeys(words := unpack_bag(bag))
        firsts = []
        for at, sentence in enumerate(self._words):
            firsts += [
                word
                for word in sentence
                if at not in self._passages and unseen.pop(word, 1) is None
            ][:1]
        return list(filter(set(firsts[1:]).__contains__, words))

    def spans(self, parts: Sequence[Part]) -> Iterator[tuple[int, int, int]]:
        """For each run of sentences on one path: its topic, and where it starts and ends."""
        for topic_id, run in groupby(self._owned(parts), itemgetter(0)):
            bounds = [self._bounds[at] for _, at in run]
            piece = self.text[bounds[0][0] : bounds[-1][1]]
            if topic_id:
                end = bounds[0][0] + len(piece.rstrip())
                yield topic_id, end - len(piece.strip()), end

    def _owned(self, parts: Sequence[Part]) -> Iterator[tuple[int, int]]:
        """The topic and the index of each sentence that has a known word. A passage's topic is 0.

        A word was given its path where it first came, so a sentence goes by its new words.
        """
        owner_of = {word: part.topic_id for part in parts for word in part.words}
        unseen = owner_of.copy()
        for at, words in enumerate(self._words):
            if at in self._passages:
                yield 0, at
            elif owners := [owner_of[word] for word in words if word in owner_of]:
                new = [unseen.pop(word) for word in words if word in unseen]
                yield Counter(new or owners).most_common(1)[0][0], at
