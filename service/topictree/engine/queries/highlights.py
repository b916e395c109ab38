"""What the models made of a stored text: the passages left out, and the words that placed it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

import numpy as np

from topictree import v1
from topictree.engine.state.state import State
from topictree.errors import FailedPreconditionError
from topictree.passages import Mask, Text
from topictree.passages.locating import locate
from topictree.text import CutUnavailableError, SlowPatternError
from topictree.text.outline import hash_of, hashes
from topictree_core import unpack_bag

_MOST_WORDS = 10
_ENOUGH = 0.8  # Of all that the words speak for the path.


def add_highlights(state: State, slot: int, document: v1.StoredDocument) -> None:
    """To a document that has its text. Without a tokeniser, the words are only listed."""
    telling = _telling_words(state, slot)
    document.telling_words.extend(
        state.configuration.impersonal(map(state.spellings.shown, telling))
    )
    with suppress(FailedPreconditionError, CutUnavailableError, SlowPatternError):
        found = _highlights(state, slot, document.text, telling)
        document.highlights.extend(sorted(found, key=lambda it: it.start))


def _telling_words(state: State, slot: int) -> list[str]:
    evidence = state.model.evidence(slot)
    wanted, words = _ENOUGH * sum(max(it, 0) for it in evidence.values()), []
    for word in sorted(evidence, key=lambda it: (-evidence[it], it))[:_MOST_WORDS]:
        if wanted > 0:
            words.append(word)
        wanted -= max(evidence[word], 0)
    return words


def _highlights(state: State, slot: int, shown: str, telling: list[str]) -> Iterator[v1.Highlight]:
    tokenizer = state.prepared().tokenizer
    counted = tokenizer.count([tokenizer.clean(shown)], outlined=True)
    text = Text.of(counted.outlines[0], counted.stemmed_outlines[0], b"")
    places = locate(shown, text.words)
    kept, located = np.ones(len(places), bool), places[:, 0] >= 0
    for run in _left_out(state, slot, text, counted.bags[0]):
        kept &= ~run
        if len(within := places[run & located].tolist()):
            start, end = within[0][0], within[-1][1]
            yield v1.Highlight(kind=v1.HIGHLIGHT_KIND_PASSAGE, start=start, end=end)
    tells = np.isin(hashes(text.bag_words), list(map(hash_of, telling)))
    for start, end in places[tells & kept & located].tolist():
        yield v1.Highlight(kind=v1.HIGHLIGHT_KIND_WORD, start=start, end=end)


def _left_out(state: State, slot: int, text: Text, whole_bag: bytes) -> Iterator[Mask]:
    """Each run of a known passage's words that the document lacks: it may be from before."""
    if not (found := state.passages.find(text)):
        return
    lacking = Counter(unpack_bag(whole_bag)) - Counter(unpack_bag(state.model.bag(slot)))
    missing = list(map(hash_of, lacking))
    for is_ignored, positions in groupby(range(len(found.ignored)), found.ignored.__getitem__):
        run = np.zeros(len(found.ignored), bool)
        run[list(positions)] = True
        words = text.counted(run)
        if is_ignored and missing and 2 * np.isin(words, missing).sum() >= len(words):
            yield run
