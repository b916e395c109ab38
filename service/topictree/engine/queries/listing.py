"""Pages of documents under filters."""

import math

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import checks, times
from topictree.engine.queries import subjects
from topictree.engine.queries.conditions import Conditions
from topictree.engine.queries.documents import not_found, page_of_documents
from topictree.engine.queries.searching import Search
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError
from topictree_core.results import ROOT_ID
from topictree_core.tree.mixture import MOST_WORDS

MIN_THEME_SHARE = 0.1
_RUN, _RUN_OF_MIXTURES = 2048, 128
# How many documents one page may put through the filters that cost more than a comparison.
_METADATA_BUDGET = 10_000
_THEME_BUDGET = 50_000
# Further paths cost by words times topics, and a document costs as some words more.
_MIXTURE_BUDGET, _DOCUMENT_WORDS = 20_000_000, 50
_BUDGETS_OF_A_SURVEY = 10  # Counting and ranking look beyond the page.
_RANKED = 5000
# A document's rank is one number: its probability in whole steps, and then its serial number.
_PROBABILITY_STEPS, _SERIALS = 10**5, 10**12


class Filter:
    def __init__(
        self, state: State, request: v1.ListDocumentsRequest | v1.FindSimilarRequest
    ) -> None:
        self.spent = 0.0
        """The share of a page's budget."""
        self._state = state
        self._request = request
        self._start = (
            times.from_timestamp(request.start_time)
            if request.HasField("start_time")
            else times.EARLIEST
        )
        self._end = (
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
        self._allowed = self._allowed_slots()
        self.run = _RUN_OF_MIXTURES if self.any_path else _RUN
        """How many documents to pass at a time, so as not to go far beyond the budget."""

    def _allowed_slots(self) -> NDArray[np.bool_] | None:
        state, request = self._state, self._request
        if not self._below and not request.word:
            return None
        allowed = np.ones(state.documents.slot_count, bool)
        if request.word:
            in_excerpts = isinstance(request, v1.ListDocumentsRequest) and request.search_excerpts
            allowed = Search(state, in_excerpts).matching(request.word)
        if self._below and not self.any_path:
            allowed &= np.isin(subjects.leaf_ids(state), list(self._below))
        return allowed

    def passing(self, slots: Slots) -> Slots:
        return self.passing_costly(self.passing_cheap(slots))

    def passing_cheap(self, slots: Slots) -> Slots:
        table, request = self._state.documents, self._request
        if self._allowed is not None:
            slots = slots[self._allowed[slots]]
        if request.HasField("start_time") or request.HasField("end_time"):
            moments = table.times(slots)
            slots = slots[(moments >= self._start) & (moments < self._end)]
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
        model, asked = self._state.model, slots.tolist()
        words = sum(min(model.word_count(slot), MOST_WORDS) + _DOCUMENT_WORDS for slot in asked)
        self.spent += words * len(self._state.topics()) / _MIXTURE_BUDGET
        keep = [any(it.topic_id in self._below for it in parts) for parts in model.mixtures(asked)]
        return np.compress(keep, slots)


class _ByArrival:
    """A document's place in the list is its serial number."""

    def __init__(self, state: State, chosen: Filter, newest_first: bool) -> None:
        self._table, self._chosen, self._newest_first = state.documents, chosen, newest_first

    def place(self, slot: int) -> int:
        return self._table.serial_of(slot)

    def after(self, place: int | None, most: int, budgets: float) -> tuple[list[int], int | None]:
        """The slots that follow, with the place that it got to if it stopped before the end."""
        slots: list[int] = []
        for run, serial in self._table.scan(place, self._newest_first, self._chosen.run):
            slots += self._chosen.passing(run).tolist()
            if len(slots) > most or self._chosen.spent >= budgets:
                return slots, serial
        return slots, None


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


def list_documents(state: State, request: v1.ListDocumentsRequest) -> v1.ListDocumentsResponse:
    """A page token is the place in the list of the last document that was looked at."""
    size, chosen = checks.page_size(request), Filter(state, request)
    min_probability = checks.probability(request.min_probability)
    order = (
        _ByDoubt(state, chosen)
        if request.least_certain_first
        else _ByArrival(state, chosen, request.newest_first)
    )
    start = checks.page_number(request)
    if start is None and request.after_id:
        if (slot := state.documents.find(request.after_id.encode())) < 0:
            raise not_found(request.after_id)
        start = order.place(slot)
    response = v1.ListDocumentsResponse(revision=state.revision)
    if request.count:
        slots, reached = order.after(start, len(state.documents), _BUDGETS_OF_A_SURVEY)
        response.document_count, response.count_is_partial = len(slots), reached is not None
    else:
        slots, reached = order.after(start, size, 1)
    response.documents.extend(
        page_of_documents(state, slots[:size], min_probability, request.mixture, request.text)
    )
    if len(response.documents) < len(slots):
        reached = order.place(slots[len(response.documents) - 1])
    response.next_page_token = "" if reached is None else str(reached)
    return response
