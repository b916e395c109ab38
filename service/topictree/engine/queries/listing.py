"""Pages of documents under filters, and the topics in which a word is used."""

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import checks, times
from topictree.engine.queries import subjects
from topictree.engine.queries.documents import stored_documents
from topictree.engine.state.configuration import tokenizer_unavailable
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree.text import CutUnavailableError
from topictree_core import MAX_WORD_BYTES, unpack_bag

MIN_THEME_SHARE = 0.1
_PAGE_BYTES = 3 << 20  # Under gRPC's default limit on a message.
_RUN = 2048
# How many documents one page may put through the filters that cost more than a comparison.
_METADATA_BUDGET = 10_000
_THEME_BUDGET = 50_000


def _slots_with_word(state: State, word: str) -> Slots:
    """A word is found as it was typed, and as the tokeniser would have stored it."""
    if len(word.encode()) > MAX_WORD_BYTES:
        return np.zeros(0, np.int64)
    tokenizer = state.prepared().tokenizer
    forms = set(tokenizer.stored_forms([word]))
    try:
        tokens = unpack_bag(tokenizer.bags([word])[0])
    except CutUnavailableError as error:
        raise tokenizer_unavailable(error) from error
    if len(tokens) == 1:
        forms.update(tokens)
    found = [state.model.slots_with_word(form) for form in sorted(forms)]
    return np.unique(np.concatenate([np.zeros(0, np.int64), *found]))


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
        self._allowed = self._allowed_slots()

    def _allowed_slots(self) -> NDArray[np.bool_] | None:
        state, request = self._state, self._request
        if not request.topic_id and not request.word:
            return None
        allowed = np.full(state.documents.slot_count, not request.word)
        if request.word:
            allowed[_slots_with_word(state, request.word)] = True
        if request.topic_id:
            below = subjects.subtree(state, subjects.topic_id(state, request.topic_id))
            allowed &= np.isin(subjects.leaf_ids(state), below)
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
        table, request = self._state.documents, self._request
        if self._theme_id:
            self.spent += len(slots) / _THEME_BUDGET
            rows, theme_ids, shares = self._state.model.theme_shares(slots)
            slots = slots[
                np.unique(rows[(theme_ids == self._theme_id) & (shares >= MIN_THEME_SHARE)])
            ]
        if wanted := dict(request.metadata).items():
            self.spent += len(slots) / _METADATA_BUDGET
            keep = [wanted <= dict(table.details(slot).metadata).items() for slot in slots.tolist()]
            slots = slots[np.array(keep, bool)]
        return slots


def list_documents(state: State, request: v1.ListDocumentsRequest) -> v1.ListDocumentsResponse:
    """A page token is the serial number of the last arrival that was looked at."""
    table, size, chosen = state.documents, checks.page_size(request), Filter(state, request)
    min_probability = checks.probability(request.min_probability)
    slots: list[int] = []
    response = v1.ListDocumentsResponse(revision=state.revision)
    for run, serial in table.scan(checks.page_number(request), request.newest_first, _RUN):
        slots += chosen.passing(run).tolist()
        if len(slots) > size or chosen.spent >= 1:
            response.next_page_token = str(serial)
            break
    room = _PAGE_BYTES
    for document in stored_documents(state, slots[:size], min_probability):
        response.documents.append(document)
        room -= document.ByteSize()
        if room < 0:
            break
    if len(response.documents) < len(slots):
        response.next_page_token = str(table.rows["serial"][slots[len(response.documents) - 1]])
    return response


def search_word(state: State, request: v1.SearchWordRequest) -> v1.SearchWordResponse:
    slots, topics = _slots_with_word(state, request.word), state.topics()
    response = v1.SearchWordResponse(revision=state.revision, document_count=len(slots))
    if topics:
        topic_ids, counts = np.unique(subjects.leaf_ids(state)[slots], return_counts=True)
        uses = sorted(
            zip(topic_ids.tolist(), counts.tolist(), strict=True), key=lambda use: -use[1]
        )
        labels = state.topic_labels(topic_ids.tolist())
        for topic_id, count in uses:
            response.topics.add(
                topic_id=topic_id,
                label=labels[topic_id][0],
                document_count=count,
                share=count / topics[topic_id].document_count,
            )
    return response
