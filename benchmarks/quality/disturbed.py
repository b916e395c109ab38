"""Whether topics keep their meaning when a stream is disturbed. Merges are not followed."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from benchmarks.quality import covering
from benchmarks.quality.streams import Item, Row, Run, Shelf

BASES = "20ng", "reuters21578", "agnews", "banking77", "stackoverflow_titles"
"""The other corpus of each is the next one."""
LEAST_DOCUMENTS = 50
KEPT_SHARE = 0.7
NAMED_ONE_IN = 6
AUTO_REPLY = (
    "Thank you for your message. I am out of the office until Monday, with limited access to "
    "mail. For urgent matters, please call the front desk."
)
OUTAGE = (
    "outage", "server", "unreachable", "timeout", "error", "dashboard", "offline", "login",
    "gateway", "crash", "status", "urgent", "broken", "loading", "connection",
)  # fmt: skip


class Tally(NamedTuple):
    """How many topics kept their meaning, and how many there were."""

    kept: int
    large: int
    named_kept: int
    named: int


@dataclass
class Base:
    """A tree of two thirds of a corpus, in which some topics have been named."""

    shelf: Shelf
    name: str
    seed: int

    def __post_init__(self) -> None:
        items = self.shelf.shuffled(self.name, self.seed)
        self.size = len(items) // 3
        """Of a disturbance."""
        self.ordinary = items[-self.size :]
        self.run = Run(items[: 2 * self.size])
        ids = [topic.topic_id for topic in self.run.model.topics()[1:]]
        self.named = set(ids[self.seed % NAMED_ONE_IN :: NAMED_ONE_IN])
        for topic_id in self.named:
            self.run.model.name_topic(topic_id, f"queue {topic_id}")
        self.members = _members(self.run)
        self._known = {id(item) for item in self.run.items}
        self._usual = {id(item) for item in self.ordinary}

    def flood(self) -> list[Item]:
        texts = [" ".join(words) for words in combinations(OUTAGE, 7)]
        return self.shelf.made_of(random.Random(self.seed).choices(texts, k=self.size))

    def tally(self, run: Run) -> Tally:
        """A stranger came with the disturbance, or was in another topic before it."""
        members = _members(run)
        present = {id(item) for item in run.items}
        kept = set()
        for topic_id, before in self.members.items():
            now = members[topic_id]
            own = len(before & now)
            strangers = len(now - before - self._usual)
            if own >= KEPT_SHARE * len(before & present) and 2 * strangers <= len(now):
                kept.add(topic_id)
        large = {it for it, before in self.members.items() if len(before) >= LEAST_DOCUMENTS}
        large -= self.named
        return Tally(len(large & kept), len(large), len(self.named & kept), len(self.named))

    def without_strangers(self, run: Run) -> None:
        run.delete(n for n, it in enumerate(run.items) if id(it) not in self._known)


def _members(run: Run) -> defaultdict[int, set[int]]:
    ids = np.array(list(map(id, run.items)))
    return defaultdict(set, {it: set(ids[own].tolist()) for it, own in run.members().items()})


def _another_corpus(base: Base, run: Run) -> None:
    other = BASES[(BASES.index(base.name) + 1) % len(BASES)]
    run.learn(base.shelf.shuffled(other, base.seed)[: base.size])


def _one_text(base: Base, run: Run) -> None:
    run.learn(base.shelf.made_of([AUTO_REPLY] * base.size))


def _flood(base: Base, run: Run) -> None:
    run.learn(base.flood())


def _flood_in_traffic(base: Base, run: Run) -> None:
    run.learn(item for pair in zip(base.flood(), base.ordinary, strict=True) for item in pair)


def _flood_deleted(base: Base, run: Run) -> None:
    _flood(base, run)
    base.without_strangers(run)
    run.refine(1)


def _branch_deleted(base: Base, run: Run) -> None:
    branches = run.branches()
    [(largest, _)] = Counter(branches).most_common(1)
    positions = [n for n, branch in enumerate(branches) if branch == largest]
    run.delete(random.Random(base.seed).sample(positions, len(positions) * 9 // 10))
    run.learn(base.ordinary[: len(branches) // 10])


DISTURBANCES: dict[str, Callable[[Base, Run], None]] = {
    "Another corpus": _another_corpus,
    "One text repeated": _one_text,
    "A templated flood": _flood,
    "The flood in ordinary traffic": _flood_in_traffic,
    "The flood, then deleted": _flood_deleted,
    "90% of the largest branch deleted": _branch_deleted,
}


def tallies(base: Base) -> Iterator[Tally]:
    for disturb in DISTURBANCES.values():
        run = base.run.copy()
        disturb(base, run)
        yield base.tally(run)


def kept_topics(shelf: Shelf) -> Iterator[Row]:
    yield "Large topics kept: mean (worst); named ones", *DISTURBANCES
    for name in BASES:
        by_seed = [list(tallies(Base(shelf, name, seed))) for seed in shelf.seeds]
        cells = []
        for runs in zip(*by_seed, strict=True):
            total = Tally(*map(sum, zip(*runs, strict=True)))
            worst = min(it.kept / it.large for it in runs)
            named = f"{total.named_kept}/{total.named}"
            cells.append(f"{total.kept / total.large:.0%} ({worst:.0%}); {named}")
        yield name, *cells


def while_doubling(shelf: Shelf) -> Iterator[Row]:
    """Over the second half of each corpus. Strangers are no fault here."""
    yield "Corpus", "Large topics kept: mean (worst)", "Named ones"
    for name in covering.TICKETS, *covering.NAMES:
        shares, named_kept = [], []
        for seed in shelf.seeds:
            items = shelf.items(name) if name == covering.TICKETS else shelf.shuffled(name, seed)
            run = Run(items[: len(items) // 2], seed=seed)
            before = _members(run)
            named = list(before)[seed % NAMED_ONE_IN :: NAMED_ONE_IN]
            for topic_id in named:
                run.model.name_topic(topic_id, f"queue {topic_id}")
            run.learn(items[len(items) // 2 :])
            now = _members(run)
            kept = {it: len(own & now[it]) >= KEPT_SHARE * len(own) for it, own in before.items()}
            named_kept += [kept.pop(it) for it in named]
            shares.append(np.mean([kept[it] for it in kept if len(before[it]) >= LEAST_DOCUMENTS]))
        yield (
            name,
            f"{np.mean(shares):.0%} ({min(shares):.0%})",
            f"{sum(named_kept)}/{len(named_kept)}",
        )
