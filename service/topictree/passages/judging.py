"""Whether what some texts share is a frame around their messages, or is itself the message.

Repetition alone cannot tell a signature from a subject, or from a pasted error. Three things can:
whether the texts have anything else, where in them the passage stands, and whether the rest of
them is about one thing. Where those say "signature", a word such as "failed" can still save it.
"""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree.passages.spans import FEWEST_HOSTS, SPAN, Kind, cover, parts_of
from topictree.passages.tally import Tally
from topictree.passages.texts import (
    COUNTED,
    ENDS_LABEL,
    ENDS_LINE,
    ENDS_SENTENCE,
    NUMBERED,
    Mask,
    Text,
    Words,
)
from topictree.text.outline import hash_of, hashes

_MOST = 0.75  # The share of the hosts in which something must hold to be a trait of the passage.
_NEARLY_ALL = 0.95
_FEW_WORDS = 3  # As in a greeting or a name: not yet a message.
_RUN_WORDS = 7  # So many in a row are not the same by chance, as the end of a sentence may be.
_SHARE_OF_A_WORD = 0.2  # A passage of a word or two is ignored only if so many texts have it.
_LONGEST_ERROR = 40  # In different words. Disclaimers that speak of errors are longer.
# Programs mostly complain in English, whatever language their users write.
_FAULTS = """error err exception fatal failed failure denied refused timeout timed invalid
unexpected fehler fehlgeschlagen erreur échec errore erro falha fout błąd hata
ошибка 错误 失败 エラー 오류"""
_FAULT_HASHES = frozenset(map(hash_of, _FAULTS.split()))
_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_BY_MISTAKE = frozenset(map(hash_of, ["in", "by", "par", "per", "por"]))  # "Received in error".


def is_meant(wording: str, phrases: Iterable[str]) -> bool:
    """Whether it has most words of one of them. A passage's wording varies a little."""
    own = words_of(wording)
    return any(len(own.intersection(it)) >= _MOST * len(it) for it in map(words_of, phrases))


def words_of(phrase: str) -> set[str]:
    return set(_WORD.findall(phrase.casefold()))


class _Place(NamedTuple):
    """Where a passage stands in one text."""

    opens: bool
    closes: bool
    begins_line: bool
    runs_on: bool
    """From a sentence of the writer's own."""
    introduced: bool
    """By a colon of the writer's own, as in "it says:"."""
    is_label: bool
    is_form: bool
    """Whether the writer's words stand under a heading, and more of the passage follows."""


class Candidate:
    """What a text shares, within its allowed words, with most of its hosts."""

    def __init__(self, text: Text, allowed: Mask, hosts: Sequence[Text]) -> None:
        own = text.seeds + parts_of(text.outline)
        keys, votes = Tally(own), Tally()
        self._hosts = [(it, keys.held(it.seeds + parts_of(it.outline))) for it in hosts]
        for _, held in self._hosts:
            votes.add_each_once(held)
        self.spans = _telling(text, allowed, own, votes.counts(own) / len(hosts))
        self.fixed = cover(text.outline, self.spans, changing=False)
        """The text's words that are the same in most hosts."""
        # All words with a digit count as one, so they alone make no passage, as in "S3: too slow".
        words = hashes(text.words[self.fixed & ~text.flagged(NUMBERED)]).tolist()
        self._size = len(set(words))
        self._names_a_fault = self._size <= _LONGEST_ERROR and any(
            word in _FAULT_HASHES and before not in _BY_MISTAKE
            for before, word in pairwise([0, *words])
        )

    def is_frame(self, others: Sequence[Text], share: float) -> bool:
        """`others` lack the passage, and `share` of all texts have it."""
        if not self._size or (self._size < _FEW_WORDS and share < _SHARE_OF_A_WORD):
            return False
        keys, places, sizes, rests = Tally(self.spans), [], [], []
        for host, held in self._hosts:
            if (passage := cover(host.outline, keys.held(held))).any():
                own = ~(passage | host.ignored)
                places.append(_place(host, passage, own))
                sizes.append(int(np.count_nonzero(own)))
                rests.append(host.counted(own))
        if len(places) < FEWEST_HOSTS or median(sizes) <= _FEW_WORDS:
            return False
        usual = _Place(*(np.mean(places, axis=0) >= _MOST))
        is_form = usual.is_form and (usual.opens or usual.closes)
        if self._names_a_fault and not (is_form or (usual.is_label and not usual.is_form)):
            return False
        if usual.runs_on and self._size < _RUN_WORDS and not usual.is_label:
            return False
        shared, by_chance, possible = _agreement(rests, [it.counted(~it.ignored) for it in others])
        beyond_luck = shared - 2 * math.sqrt(by_chance) - 1
        is_signature = usual.closes and usual.begins_line and not (usual.introduced or usual.opens)
        if is_signature or is_form:
            # It stands as a frame does, so it is one unless its texts all say much the same.
            return beyond_luck < 3 * by_chance or shared < 0.15 * possible
        return (
            (usual.opens or usual.closes or usual.begins_line or usual.is_label)
            and not usual.introduced
            and len(places) >= 2 * FEWEST_HOSTS  # Fewer could not show that they agree.
            and not (usual.opens and usual.closes and median(map(len, rests)) < _FEW_WORDS)
            and beyond_luck < 2 * by_chance
        )


def _telling(text: Text, allowed: Mask, own: bytes, shares: NDArray[np.float64]) -> bytes:
    """Those of a text's spans that most hosts have, and not by chance."""
    spans = np.frombuffer(own, SPAN)
    # What stands in a blank is lost, so it must be short in nearly every text.
    spans = spans[shares >= np.where(spans["kind"] >= int(Kind.BLANK_AFTER), _NEARLY_ALL, _MOST)]
    is_blank = spans["kind"] >= int(Kind.BLANK_AFTER)
    # Most long texts have a line that begins with "the".
    is_idle = np.isin(spans["kind"], (int(Kind.PAIR), int(Kind.SINGLE))) & _lie_within(
        spans, ~text.flagged(COUNTED | ENDS_LABEL)
    )
    spans = spans[is_blank | (_lie_within(spans, allowed) & ~is_idle)]
    # A word or two are easily met elsewhere, so they serve only where nothing longer does.
    for kind in map(int, (Kind.PAIR, Kind.SINGLE, Kind.GAP)):
        longer = spans[(spans["kind"] < kind) & (spans["length"] > 1)]
        covered = cover(text.outline, longer.tobytes(), changing=False)
        spans = spans[(spans["kind"] != kind) | ~_lie_within(spans, covered)]
    return spans.tobytes()


def _lie_within(spans: NDArray[np.void], mask: Mask) -> Mask:
    before, starts, lengths = np.concatenate([[0], mask.cumsum()]), spans["start"], spans["length"]
    within: Mask = before[starts + lengths] - before[starts] == lengths
    return within


def _place(text: Text, passage: Mask, own: Mask) -> _Place:
    words, inside = text.words, passage.nonzero()[0]
    first, last = int(inside[0]), int(inside[-1])
    before = int(words[first - 1]) if first else ENDS_LINE
    headings = passage[:last] & text.flagged(ENDS_LINE | ENDS_LABEL)[:last]
    return _Place(
        opens=int(np.count_nonzero(own[:first])) <= _FEW_WORDS,
        closes=int(np.count_nonzero(own[last:])) <= _FEW_WORDS,
        begins_line=bool(before & ENDS_LINE),
        runs_on=bool(not before & (ENDS_LINE | ENDS_SENTENCE | ENDS_LABEL) and own[first - 1]),
        introduced=bool(before & ENDS_LABEL and own[first - 1]),
        is_label=bool(int(words[last]) & ENDS_LABEL),
        is_form=bool(np.count_nonzero(headings & own[1 : last + 1])),
    )


def _agreement(rests: Sequence[Words], others: Sequence[Words]) -> tuple[float, float, float]:
    """How often two hosts share a word, how often they would if they were like the others, and
    how often they could. With no others, their agreement tells nothing."""
    words, in_hosts = _holders(rests)
    shared = int((in_hosts * (in_hosts - 1)).sum()) / 2
    possible = int(in_hosts.sum()) * (len(rests) - 1) / 2
    if not sum(map(len, others)):
        return shared, shared, possible
    other_words, in_others = _holders(others)
    _, here, there = np.intersect1d(words, other_words, assume_unique=True, return_indices=True)
    across = int((in_hosts[here] * in_others[there]).sum())
    return shared, across / int(in_others.sum()) * possible / len(rests), possible


def _holders(texts: Sequence[Words]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each word, and how many of the texts have it."""
    owners = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    pairs = np.sort(np.concatenate(texts).astype(np.int64) << 16 | owners)
    return np.unique(pairs[np.diff(pairs, prepend=-1) > 0] >> 16, return_counts=True)
