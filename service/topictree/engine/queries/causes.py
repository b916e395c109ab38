"""Finds the kinds of a topic's documents that changed in number unlike the rest of them.

The clearest is taken first. Its documents are then left out, and the others are judged again.

Metadata can follow from what a document says, as a rating does. So a value that is not new is
judged only after what the documents say, and not at all where it moved in the whole stream.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine.queries.significance import Counts, surprise
from topictree.engine.state.documents import Slots
from topictree.engine.state.search_index import Flags

FEWEST_DOCUMENTS = 5
_MOST_CAUSES, _MOST_ALIKE = 5, 6
# How often chance may at most bring a cause of one kind: where nothing changed, and where much did.
_LEAST_RISK, _MOST_RISK = 0.00005, 0.03
_LEAST_PART = 0.15  # Of the change.
_SUDDEN = 4  # A topic that grew or shrank so many times over hardly has documents of both times.
_ENOUGH_FOR_A_SHARE = 20
_LARGE_SHIFT, _LEAST_CONCERNED = 2, 0.2


class Features(NamedTuple):
    """What documents can have in common, all of one kind, and which documents have each."""

    names: Sequence[v1.Cause]
    numbers: Slots
    positions: Slots
    """With `numbers`, an item for each feature of each document."""
    tried: int
    """How many there were to choose from."""
    keys: Slots | None = None
    """For sources and metadata, which divide the whole stream: a number for each one's key."""

    def holders(self, number: int) -> Slots:
        return np.compress(self.numbers == number, self.positions)


class Tally(NamedTuple):
    """Documents before and in the period, of the topic and of all topics. Numbers or arrays."""

    old: Counts
    new: Counts
    all_old: Counts
    all_new: Counts

    @classmethod
    def of(cls, cells: Slots) -> "Tally":
        others_old, others_new, old, new = cells.astype(float)
        return cls(old, new, others_old + old, others_new + new)

    def less(self, some: "Tally") -> "Tally":
        return Tally(*(whole - part for whole, part in zip(self, some, strict=True)))


class Found(NamedTuple):
    cause: v1.Cause
    members: Slots
    """The positions of its documents in the topic."""
    also: list["Found"]


class _Judged(NamedTuple):
    score: float
    part: float
    mix: bool
    features: Features
    number: int
    may_follow: bool = False


class Contrast:
    """Documents that are in the topic or not, and in the period or before it."""

    def __init__(self, inside: Flags, latest: Flags, expected: float, score: float) -> None:
        """`expected` is usual for the topic in the period, and `score` is that of its count."""
        self.inside, self.latest = inside, latest
        self._cells = 2 * inside + latest
        self._kept = np.ones(len(inside), bool)
        self._whole = self._left()
        count = float(self._whole.new)
        self._pace = expected / max(float(self._whole.old), 1)
        self.change = count - expected
        self._least_part = max(_LEAST_PART * abs(self.change), FEWEST_DOCUMENTS / 2)
        # The surer it is that the topic changed, the likelier it is that something made it.
        self._log_risk = min(math.log(_LEAST_RISK) + score**2 / 2, math.log(_MOST_RISK))
        self.is_sudden = max(count, expected) >= _SUDDEN * min(count, expected) and not inside.all()

    def _left(self) -> Tally:
        return Tally.of(np.bincount(self._cells[self._kept], minlength=4))

    def _tally(self, features: Features, kept: Flags | None = None) -> Tally:
        size = len(features.names)
        cells = self._cells[features.positions] * size + features.numbers
        cells = cells if kept is None else cells[kept[features.positions]]
        return Tally.of(np.bincount(cells, minlength=4 * size).reshape(4, size))

    def _expected(self, tally: Tally) -> Counts:
        """Where a source is left out, the topic keeps pace with what is left of the others."""
        (old, new), (all_old, all_new) = _outside(tally), _outside(self._whole)
        if not (all_old and all_new):
            return tally.old * self._pace
        return tally.old * self._pace * new / np.maximum(old, 1) * all_old / all_new

    def causes(self, kinds: Sequence[Features], sign: int) -> list[Found]:
        """Those of a rise, or with a `sign` of -1 of a fall."""
        self._kept[:] = True
        found: list[Found] = []
        while len(found) < _MOST_CAUSES:
            judged = [it for features in kinds for it in self._judged(features, sign)]
            if not judged:
                break
            best, *others = sorted(judged, key=lambda it: -round(it.score, 6))
            side = self.inside & self._kept & (self.latest == (sign > 0))
            if best.may_follow:
                alike = _alike(best, others, side)
                if said := next((it for it in alike if it.features.keys is None), None):
                    best, others = said, [best, *(it for it in others if it is not said)]
            also = [self._found(it, []) for it in _alike(best, others, side)]
            found.append(self._found(best, also))
            in_topic = best.features.keys is None
            self._kept[found[-1].members if in_topic else best.features.holders(best.number)] = (
                False
            )
        return found

    def _found(self, judged: _Judged, also: list[Found]) -> Found:
        holders = judged.features.holders(judged.number)
        return Found(self._described(judged), holders[self.inside[holders]], also)

    @property
    def other_count(self) -> int:
        """The topic's documents of the period that are in none of the causes."""
        return int(self._left().new)

    def shifts(self, features: Features, causes: Sequence[v1.Cause]) -> Iterator[v1.Cause]:
        """For each key that none of the causes is about, its value that most changed its share."""
        own, whole = self._tally(features), self._whole
        scores = _shift(own, whole)
        factor = np.abs(_log_odds(own.all_new, whole.all_new, own.all_old, whole.all_old))
        concerned = np.maximum(
            own.new / np.maximum(whole.new, 1), own.old / np.maximum(whole.old, 1)
        )
        told = {(it.kind, it.key) for cause in causes for it in (cause, *cause.also)}
        for number in np.flatnonzero(
            _leading(features, own, scores)
            & (np.abs(scores) >= _bar(features))
            & (factor >= np.log(_LARGE_SHIFT))
            & (concerned >= _LEAST_CONCERNED)
        ).tolist():
            if (features.names[number].kind, features.names[number].key) not in told:
                yield self._described(_Judged(abs(scores[number]), 0, True, features, number))

    def _judged(self, features: Features, sign: int) -> Iterator[_Judged]:
        left, own = self._left(), self._tally(features, self._kept)
        scores, mix = self._scores(features, own, left, sign)
        in_topic = Tally(own.old, own.new, own.old, own.new)
        rest = left.less(in_topic if features.keys is None else own)
        expected, rest_expected = self._expected(left), self._expected(rest)
        parts = (left.new - expected) - (rest.new - rest_expected)
        # What is common has a large part in any change, so it must also outdo the rest by that.
        excess = left.new - expected * (rest.new + 1) / (rest_expected + 1)
        least = self._least_part
        passes = (scores >= _bar(features, self._log_risk)) & (sign * parts >= least)
        if not self.is_sudden:
            passes &= (sign * excess >= least) & (sign * (left.new - expected) > 0)
        may_follow = _is_usual_metadata(features, own, left)
        if may_follow.any():
            passes &= ~(may_follow & (np.abs(_shift(own, left)) >= _bar(features)))
        for at in np.flatnonzero(passes).tolist():
            yield _Judged(scores[at], parts[at], mix[at], features, at, may_follow[at])

    def _scores(
        self, features: Features, own: Tally, left: Tally, sign: int
    ) -> tuple[Counts, Flags]:
        """How clearly each speaks for a change of this sign, and whether as one of mix."""
        scores = sign * _difference(own.new, left.new, own.old, left.old)
        others, all_others = _outside(own), _outside(left)
        now = _difference(own.new, left.new, others[1], all_others[1])
        then = _difference(own.old, left.old, others[0], all_others[0])
        if self.is_sudden and features.names[0:1] and features.names[0].kind != v1.CAUSE_KIND_TOPIC:
            # Its documents are the change, so what sets them apart from the others tells of it.
            changed = sign * _difference(own.new, left.all_new, own.old, left.all_old)
            scores = np.maximum(scores, np.minimum(changed, now if sign > 0 else then))
        if features.keys is None:
            return scores, np.zeros(len(scores), bool)
        shift = _shift(own, left)
        mix = np.abs(shift) >= _bar(features)
        # A value that grew everywhere grew here too. It is a cause if it grew more here, or if the
        # topic is commoner in it than in the others.
        tables = (
            (own.new, left.new, own.old, left.old),
            (others[1], all_others[1], others[0], all_others[0]),
        )
        here, elsewhere = (_log_odds(*it) for it in tables)
        outgrew = sign * (here - elsewhere) / np.sqrt(sum(_variance(*it) for it in tables))
        commoner = np.minimum(np.abs(shift), sign * np.where(shift > 0, now, -then))
        # One that moved with the topic, as a mood does, must have a new share of it to tell much.
        commoner = np.where(sign * shift > 0, np.minimum(commoner, scores), commoner)
        is_large = sign * _mix_effect(own, left) >= self._least_part
        commoner[~(is_large & _leading(features, own, shift))] = 0
        return np.where(mix, np.maximum(outgrew, commoner), scores), mix & (commoner > outgrew)

    def _described(self, judged: _Judged) -> v1.Cause:
        features, number = judged.features, judged.number
        own = Tally.of(np.bincount(self._cells[features.holders(number)], minlength=4))
        cause = v1.Cause(
            document_count=int(own.new),
            earlier_count=int(own.old),
            expected_count=float(own.old) * self._pace,
            part=judged.part,
            score=judged.score,
            mix=bool(judged.mix),
        )
        cause.MergeFrom(features.names[number])
        if features.keys is not None:
            cause.total_count, cause.earlier_total_count = int(own.all_new), int(own.all_old)
        return cause


def _alike(best: _Judged, others: list[_Judged], side: Flags) -> list[_Judged]:
    """Those that have most of their documents in the best, or most of the best's in them."""
    own = np.zeros(len(side), bool)
    own[best.features.holders(best.number)] = True
    own &= side
    alike: list[_Judged] = []
    for other in others:
        holders = other.features.holders(other.number)
        is_word = other.features.names[other.number].kind == v1.CAUSE_KIND_WORD
        words = sum(it.features is other.features for it in alike) if is_word else 0
        shared = own[holders].sum()
        if 2 * shared > min(own.sum(), side[holders].sum()) and words < _MOST_ALIKE:
            alike.append(other)
    return alike[: 2 * _MOST_ALIKE]


def _is_usual_metadata(features: Features, own: Tally, whole: Tally) -> Flags:
    """Those whose share of all documents is of the same order before and in the period."""
    is_metadata = any(it.kind == v1.CAUSE_KIND_METADATA for it in features.names[:1])
    then, now = own.all_old * whole.all_new, own.all_new * whole.all_old
    usual: Flags = is_metadata & (np.maximum(then, now) < _SUDDEN * np.minimum(then, now))
    return usual


def _bar(features: Features, log_risk: float = math.log(_LEAST_RISK)) -> float:
    """Chance passes a score of z less often than once in exp(z² / 2), at any count."""
    return math.sqrt(2 * (math.log(max(features.tried, 1)) - log_risk))


def _outside(tally: Tally) -> tuple[Counts, Counts]:
    return tally.all_old - tally.old, tally.all_new - tally.new


def _shift(own: Tally, whole: Tally) -> Counts:
    """The score of each one's share of the documents outside the topic."""
    (old, new), (all_old, all_new) = _outside(own), _outside(whole)
    return _difference(new, all_new, old, all_old)


def _mix_effect(own: Tally, whole: Tally) -> Counts:
    """The documents that each one's new share alone would bring the topic.

    They go by the topic's earlier share of it, or by the present one as far as it had too few.
    """

    def rate(of: Tally) -> Counts:
        present = of.new / np.maximum(of.all_new, 1)
        return (of.old + _ENOUGH_FOR_A_SHARE * present) / (of.all_old + _ENOUGH_FOR_A_SHARE)

    gained = own.all_new - own.all_old * whole.all_new / np.maximum(whole.all_old, 1)
    effect: Counts = gained * (rate(own) - rate(whole.less(own)))
    return effect


def _leading(features: Features, own: Tally, shift: Counts) -> Flags:
    """The value of each key that shifted most. The others may only have made room for it."""
    fields = np.asarray(features.keys)
    order = np.lexsort((own.all_old + own.all_new, -np.abs(shift).round(6), fields))
    leading = np.zeros(len(shift), bool)
    leading[order[np.unique(fields[order], return_index=True)[1]]] = True
    return leading


def _difference(count: Counts, total: Counts, other: Counts, other_total: Counts) -> Counts:
    """The score of one share against another, or 0 if either is of no documents."""
    if not (total and other_total):
        return np.zeros(len(count))
    return surprise(count, float(total), other, float(other_total))


def _cells(count: Counts, total: Counts, other: Counts, other_total: Counts) -> NDArray[np.float64]:
    return np.array([count, total - count, other, other_total - other]) + 0.5


def _log_odds(*table: Counts) -> Counts:
    has, lacks, other_has, other_lacks = _cells(*table)
    ratio: Counts = np.log(has / lacks * other_lacks / other_has)
    return ratio


def _variance(*table: Counts) -> Counts:
    variance: Counts = (1 / _cells(*table)).sum(axis=0)
    return variance
