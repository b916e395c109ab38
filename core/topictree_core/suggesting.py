"""Finds what is wrong with people's own topics, which the learner may not mend.

A category is a named or locked topic with no other in it. It is known by the documents that were
taught to it, if there are enough: those that the tree put there would only bear the tree out.
Documents are compared by their words, weighed by rarity, and by their vectors if they have any.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from topictree_core.bag import unpack_bag
from topictree_core.model import Model
from topictree_core.results import FEWEST_HOLDERS, ROOT_ID

Rows = NDArray[np.float32]
Places = NDArray[np.int64]

SAMPLED = 15_000
FEWEST = 10
"""Documents that say anything about a category, or a part of one."""
_WIDTH = 1024  # Words are hashed to so many dimensions.
_TERMS = 60  # Of a document, from its start.
_ROUNDS = 6
_WORDS = 5
_TOLD_APART = 0.75  # Twins are told apart less often than this, allowing for chance.
_LEAST_PART = 0.25  # Of a category, or it is only a corner of it.
_CLEARLY = 0.05  # Between two cosines.
_SIGNAL = 0.75  # What a mean needs of it to be called unrelated to another.
_ELSEWHERE = 3  # A misplaced category is so many times more like another family than its own.
_MANY_TAGS = 0.05  # From this share on, having no tag says something of a document.
_SURPRISE = 8  # In nats: what four standard deviations come to.
_SEEDS = 200  # The leaves from which a missing category is looked for.


class Kind(Enum):
    MERGE = "merge"
    SPLIT = "split"
    MOVE = "move"
    CREATE = "create"


class Finding(NamedTuple):
    kind: Kind
    topic_id: int
    """The one to merge away, split or move; for a missing category, the nearest that there is."""
    other_id: int
    """The survivor, or the parent that it should have; 0 for a split."""
    document_count: int
    """That would change their place."""
    figure: float
    """How often twins are told apart; how alike two parts are, or a topic and the other parent's
    topics; or the share that is covered around a missing category."""
    usual: float
    """The same for chance; a part and other topics; its own parent's topics; or all documents."""
    documents: list[int]
    """Those of the sample, by their place in the order of arrival. The most typical come first."""
    others: list[int]
    """Likewise of the survivor, the part that stays, or the nearest category."""
    words: list[str]
    """That set the documents apart from the others."""
    other_words: list[str]


def _normalise(rows: Rows) -> Rows:
    """In place."""
    rows /= np.maximum(np.sqrt(np.einsum("...i,...i", rows, rows)), 1e-9)[..., None]
    return rows


def _means(rows: Rows, groups: Iterable[Places]) -> Rows:
    return _normalise(np.array([rows[it].sum(axis=0) for it in groups]).reshape(-1, rows.shape[1]))


def _features(bags: list[list[str]], vectors: NDArray[np.int8]) -> Rows:
    """A row of length 1 for each document, from their centre; zeros if it shares no word."""
    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(it, len(numbers)) for bag in bags for it in bag], np.int64)
    hashes = np.array([crc32(word.encode()) for word in numbers], np.int64)
    holders = np.bincount(words, minlength=len(numbers))
    weights = np.log(len(bags) / holders) * (holders > 1) * np.where(hashes >> 31, 1, -1)
    rows = np.zeros((len(bags), _WIDTH + vectors.shape[1]), np.float32)
    owners = np.repeat(np.arange(len(bags)), list(map(len, bags)))
    np.add.at(rows, (owners, hashes[words] % _WIDTH), weights[words].astype(np.float32))
    rows[:, _WIDTH:] = vectors
    for part in rows[:, :_WIDTH], rows[:, _WIDTH:]:
        _normalise(part)
    np.subtract(rows, rows.mean(axis=0), out=rows, where=rows.any(axis=1, keepdims=True))
    return _normalise(rows)


def _told_apart(one: Rows, other: Rows) -> float:
    """The share of pairs that the two means put in the right order, each without its own row."""

    def leads(own: Rows, rival: Rows) -> Rows:
        rest = _normalise(own.sum(axis=0) - own)
        lead: Rows = (own * rest).sum(axis=1) - own @ _normalise(rival.sum(axis=0))
        return lead

    ranks = np.searchsorted(np.sort(-leads(other, one)), leads(one, other))
    return float(ranks.mean() / len(other))


def _divergence(share: float, usual: float) -> float:
    """The evidence of each document, in nats, that a share is not the usual one."""
    pairs = (share, usual), (1 - share, 1 - usual)
    return sum(float(one * np.log(one / other)) for one, other in pairs if one)


def _signal(rows: Rows) -> float:
    """The share of their sum's square that they have in common, and that is no one row's own."""
    return float(1 - np.square(rows).sum() / max(np.square(rows.sum(axis=0)).sum(), 1e-9))


def _beside_others(parts: Rows, others: Rows) -> tuple[float, float]:
    """How alike two parts are, and how like each is to two others at least. It changes both.

    The two most telling words of each are left out, or any two synonyms would make a difference.
    """
    telling = np.argsort((parts[0] - parts[1])[:_WIDTH])[[0, 1, -2, -1]]
    parts[:, telling] = others[:, telling] = 0
    likeness = _normalise(parts) @ _normalise(others).T
    return float(parts[0] @ parts[1]), float(np.sort(likeness)[:, -2].min())


def _halves(rows: Rows) -> list[Places]:
    """Two means, from the main axis. The smaller side comes first."""
    centred = rows - rows.mean(axis=0)
    axis = centred[0]
    for _ in range(2 * _ROUNDS):
        axis = _normalise(centred.T @ (centred @ axis))
    leads = centred @ axis
    for _ in range(_ROUNDS):
        one, other = _means(rows, (np.flatnonzero(leads > 0), np.flatnonzero(leads <= 0)))
        leads = rows @ (one - other)
    return sorted((np.flatnonzero(leads > 0), np.flatnonzero(leads <= 0)), key=len)


class Sample:
    """A copy of all that a survey needs, which is quick to take.

    `dismissed` has, for each missing category that nobody wants, some of its documents.
    """

    def __init__(
        self,
        model: Model,
        dismissed: Sequence[Sequence[int]],
        bags_of: Callable[[list[str]], list[bytes]],
    ) -> None:
        reverter = model.steering.reverter()
        sequences, self.marks = reverter.sequences(), reverter.marks()
        self.topics = {it.topic_id: it for it in model.topics()}
        self.names = dict(
            zip(self.marks, bags_of([it.name for it in self.marks.values()]), strict=True)
        )
        is_claimed = any(it.name or it.locked for it in self.marks.values())
        slots = np.flatnonzero(sequences * is_claimed)
        # A document stays in the sample as a few others come, and so suggestions hold still.
        ranks = sequences[slots] * 2654435761 % 2**32
        ranks[np.isin(sequences[slots], [it for group in dismissed for it in group])] -= 2**32
        slots = slots[np.argsort(ranks)[:SAMPLED]]
        self.sequences, self.standings = sequences[slots], reverter.standings(slots)
        self.dismissed = [np.flatnonzero(np.isin(self.sequences, it)) for it in dismissed]
        self.scale = model.document_count / max(len(slots), 1)
        self.bags = list(map(model.bag, slots.tolist()))
        size = model.settings.dimensions
        packed = b"".join(model.vector(slot) or bytes(size) for slot in slots.tolist())
        self.vectors = np.frombuffer(packed, np.int8).reshape(len(slots), size)


def survey(sample: Sample) -> list[Finding]:
    """Of each kind, the largest first. A topic has one at most, since each changes the rest."""
    if len(sample.bags) < 2 * FEWEST:
        return []
    search, found, taken = _Search(sample), list[Finding](), set[int]()
    for findings in (search.twins(), search.lumps(), search.strays()) if search.ids else ():
        for it in sorted(findings, key=lambda it: -it.document_count):
            found += [it] * (it.topic_id not in taken)
            taken |= {it.topic_id, it.other_id if it.kind == Kind.MERGE else 0}
    return found + sorted(search.gaps() if search.ids else (), key=lambda it: -it.document_count)


class _Search:
    def __init__(self, sample: Sample) -> None:
        self._sample, self._topics, marks = sample, sample.topics, sample.marks
        self._bags = [list(unpack_bag(it))[:_TERMS] for it in sample.bags]
        self._rows = _features(self._bags, sample.vectors)
        self._leaves, is_taught = sample.standings["leaf"], sample.standings["taught"] != 0
        parents = {it.parent_id for it in self._topics.values()}
        named = {topic_id for topic_id, it in marks.items() if it.name and it.line}
        categories = named - {above for it in named for above in marks[it].line}
        self._categories = sorted(categories)
        owners = {it: max(categories & {it, *marks[it].line}, default=it) for it in marks}
        owner_ids = self._owner_ids = np.array([owners[it] for it in self._leaves.tolist()])
        self._members: dict[int, Places] = {}
        learned, is_telling = [], self._rows.any(axis=1)
        for topic_id in sorted(categories | (set(owners.values()) - parents)):
            inside = np.flatnonzero(is_telling & (owner_ids == topic_id))
            members = inside[is_taught[inside]] if is_taught[inside].sum() >= FEWEST else inside
            if len(members) < FEWEST:
                continue
            if topic_id in categories or self._topics[topic_id].locked:
                self._members[topic_id] = members
            else:
                learned.append(members)
        self.ids = list(self._members)
        self._neighbours = _means(self._rows, [*self._members.values(), *learned])
        self._means = self._neighbours[: len(self.ids)]

    def _evidence(
        self, places: Places, others: Places
    ) -> tuple[list[int], list[int], list[str], list[str]]:
        def typical(group: Places) -> list[int]:
            order = np.argsort(-self._rows[group] @ self._rows[group].sum(axis=0), kind="stable")
            return list(map(int, self._sample.sequences[group[order]]))

        def words(group: Places, rival: Places) -> list[str]:
            own, their = (Counter(w for at in it for w in self._bags[at]) for it in (group, rival))
            leads = {it: own[it] / len(group) - their[it] / len(rival) for it in own}
            common = (it for it in own if own[it] >= FEWEST_HOLDERS and leads[it] > 0)
            return sorted(common, key=lambda it: (-leads[it], it))[:_WORDS]

        return typical(places), typical(others), words(places, others), words(others, places)

    def _size(self, topic_id: int) -> int:
        return self._topics[topic_id].document_count

    def _is_named_for(self, topic_id: int, one: Places, other: Places) -> bool:
        """Whether the words of its name are more those of the one part."""
        lead = 0.0
        for word in unpack_bag(self._sample.names[topic_id]):
            own, their = (np.mean([word in self._bags[at] for at in it]) for it in (one, other))
            lead += float((own - their) / (own + their + _CLEARLY))
        return lead > 0

    def twins(self) -> Iterator[Finding]:
        """Even a few tags are better to go by than the documents that the tree has dealt out."""
        groups, is_tagged = dict(self._members), self._sample.standings["tag"] != 0
        for topic_id in self._categories:
            tagged = np.flatnonzero(is_tagged & (self._owner_ids == topic_id))
            if FEWEST <= 2 * len(tagged) < 2 * FEWEST:
                groups[topic_id] = tagged
        ids, means = list(groups), _means(self._rows, groups.values())
        nearest = (means @ means.T - 3 * np.eye(len(ids))).argmax(axis=1).tolist()
        for at, other in enumerate(nearest):
            if at < other and nearest[other] == at:
                gone_id, kept_id = sorted((ids[other], ids[at]), key=self._size)
                gone, kept = groups[gone_id], groups[kept_id]
                share = _told_apart(self._rows[gone], self._rows[kept])
                if share + np.sqrt((1 / len(gone) + 1 / len(kept)) / 3) < _TOLD_APART:
                    evidence = self._evidence(gone, kept)[:2]
                    size = self._size(gone_id)
                    yield Finding(Kind.MERGE, gone_id, kept_id, size, share, 0.5, *evidence, [], [])

    def lumps(self) -> Iterator[Finding]:
        """Two subjects have nothing in common, or less than each has with two other topics."""
        for at, (topic_id, members) in enumerate(self._members.items()):
            leaving, staying = (members[it] for it in _halves(self._rows[members]))
            if len(leaving) < max(FEWEST, _LEAST_PART * len(members)) or len(self._neighbours) < 3:
                continue
            parts = _means(self._rows, (leaving, staying))
            alike, usual = float(parts[0] @ parts[1]), 0.0
            # Noise would make any two means seem unrelated, and so would a centre between them.
            is_clear = min(_signal(self._rows[it]) for it in (leaving, staying)) > _SIGNAL
            if not (alike < _CLEARLY and is_clear and 2 * len(members) < len(self._rows)):
                alike, usual = _beside_others(parts, np.delete(self._neighbours, at, axis=0))
                if alike + _CLEARLY > usual:
                    continue
            if self._is_named_for(topic_id, leaving, staying):
                leaving, staying = staying, leaving
            size = round(self._size(topic_id) * len(leaving) / len(members))
            yield Finding(
                Kind.SPLIT, topic_id, 0, size, alike, usual, *self._evidence(leaving, staying)
            )

    def strays(self) -> Iterator[Finding]:
        """All of a parent's children count, since the nearest may be near by chance."""
        parents = np.array([self._topics[it].parent_id for it in self.ids])
        families = {it: np.flatnonzero(parents == it) for it in set(parents.tolist()) - {ROOT_ID}}
        for at, (topic_id, members) in enumerate(self._members.items()):
            topic, likeness = self._topics[topic_id], self._means @ self._means[at]
            others = {it: some[some != at] for it, some in sorted(families.items())}
            kin = {it: float(likeness[some].mean()) for it, some in others.items() if len(some) > 1}
            if topic.parent_id in kin and (topic.taught or topic.locked or topic.edited):
                best, at_home = max(kin, key=kin.__getitem__), kin[topic.parent_id]
                if kin[best] > _ELSEWHERE * max(at_home, 0) + _CLEARLY:
                    nearest = self.ids[others[best][likeness[others[best]].argmax()]]
                    evidence = self._evidence(members, self._members[nearest])
                    size = topic.document_count
                    yield Finding(
                        Kind.MOVE, topic_id, best, size, kin[best], at_home, *evidence[:2], [], []
                    )

    def _covered(self) -> NDArray[np.bool_]:
        """Those that have a tag, or a category that no tag names. With few tags, any taught one."""
        standings, marks = self._sample.standings, self._sample.marks
        if np.mean(standings["tag"] != 0) >= _MANY_TAGS:
            tagged = set(self._owner_ids[standings["tag"] != 0].tolist())
            by_hand = [it for it in self.ids if it not in tagged]
            return np.array(np.isin(self._owner_ids, by_hand) | (standings["taught"] != 0), bool)
        made = [it for it in marks if any(marks[above].made for above in (it, *marks[it].line))]
        named = np.isin(self._owner_ids, self._categories)
        inside = np.isin(self._leaves, made)
        # Unless they hold most documents, they are a few topics and no taxonomy.
        return inside | named if inside.mean() > 0.5 else np.zeros_like(inside)

    def _around(self, groups: list[Places], covered: NDArray[np.bool_]) -> list[Places]:
        """The documents nearest to each group, as far as the uncovered ones are mostly its own."""
        usual, sums = covered.mean(), [self._rows[it].sum(axis=0) for it in groups]
        scores = np.array(sums, np.float32).reshape(-1, self._rows.shape[1]) @ self._rows.T
        found = []
        for row, group in zip(scores, groups, strict=True):
            row[group] -= 1  # A document is no evidence for itself.
            nearest = np.argsort(-row, kind="stable")
            # Each covered one stands for so many strangers among the others.
            gains = np.where(covered[nearest], -max(3 * (1 - usual) / usual, 1), 1).cumsum()
            found.append(nearest[: 2 * FEWEST + gains[2 * FEWEST - 1 :].argmax()])
        return found

    def gaps(self) -> Iterator[Finding]:
        """Like documents that are covered less than half as often as all, and not by chance."""
        covered = self._covered()
        if not (usual := float(covered.mean())):
            return
        leaves = Counter(self._leaves[~covered].tolist()).most_common(_SEEDS)
        groups = [
            np.flatnonzero(~covered & (self._leaves == it)) for it, size in leaves if size >= FEWEST
        ]
        for _ in range(_ROUNDS // 2):
            around = self._around(groups, covered)
            groups = [it[~covered[it]] for it in around]
        known = np.vstack([self._means, _means(self._rows, self._sample.dismissed)])
        found: list[Rows] = []
        for group, size in sorted(
            zip(groups, map(len, around), strict=True), key=lambda it: -len(it[0])
        ):
            share = 1 - len(group) / size
            if share > usual / 2 or size * _divergence(share, usual) < _SURPRISE:
                continue
            [mean] = _means(self._rows, [group])
            # One subject comes in several wordings, so any related group waits for the largest.
            if any(mean @ it > _CLEARLY for it in found):
                continue
            found.append(mean)
            if (at := int((known @ mean).argmax())) < len(self.ids):  # Or it has been dismissed.
                topic = self._topics[self.ids[at]]
                two = np.argsort(-self._means @ mean)[:2]
                parents = {self._topics[self.ids[it]].parent_id for it in two}
                is_clear = len(parents) == 1 and self._topics[topic.parent_id].taught
                yield Finding(
                    Kind.CREATE,
                    topic.topic_id,
                    topic.parent_id if is_clear else ROOT_ID,
                    round(len(group) * self._sample.scale),
                    share,
                    usual,
                    *self._evidence(group, self._members[topic.topic_id]),
                )
