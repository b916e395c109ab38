"""Picks the topics that a report tells of: those that changed, and the largest reasons."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from topictree import v1
from topictree.engine.queries.comparison import Comparison
from topictree.engine.queries.counting import Row
from topictree.engine.queries.gist import Gist, spread
from topictree.engine.queries.matters import (
    LEAST_SHARE,
    Matter,
    Sample,
    Told,
    headline,
    shared_matter,
)
from topictree.engine.queries.risen_words import risen_words
from topictree.engine.queries.significance import CLEAR, Counts
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree_core.results import FEWEST_HOLDERS, ROOT_ID

_MOST = 10  # Of each kind of finding, and of reasons.
_NEW_SHARE = 0.75  # Of a new topic's documents so far, the period has at least this.
_MOST_OF_IT = 0.75  # A child with this much of its parent's change is the one to tell of.
_GOOD_PART = 1 / 4
# So much of a change must have its headline's main word, and any of its words, also early on.
_MAIN_SHARE, _SHARED = 0.3, 0.6
_REASON_SHARE = 0.2  # To pass over a large reason misleads more than to name a loose one.
_IN_STREAM = 0.15  # Its main word must have changed by so much of it in the whole stream.
# A score that passes by less needs a second word, and words that stand out in all the stream.
_MARGIN = 1
_STREAM_SAMPLE, _SAMPLE = 5000, 1000
_MOST_TRIED = 100  # Topics, in the search for reasons.
_BROADEST_NAMED = 1 / 3  # Of the documents. A larger reason is told by its children.


class _Change(NamedTuple):
    row: Row
    matter: Matter | None


class _Finding(NamedTuple):
    reported: v1.ReportedTopic
    matter: Matter | None
    slots: Slots
    is_new: bool


def _concerned(finding: v1.ReportedTopic) -> float:
    return abs(finding.document_count - finding.expected_count)


def _weight(finding: _Finding) -> float:
    """A word gives way to a topic that has half of its change: a topic can be followed up."""
    return _concerned(finding.reported) * (1 / 2 if finding.reported.word else 1)


class Finder:
    def __init__(self, state: State, compared: Comparison, table: list[Row], fixed: bool) -> None:
        """If `fixed`, only the table's rows are told of, and no topic above or below them."""
        self._state, self._compared, self._table = state, compared, table
        self._children = {Row(ROOT_ID): table} if fixed else compared.children
        self._is_fixed = fixed
        self._latest, self._earlier = (
            Sample(state, it, _STREAM_SAMPLE) for it in (compared.latest, compared.earlier)
        )
        self._both = np.concatenate([compared.latest, compared.earlier])
        self._all = spread(state, self._both, 2 * _SAMPLE)
        self.with_word: dict[str, Slots] = {}
        """The documents of each finding that is a word's."""

    def add_findings(self, response: v1.GetReportResponse, examples: int) -> None:
        compared = self._compared
        for sign, background in (1, compared.earlier), (-1, compared.latest):
            found = [self._of_topic(it, sign) for it in self._within(Row(ROOT_ID), sign)]
            found += self._of_words() if sign > 0 else ()
            gist, told = Gist(self._state, background), list[Matter]()
            for finding, matter, slots, is_new in sorted(found, key=_weight, reverse=True):
                findings = response.fell if sign < 0 else response.new if is_new else response.rose
                if len(findings) == _MOST or (matter and any(map(matter.repeats, told))):
                    continue
                finding.headline = headline(self._state, matter) if matter else finding.label
                gist.describe(finding, np.array([*matter.holders]) if matter else slots, examples)
                findings.append(finding)
                told += [matter] if matter else []
                if finding.word:
                    self.with_word[finding.word] = slots
        for findings in response.new, response.rose:
            findings.sort(key=_concerned, reverse=True)

    def _of_topic(self, change: _Change, sign: int) -> _Finding:
        compared, (row, matter) = self._compared, change
        among = compared.latest if sign > 0 else compared.earlier
        slots = among[compared.holds(row, among)]
        return _Finding(compared.reported(row), matter, slots, self._is_new(row, matter))

    def _of_words(self) -> Iterator[_Finding]:
        """A matter may be scattered over the topics, above all one that has none of its own yet."""
        state, compared = self._state, self._compared
        for word, slots, counts, expected, score, ever in risen_words(state, compared):
            matter = shared_matter(state, slots, self._earlier, _MAIN_SHARE, None)
            if not matter or matter.words[0] != word or not matter.words[1:]:
                continue
            is_new = len(slots) - expected >= _NEW_SHARE * ever
            if is_new or matter.share_that_open_with_it >= _SHARED:
                finding = compared.reported(compared.commonest(self._table, slots))
                finding.word = state.spellings.shown(word)
                finding.counts[:] = counts.astype(int).tolist()
                finding.document_count = len(slots)
                finding.share = len(slots) / len(compared.latest)
                finding.expected_count, finding.score = expected, score
                yield _Finding(finding, matter, slots, is_new)

    def _is_new(self, row: Row, matter: Matter | None) -> bool:
        """The topic had hardly any documents before, and no other topic had its matter."""
        main = matter.words[:1] if matter else []
        is_fresh = self._earlier.shares(main) <= (1 - _NEW_SHARE) * self._latest.shares(main)
        is_sudden = self._compared.gain(row) >= _NEW_SHARE * self._compared.ever(row)
        return is_sudden and bool(is_fresh.all())

    def _within(self, parent: Row, sign: int) -> Iterator[_Change]:
        """The broadest topics that changed as one matter, unless one child is most of that."""
        compared = self._compared
        for row in self._children.get(parent, ()):
            inner = list(self._within(row, sign))
            largest = max((sign * compared.gain(it.row) for it in inner), default=0)
            gain, score = sign * compared.gain(row), sign * compared.score(row)
            if score >= compared.least_score and gain >= max(largest / _MOST_OF_IT, FEWEST_HOLDERS):
                matter = self._matter_of_change(row, sign)
                if matter or (not inner and self._is_vouched_for(row)):
                    inner = [_Change(row, matter)]
            yield from inner

    def _is_vouched_for(self, row: Row) -> bool:
        """A person says that it is one matter, or vectors do and there are no words to ask."""
        is_named = self._state.topic_labels([row.topic_id])[row.topic_id][1]
        return not row.unsorted and (is_named or not self._state.model.vocabulary_size)

    def _matter_of_change(self, row: Row, sign: int) -> Matter | None:
        """What the documents share that the period has more of, or that the earlier ones had."""
        compared = self._compared
        more, fewer = [compared.latest, compared.earlier][::sign]
        high, low = [float(compared.counts(row)[-1]), compared.expected(row)][::sign]
        anyway = Sample(self._state, fewer[compared.holds(row, fewer)], _SAMPLE)

        def of_the_change(words: list[str], shares: Counts) -> Counts:
            return (high * shares - low * anyway.shares(words)) / (high - low)

        matter, strangers = self._matter(row, more, _MAIN_SHARE, of_the_change)
        is_mixed = any(sign * compared.gain(it) >= _GOOD_PART * (high - low) for it in strangers)
        if not matter or matter.share < _SHARED or is_mixed:
            return None
        if matter.share_that_open_with_it < _SHARED and not self._is_new(row, matter):
            return None
        # The tree makes topics of recent arrivals, so the word must have changed in all the stream.
        [change] = self._latest.shares(matter.words[:1]) - self._earlier.shares(matter.words[:1])
        is_real = sign * change * len(compared.latest) >= _IN_STREAM * (high - low)
        is_narrow = abs(compared.score(row)) < compared.least_score + _MARGIN
        word_score = max(sign * self._latest.scores(matter.words, self._earlier))
        is_borne_out = word_score >= CLEAR and len(matter.words) > 1
        return matter if is_real and (is_borne_out or not is_narrow) else None

    def _matter(
        self, row: Row, among: Slots, main_share: float, told: Told | None = None
    ) -> tuple[Matter | None, list[Row]]:
        """With the children that are about something else."""
        state, holds = self._state, self._compared.holds
        others = Sample(state, self._all[~holds(row, self._all)], _SAMPLE)
        slots = among[holds(row, among)]
        if not (matter := shared_matter(state, slots, others, main_share, told)):
            return None, []

        def lacks_it(child: Row) -> bool:
            own = Sample(state, slots[holds(child, slots)], _SAMPLE)
            return bool(own.shares(matter.words[:1])[0] < LEAST_SHARE)

        return matter, list(filter(lacks_it, self._children.get(row, ())))

    def reasons(self) -> list[v1.ReportedTopic]:
        """The largest topics that are about one matter. A broader one gives way to its children."""
        compared, found, queue = self._compared, list[Row](), list[tuple[float, Row]]()

        def open_up(parent: Row) -> None:
            for row in self._children.get(parent, ()):
                if (count := compared.counts(row)[-1]) and not row.unsorted:
                    heapq.heappush(queue, (-count, row))

        open_up(Row(ROOT_ID))
        for _ in range(_MOST_TRIED):
            if queue and len(found) < _MOST:
                _, row = heapq.heappop(queue)
                if self._is_reason(row):
                    found.append(row)
                else:
                    open_up(row)
        return list(map(compared.reported, found))

    def _is_reason(self, row: Row) -> bool:
        compared = self._compared
        is_broad = compared.counts(row)[-1] > _BROADEST_NAMED * len(compared.latest)
        gives_way = is_broad and row in self._children
        if self._is_fixed or (self._is_vouched_for(row) and not gives_way):
            return True
        matter, strangers = self._matter(row, self._both, _REASON_SHARE)
        strays = sum(compared.counts(it).sum() for it in strangers)
        return bool(matter and strays < _GOOD_PART * compared.counts(row).sum())
