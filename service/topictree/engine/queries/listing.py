"""Pages of documents under filters."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from topictree import v1
from topictree.engine import checks, times
from topictree.engine.ingest.intake import Batch
from topictree.engine.queries import subjects
from topictree.engine.queries.conditions import Conditions
from topictree.engine.queries.counting import MIN_THEME_SHARE
from topictree.engine.queries.documents import not_found, page_of_documents
from topictree.engine.queries.searching import SIMILARITY_STEPS, Meaning, Words
from topictree.engine.state.documents import Slots
from topictree.engine.state.search_index import Flags
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError
from topictree_core.results import ROOT_ID
from topictree_core.tree.mixture import MOST_WORDS

_RUN, _RUN_OF_MIXTURES = 2048, 128
# How many documents one page may put through the filters that cost more than a comparison.
_METADATA_BUDGET = 10_000
_THEME_BUDGET = 50_000
# Further paths cost by words times topics, and a document costs as some words more.
_MIXTURE_BUDGET, _DOCUMENT_WORDS = 20_000_000, 50
_BUDGETS_OF_A_SURVEY = 10  # Counting and ranking look beyond the page.
_SNIPPETS = 100  # Each may open a block of texts.
_RANKED = 5000
# A document's rank is one number: its probability in whole steps, and then its serial number.
_PROBABILITY_STEPS, _SERIALS = 10**5, 10**12
_PLACE_DIGITS = 30  # Of a time and a serial number.


class Filter:
    def __init__(
        self,
        state: State,
        request: v1.ListDocumentsRequest | v1.FindSimilarRequest,
        sent: Batch | None = None,
    ) -> None:
        """`sent` is the request's meaning, as it was read."""
        self.spent = 0.0
        """The share of a page's budget."""
        self._state = state
        self._request = request
        self._start = (
            times.from_timestamp(request.start_time)
            if request.HasField("start_time")
            else times.EARLIEST
        )
        self.end = (
            times.from_timestamp(request.end_time)
            if request.HasField("end_time")
            else times.LATEST + 1
        )
        self._theme_id = subjects.theme_id(state, request.theme_id) if request.theme_id else 0
        self._conditions = Conditions(request)
        mixture = isinstance(request, v1.ListDocumentsRequest) and request.mixture
        self.any_path = mixture and bool(request.topic_id)
        self.is_costly = bool(self._theme_id or self._conditions or self.any_path)
        self._below: set[int] = set()
        if request.topic_id or request.unsorted:
            top = subjects.topic_id(state, request.topic_id or ROOT_ID)
            self._below = {top} if request.unsorted else set(subjects.subtree(state, top))
        self.words = Words(state, request.word) if request.word else None
        self.meaning = None
        if sent and isinstance(request, v1.ListDocumentsRequest):
            self.meaning = Meaning(state, request.meaning, sent)
        self.run = _RUN_OF_MIXTURES if self.any_path else _RUN
        """How many documents to pass at a time, so as not to go far beyond the budget."""

    def warnings(self, always: bool = False) -> list[str]:
        return self.words.warnings(always) if self.words else []

    @cached_property
    def _in_topic(self) -> Flags:
        return np.isin(subjects.leaf_ids(self._state), list(self._below))

    @cached_property
    def candidates(self) -> Slots:
        """All that pass the cheap filters."""
        found = self.words or self.meaning
        live = np.flatnonzero(found.found) if found else self._state.documents.live_slots()
        return self.passing_cheap(live) if self.meaning else self._but_for_words(live)

    @cached_property
    def times(self) -> Slots:
        """Those of the candidates."""
        return self._state.documents.times(self.candidates)

    def all_passing(self, among: Flags | None = None) -> Slots:
        """With `among`, those of them that pass but for their meaning."""
        slots = self.candidates if among is None else self._but_for_meaning(np.flatnonzero(among))
        if not self.is_costly:
            return slots
        passing = [slots[:0]]
        for start in range(0, len(slots), self.run):
            passing.append(self.passing_costly(slots[start : start + self.run]))
            if self.any_path and self.spent > _BUDGETS_OF_A_SURVEY:
                message = "there are too many documents to count by any path: give a span of time"
                raise InvalidArgumentError("INVALID_FILTER", message)
        return np.concatenate(passing)

    def settle_on(self, passing: Slots) -> None:
        """All that pass are known, so the candidates need not be tried again."""
        self.candidates, self.is_costly, self.spent = passing, False, 0

    def passing_cheap(self, slots: Slots) -> Slots:
        return self._but_for_meaning(slots[self.meaning.found[slots]] if self.meaning else slots)

    def _but_for_meaning(self, slots: Slots) -> Slots:
        return self._but_for_words(slots[self.words.found[slots]] if self.words else slots)

    def _but_for_words(self, slots: Slots) -> Slots:
        table, request = self._state.documents, self._request
        if self._below and not self.any_path:
            slots = slots[self._in_topic[slots]]
        if request.HasField("start_time") or request.HasField("end_time"):
            moments = table.times(slots)
            slots = slots[(moments >= self._start) & (moments < self.end)]
        if request.HasField("source"):
            slots = slots[table.rows["source"][slots] == table.sources.find(request.source)]
        return slots

    def passing_costly(self, slots: Slots) -> Slots:
        if self._theme_id:
            self.spent += len(slots) / _THEME_BUDGET
            rows, theme_ids, shares = self._state.model.theme_shares(slots)
            slots = slots[
                np.unique(rows[(theme_ids == self._theme_id) & (shares >= MIN_THEME_SHARE)])
            ]
        if self._conditions:
            self.spent += len(slots) / _METADATA_BUDGET
            slots = self._conditions.passing(self._state.documents, slots)
        return self._on_any_path(slots) if self.any_path else slots

    def _on_any_path(self, slots: Slots) -> Slots:
        """The usual path is one of a document's paths, so only the others need weighing."""
        model, keep = self._state.model, self._in_topic[slots]
        asked = slots[~keep].tolist()
        words = sum(min(model.word_count(slot), MOST_WORDS) + _DOCUMENT_WORDS for slot in asked)
        self.spent += words * len(self._state.topics()) / _MIXTURE_BUDGET
        mixtures = model.mixtures(asked)
        keep[~keep] = [any(it.topic_id in self._below for it in parts) for parts in mixtures]
        return slots[keep]


class _ByArrival:
    """A document's place in the list is its serial number."""

    def __init__(self, state: State, chosen: Filter, newest_first: bool) -> None:
        self._table, self._chosen, self._newest_first = state.documents, chosen, newest_first

    def place(self, slot: int) -> int:
        return self._table.serial_of(slot)

    def _runs(self, place: int | None) -> Iterator[tuple[Slots, int]]:
        """Those that follow and pass the cheap filters, each run with the place that it got to."""
        place = place and min(place, _SERIALS)
        for run, serial in self._table.scan(place, self._newest_first, self._chosen.run):
            yield self._chosen.passing_cheap(run), serial

    def after(self, place: int | None, most: int, budgets: float) -> tuple[list[int], int | None]:
        """The slots that follow, with the place that it got to if it stopped before the end."""
        chosen, slots = self._chosen, list[int]()
        for run, reached in self._runs(place):
            slots += (chosen.passing_costly(run) if chosen.is_costly else run).tolist()
            if len(slots) > most or chosen.spent >= budgets:
                return slots, reached
        return slots, None

    def count_after(self, place: int | None) -> int:
        """Of those that pass the cheap filters."""
        return sum(len(run) for run, _ in self._runs(place))


class _ByValue(_ByArrival):
    """By time, or else by similarity. A place is that value, and then the serial number."""

    def __init__(self, state: State, chosen: Filter, descending: bool, by_time: bool) -> None:
        super().__init__(state, chosen, descending)
        self._meaning, self._sign = None if by_time else chosen.meaning, -1 if descending else 1
        if not (by_time or self._meaning):
            raise InvalidArgumentError("INVALID_FILTER", "an order by similarity needs a meaning")

    def _values(self, slots: Slots) -> Slots:
        if self._meaning:
            return self._meaning.steps[slots] + SIMILARITY_STEPS
        return self._table.times(slots) - times.EARLIEST

    def _serials(self, slots: Slots) -> Slots:
        return self._table.rows["serial"][slots].astype(np.int64)

    def place(self, slot: int) -> int:
        return int(self._values(np.array([slot]))[0]) * _SERIALS + self._table.serial_of(slot)

    def _rest(self, place: int | None) -> tuple[Slots, Slots]:
        """Those that follow in no order, with keys by which the least comes first."""
        slots, sign = self._chosen.candidates, self._sign
        keys = sign * (
            self._values(slots) if self._meaning else self._chosen.times - times.EARLIEST
        )
        if place is None:
            return slots, keys
        key, serial = (sign * part for part in divmod(place, _SERIALS))
        later, tied = keys > key, np.flatnonzero(keys == key)
        later[tied] = sign * self._serials(slots[tied]) > serial
        return slots[later], keys[later]

    def _runs(self, place: int | None) -> Iterator[tuple[Slots, int]]:
        (slots, keys), step = self._rest(place), self._chosen.run
        size = step
        while len(slots):  # A page needs only the first few in order.
            last = min(size, len(keys)) - 1
            first = keys <= np.partition(keys, last)[last]
            some = slots[first]
            some = some[np.lexsort((self._sign * self._serials(some), keys[first]))]
            for start in range(0, len(some), step):
                yield (run := some[start : start + step]), self.place(int(run[-1]))
            slots, keys, size = slots[~first], keys[~first], 8 * size

    def count_after(self, place: int | None) -> int:
        return len(self._chosen.candidates if place is None else self._rest(place)[0])


class _ByDoubt:
    """The latest untaught arrivals with a seat, the least probable in its leaf first."""

    def __init__(self, state: State, chosen: Filter) -> None:
        subjects.require(state, themes=False)
        self._state = state
        budgets = _BUDGETS_OF_A_SURVEY if chosen.any_path else math.inf
        latest, reached = _ByArrival(state, chosen, True).after(None, _RANKED, budgets)
        if len(latest) < _RANKED and reached and any(state.documents.scan(reached, True, 1)):
            message = "there are too many documents to rank by any path: give a span of time"
            raise InvalidArgumentError("INVALID_FILTER", message)
        leaf_ids, lesson = subjects.leaf_ids(state), state.model.steering.lesson
        self._slots = [
            slot for slot in latest[:_RANKED] if leaf_ids[slot] != ROOT_ID and not lesson(slot)[0]
        ]

    def _places(self, slots: list[int]) -> list[int]:
        return [
            round(placement.path[-1].probability * _PROBABILITY_STEPS) * _SERIALS
            + self._state.documents.serial_of(slot)
            for slot, placement in zip(slots, self._state.model.locate(slots), strict=True)
        ]

    def place(self, slot: int) -> int:
        return self._places([slot])[0]

    def after(self, place: int | None, *_: int) -> tuple[list[int], None]:
        ranked = sorted(zip(self._places(self._slots), self._slots, strict=True))
        return [slot for rank, slot in ranked if rank > (place or 0)], None


def _order(state: State, request: v1.ListDocumentsRequest, chosen: Filter) -> _ByArrival | _ByDoubt:
    if request.least_certain_first:
        return _ByDoubt(state, chosen)
    if request.most_similar_first or request.least_similar_first:
        return _ByValue(state, chosen, request.most_similar_first, by_time=False)
    if request.by_time:
        return _ByValue(state, chosen, request.newest_first, by_time=True)
    return _ByArrival(state, chosen, request.newest_first)


def list_documents(
    state: State, request: v1.ListDocumentsRequest, sent: Batch | None = None
) -> v1.ListDocumentsResponse:
    response = page(state, request, chosen := Filter(state, request, sent))
    response.warnings.extend(chosen.warnings())
    return response


def page(
    state: State, request: v1.ListDocumentsRequest, chosen: Filter
) -> v1.ListDocumentsResponse:
    """A page token is the place in the list of the last document that was looked at."""
    size, order = checks.page_size(request), _order(state, request, chosen)
    min_probability = checks.probability(request.min_probability)
    start = checks.page_number(request, _PLACE_DIGITS)
    if start is None and request.after_id:
        if (slot := state.documents.find(request.after_id.encode())) < 0:
            raise not_found(request.after_id)
        start = order.place(slot)
    response = v1.ListDocumentsResponse(revision=state.revision)
    if request.count and (chosen.is_costly or isinstance(order, _ByDoubt)):
        slots, reached = order.after(start, len(state.documents), _BUDGETS_OF_A_SURVEY)
        response.document_count, response.count_is_partial = len(slots), reached is not None
    else:
        slots, reached = order.after(start, size, 1)
        if request.count and isinstance(order, _ByArrival):
            response.document_count = order.count_after(start)
    response.documents.extend(
        page_of_documents(state, slots[:size], min_probability, request.mixture, request.text)
    )
    if chosen.meaning:
        for document, slot in zip(response.documents, slots, strict=False):
            document.similarity = chosen.meaning.steps[slot] / SIMILARITY_STEPS
    if chosen.words and request.snippets:
        for document, slot in zip(response.documents, slots[:_SNIPPETS], strict=False):
            document.snippet = chosen.words.snippet(slot, document.excerpt)
    if len(response.documents) < len(slots):
        reached = order.place(slots[len(response.documents) - 1])
    response.next_page_token = "" if reached is None else str(reached)
    return response
