"""Finds the documents that hold what a person typed, and the topics that they are in."""

import re
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine.queries import subjects
from topictree.engine.state.configuration import tokenizer_unavailable
from topictree.engine.state.state import State
from topictree.text import CutUnavailableError
from topictree_core import MAX_WORD_BYTES, unpack_bag

Flags = NDArray[np.bool_]
"""One for each slot of the document table."""

_SEARCHED_EXCERPTS = 100_000
# A letter or digit of a script that parts its words with spaces: those before Thai.
_SPACED = r"[^\W_\u0e00-\U0010ffff]"


class Search:
    """A query's terms are parted by spaces, and a document must hold every one."""

    def __init__(self, state: State, in_excerpts: bool) -> None:
        self._state = state
        self._in_excerpts = in_excerpts

    def matching(self, query: str) -> Flags:
        if len(query.encode()) > MAX_WORD_BYTES or not query.strip():
            return self._with_any([])
        found = np.ones(self._state.documents.slot_count, bool)
        for term in sorted(set(filter(self._is_telling, query.split()))) or [query.strip()]:
            if found.any():
                found = self._holding(term, among=found)
        # A caller's own token may have a space in it.
        return found | self._with_token(query) if len(query.split()) > 1 else found

    def _is_telling(self, term: str) -> bool:
        """A stop word is not. A number is no word either, but an excerpt may have it."""
        return bool(self._words(term)) or (self._in_excerpts and not term.isalpha())

    def _holding(self, term: str, among: Flags) -> Flags:
        """As it was typed, as all the words that the tokeniser cuts it into, or in an excerpt."""
        found = self._with_token(term)
        if (words := self._words(term)) and words != [term]:
            found |= np.logical_and.reduce([self._with_any([word]) for word in words])
        if self._in_excerpts:
            folded = term.casefold()
            whole = _as_a_whole(folded)
            for slot, excerpt in self._excerpts.items():
                if folded in excerpt and not found[slot] and whole.search(excerpt):
                    found[slot] = True
        return found & among

    def _words(self, term: str) -> list[str]:
        try:
            return list(unpack_bag(self._state.prepared().tokenizer.bags([term])[0]))
        except CutUnavailableError as error:
            raise tokenizer_unavailable(error) from error

    def _with_token(self, token: str) -> Flags:
        return self._with_any(self._state.prepared().tokenizer.stored_forms([token]))

    def _with_any(self, words: list[str]) -> Flags:
        found = np.zeros(self._state.documents.slot_count, bool)
        for word in words:
            found[self._state.model.slots_with_word(word)] = True
        return found

    @cached_property
    def _excerpts(self) -> dict[int, str]:
        table = self._state.documents
        slots, _ = next(table.scan(None, True, _SEARCHED_EXCERPTS), (np.zeros(0, np.int64), 0))
        return {slot: table.details(slot).excerpt.casefold() for slot in slots.tolist()}


def _as_a_whole(term: str) -> re.Pattern[str]:
    """So that "art" is not found in "party"."""
    before = f"(?<!{_SPACED})" if re.match(_SPACED, term[0]) else ""
    after = f"(?!{_SPACED})" if re.match(_SPACED, term[-1]) else ""
    return re.compile(before + re.escape(term) + after)


def search_word(state: State, request: v1.SearchWordRequest) -> v1.SearchWordResponse:
    found, topics = Search(state, request.search_excerpts).matching(request.word), state.topics()
    response = v1.SearchWordResponse(revision=state.revision, document_count=int(found.sum()))
    if topics:
        topic_ids, counts = np.unique(subjects.leaf_ids(state)[found], return_counts=True)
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
