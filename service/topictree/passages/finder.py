"""Finds passages in a stream of texts, and says which words of a text they take.

Like the core, this is a state machine: the same calls in the same order give the same state.
"""

import copy
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree.passages import judging
from topictree.passages.known import Known, Passage
from topictree.passages.recent import PLAIN, Recent
from topictree.passages.spans import FEWEST_HOSTS, SPAN, cover, due_seeds, parts_of
from topictree.passages.texts import Mask, Text
from topictree.passages.vectors import vector_without
from topictree_core.sections import Section, Sections

_MOST_PER_TEXT = 8  # Of passages taken out, and of reviews.
_HOSTS_REVISITED = 100
_TEXTS_PER_LOT = 200
_SHORT_SEED_SHARE = 0.02  # A short line or a label is repeated by chance more often than a run.
# A review costs as much as learning several texts, so each text earns one credit towards one. One
# that finds nothing is dearer, and most so for a rare seed, of which clean text has no end. Rare
# seeds cannot use up the reserve, which is for those that could shape the tree.
_PRICE, _PRICE_IN_VAIN, _PRICE_RARE_IN_VAIN = 5, 50, 200
_MOST_CREDIT, _RESERVE = 5000, 1500
_RARE = 4 * FEWEST_HOSTS


class Found(NamedTuple):
    """The passages in a text."""

    ignored: Mask
    anchors: list[int]


class Shortened(NamedTuple):
    """A recent text that has turned out to hold a passage."""

    slot: int
    before: Text
    newly_ignored: Mask
    found: Found


class Lengthened(NamedTuple):
    """A recent text that had lost words to a mistake."""

    slot: int
    text: Text
    """With what is still ignored."""
    found: Found | None
    bag: bytes
    """As it arrived, like the next."""
    title_length: int


class Finder:
    def __init__(self) -> None:
        self._recent = Recent()
        self._known = Known()
        self._arrivals = 0
        self._credit = _MOST_CREDIT

    @property
    def memory_bytes(self) -> int:
        return self._recent.memory_bytes + self._known.memory_bytes

    def copy(self) -> "Finder":
        other = copy.copy(self)
        other._recent, other._known = self._recent.copy(), self._known.copy()
        return other

    def listed(self) -> list[tuple[str, int]]:
        """Each passage's wording and its count in the recent texts, commonest first."""
        counts: dict[str, int] = {}
        for passage in self._known.passages.values():
            count = self._recent.counts.count(passage.anchor)
            counts[passage.wording] = max(count, counts.get(passage.wording, 0))
        return sorted(counts.items(), key=lambda it: (-it[1], it[0]))

    def find(self, text: Text) -> Found | None:
        """The words to take out of a text, if there are any. This changes nothing."""
        if not (passages := self._known.suggested_by(text.seeds)[:_MOST_PER_TEXT]):
            return None
        spans = text.seeds + parts_of(text.outline)
        masks = {it.anchor: cover(text.outline, it.keys.held(spans)) for it in passages}
        ignored: Mask = reduce(np.logical_or, masks.values())
        if np.count_nonzero(ignored) < len(ignored):
            return Found(ignored, list(masks))
        # The text is nothing but passages. The first that says something is its message.
        message = next((it for it in masks.values() if len(text.counted(it)) >= 3), ignored)
        others = [anchor for anchor, mask in masks.items() if not (mask & message).any()]
        return None if message.all() else Found(~message, others)

    def vector_without(self, text: Text, found: Found) -> bytes:
        """A passage that has become rare stays in the vector, where it can do little harm."""
        if not (dimensions := len(text.vector)):
            return b""
        recent = self._recent
        totals = [recent.total(anchor, dimensions) for anchor in found.anchors]
        if not (common := [it for it in totals if it.count >= FEWEST_HOSTS]):
            return text.vector
        plain = recent.total(PLAIN, dimensions)
        return vector_without(text.vector, common, plain, len(recent.texts))

    def learn(
        self, slot: int, text: Text, wording: Callable[[Mask], str], kept: Sequence[str] = ()
    ) -> list[Shortened]:
        """Take in a text, in which what `find` gave is marked, and review what it repeats.

        `wording` quotes some of its words. `kept` are phrases of what a person says is no passage.
        """
        self._arrivals += 1
        self._credit = min(self._credit + 1, _MOST_CREDIT)
        if self._recent.add(slot, text) < FEWEST_HOSTS:
            return []
        counts = self._recent.counts.counts(text.seeds)
        # By lot and not in turn, since a stream may take its signatures in turn.
        by_lot = zlib.crc32(self._arrivals.to_bytes(8)) % _TEXTS_PER_LOT == 0
        fewest = FEWEST_HOSTS if self._credit >= _RESERVE else _RARE
        fewest_short = max(fewest, int(_SHORT_SEED_SHARE * len(self._recent.texts)))
        due = due_seeds(
            text.outline, text.seeds, counts, self._known.passages, fewest, fewest_short, by_lot
        )
        shortened: list[Shortened] = []
        for _ in range(_MOST_PER_TEXT):
            if not due or self._credit < _PRICE_IN_VAIN:
                break
            anchor, _, _ = due.pop(0)
            settled = self._review(slot, anchor, counts, wording, kept)
            if anchor in self._known.passages:
                shortened += self._go_back(anchor)
            due = [(key, start, stop) for key, start, stop in due if not settled[start:stop].any()]
        return shortened

    def forget(self, slot: int) -> None:
        """Erase all that came from a text."""
        self._recent.discard(slot)
        for passage in self._known.witnessed_by(slot):
            self._known.pop(passage.anchor)
            witnesses = passage.witnesses - {slot}
            if len(witnesses) < FEWEST_HOSTS:
                witnesses.update(self._recent.compared(passage.anchor)[0])
            if len(witnesses) >= FEWEST_HOSTS:
                self._known.add(passage.with_witnesses(witnesses))

    def note_whole(self, slot: int, bag: bytes, title_length: int) -> None:
        """What a text has before it loses words, in case they must come back."""
        if bag and slot in self._recent.texts:
            self._recent.wholes.setdefault(slot, (bag, title_length))

    def forget_wholes(self) -> None:
        self._recent.wholes.clear()

    def retract(self, kept: Sequence[str]) -> None:
        """Those that a person has said are no passages."""
        for passage in list(self._known.passages.values()):
            if judging.is_meant(passage.wording, kept):
                self._known.pop(passage.anchor)
                self._owe(passage)

    def _owe(self, mistake: Passage) -> None:
        for slot, text in self._recent.texts.items():
            if mistake.keys.held_keys(text.seeds) and text.ignored.any():
                self._recent.owed[slot] = None

    @property
    def owes(self) -> bool:
        return bool(self._recent.owed)

    def give_back(self) -> Lengthened | None:
        """Takes the next text that is owed words. There may be none left to give it."""
        recent = self._recent
        del recent.owed[slot := next(iter(recent.owed))]
        before = recent.texts[slot]
        found = self.find(before)
        text = before.ignoring_only(before.ignored & (found.ignored if found else False))
        recent.replace(slot, text)
        whole = recent.wholes.get(slot)
        return Lengthened(slot, text, found, *whole) if whole and text != before else None

    def _review(
        self,
        slot: int,
        anchor: int,
        counts: NDArray[np.uint32],
        wording: Callable[[Mask], str],
        kept: Sequence[str],
    ) -> Mask:
        """Judge the passage around a seed of the newest text, and give the words that it has."""
        recent = self._recent
        text, count = recent.texts[slot], recent.counts.count(anchor)
        seeds = np.frombuffer(text.seeds, SPAN)
        hosts, others = recent.compared(anchor)
        if len(hosts) < FEWEST_HOSTS:  # The same few texts have come again and again.
            self._credit -= _PRICE
            return cover(text.outline, seeds[counts >= FEWEST_HOSTS].tobytes())
        recent.keep_totals(self._known.passages)
        # What is much commoner than the anchor is a passage of its own, and is judged by itself.
        allowed = ~cover(text.outline, seeds[2 * counts > 3 * count].tobytes())
        candidate = judging.Candidate(text, allowed, [recent.texts[it] for it in hosts])
        before = self._known.pop(anchor)
        is_frame = candidate.is_frame(others, share=count / len(recent.texts))
        if is_frame and not judging.is_meant(worded := wording(candidate.fixed), kept):
            self._known.add(Passage(anchor, candidate.spans, worded, set(hosts)))
            self._credit -= _PRICE
        else:
            price = _PRICE_RARE_IN_VAIN if count < _RARE else _PRICE_IN_VAIN
            self._credit = max(self._credit - price, 0)
            if before:
                self._owe(before)
        return candidate.fixed

    def _go_back(self, anchor: int) -> list[Shortened]:
        """Take a passage out of the texts that came before it was known as it is now."""
        shortened, texts = [], self._recent.texts
        for tried, slot in enumerate(list(islice(self._recent.hosts(anchor), _HOSTS_REVISITED)), 1):
            text = texts[slot]
            if (found := self.find(text)) is not None:
                news = found.ignored & ~text.ignored
                if news.any() and not (news | text.ignored).all():
                    self._recent.replace(slot, text.ignoring(news))
                    shortened.append(Shortened(slot, text, news, found))
            if tried == 2 * FEWEST_HOSTS and not shortened:
                break  # The review has changed nothing.
        return shortened

    def slots(self) -> set[int]:
        """Of all the texts that it refers to."""
        return set(self._recent.texts).union(
            *(it.witnesses for it in self._known.passages.values())
        )

    def digest(self, serial_of: Callable[[int], int]) -> bytes:
        """Empty until it has seen a text. It has serial numbers, since replicas' slots differ."""
        if not self._arrivals:
            return b""
        digest = blake2b(f"{self._arrivals} {self._credit}".encode(), digest_size=16)
        for slot, text in self._recent.texts.items():
            digest.update(serial_of(slot).to_bytes(8) + text.outline + text.stems + text.vector)
        for it in self._known.passages.values():
            digest.update(
                str((it.anchor, sorted(map(serial_of, it.witnesses)))).encode() + it.spans
            )
        for slot in self._recent.owed:
            digest.update(serial_of(slot).to_bytes(8))
        return digest.digest()

    def save(self) -> Iterator[Section]:
        if self._arrivals:
            yield Section("passages", {"arrivals": self._arrivals, "credit": self._credit})
            yield Section("passages.recent", self._recent.save())
            yield Section("passages.known", self._known.save())

    def load(self, sections: Sections, dimensions: int) -> None:
        """Fill a new finder, or raise ValueError."""
        fields = sections.get("passages")
        self._arrivals, self._credit = fields.get("arrivals", 0), fields.get("credit", _MOST_CREDIT)
        if not (0 <= self._arrivals < 2**62 and 0 <= self._credit <= _MOST_CREDIT):
            raise ValueError("malformed section passages")
        self._recent.load(sections.get("passages.recent"), dimensions)
        self._known.load(sections.get("passages.known"))
