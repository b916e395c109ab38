"""Finds the documents that hold what a person typed, or that mean the like."""

import re
from functools import cached_property

import numpy as np

from topictree import errors, v1
from topictree.engine.ingest.intake import Batch
from topictree.engine.replication.replica import Replica
from topictree.engine.state.configuration import tokenizer_unavailable
from topictree.engine.state.documents import Slots
from topictree.engine.state.search_index import Flags, Searchable
from topictree.engine.state.state import State
from topictree.text import CutUnavailableError, Tokenizer
from topictree.text.lines import one_line
from topictree.text.markup import strip_markup
from topictree.text.query import Term, is_pasted, terms
from topictree_core import unpack_bag

SIMILARITY_STEPS = 10**4
"""Similarities are rounded to these, so that a document passes just if its figure says so."""

_MIN_SIMILARITY = 0.5
_QUERY_BYTES = 1 << 15
_NAMED_TERMS = 5
_LONGEST_WORD = 60
_SPACED = r"[^\W_\u0e00-\u1dff\u2000-\U0010ffff]"  # Of the scripts that part their words.
_LAST_WORD = re.compile(rf"{_SPACED}+\Z")
_COUNTED = re.compile(r"counted:(\w\S*)")  # As a report counts a word: by what the model was given.
_SNIPPET_BEFORE, _SNIPPET_LENGTH = 40, 200


def prepare(replica: Replica, query: str, min_revision: int) -> None:
    """Does nearly all the work of a search by words, between short holds of the lock."""
    if len(query.encode()) > _QUERY_BYTES:
        message = f"a query can have at most {_QUERY_BYTES} bytes"
        raise errors.InvalidArgumentError("QUERY_TOO_LONG", message)
    unfinished = bool(query) and not _COUNTED.fullmatch(query)
    while unfinished:
        with replica.reading(min_revision) as state:
            index = state.search_index
            unfinished = index.take(state.prepared(), state.documents, _Kept(state))
        index.settle("" if unfinished else query)


class _Kept:
    """A document's text. For what is missing of that, its excerpt and its counted words."""

    def __init__(self, state: State) -> None:
        self._state, self.stored_with = state, state.texts.stored_with

    def read(self, slot: int) -> Searchable:
        state = self._state
        if (text := state.texts.get(slot)) and not state.texts.is_cut(slot):
            return Searchable(text)
        words, excerpt = unpack_bag(state.model.bag(slot)), state.documents.details(slot).excerpt
        if not excerpt.endswith("…"):
            is_whole = not text and bool(excerpt or not words)
            return Searchable(f"{_uncut(text)}\0{excerpt}", words, is_whole)
        return Searchable(f"{_uncut(text)}\0{_uncut(excerpt[:-1])}", words, is_whole=False)


def _uncut(start: str) -> str:
    """Without the last word, or a cut in "4040" would let "404" be found."""
    return start[:-_LONGEST_WORD] + _LAST_WORD.sub("", start[-_LONGEST_WORD:])


class Words:
    """The documents that have every term of a query."""

    def __init__(self, state: State, query: str) -> None:
        self._texts, self._configuration = state.texts, state.prepared()
        if counted := _COUNTED.fullmatch(query):
            self._query = counted[1]
            self.found, self._in_part = np.zeros((2, state.documents.slot_count), bool)
            live = state.documents.live_slots()
            forms = self._configuration.tokenizer.stored_forms([self._query])
            self.found[live[state.model.word_uses(live, forms)[1]]] = True
        else:
            self._query = query
            self.found, self._in_part = state.search_index.find(
                self._configuration, state.documents, _Kept(state), query
            )

    @cached_property
    def _longest_term(self) -> re.Pattern[str]:
        """Or a word that starts with its stem."""
        term = max(terms(self._query), key=lambda it: len(it.text))
        stems = [] if term.quoted else self._configuration.tokenizer.stems([term.text.lower()])
        forms = (r"\s+".join(map(re.escape, it.split())) for it in (term.text, *stems))
        before = f"(?<!{_SPACED})" if re.match(_SPACED, term.text) else ""
        return re.compile(f"{before}(?:{'|'.join(forms)})", re.IGNORECASE)

    def snippet(self, slot: int, excerpt: str) -> str:
        """Where the document has the query's longest term, unless its excerpt shows that."""
        if self._longest_term.search(excerpt):
            return ""
        text = strip_markup(self._configuration.masked(self._texts.get(slot)))
        if not (found := self._longest_term.search(text)):
            return ""
        start = max(found.start() - _SNIPPET_BEFORE, 0)
        start = start and max(text.find(" ", start, found.start()), start)
        return "…" * bool(start) + one_line(text[start:], _SNIPPET_LENGTH)

    def warnings(self, always: bool) -> list[str]:
        """Why some may be missing. Unless `always`, only for terms that are no counted words."""
        said = []
        if self._configuration.masked(self._query) != self._query:
            outcome = (
                "any value in its place was accepted"
                if is_pasted(self._query)
                else "search for its mask, such as [EMAIL], or by id or metadata"
            )
            said.append(f"the query has personal data, which is masked in the texts: {outcome}")
        if count := int(np.count_nonzero(self._in_part)):
            missed = _uncounted(self._configuration.tokenizer, terms(self._query))
            named = ", ".join(f"“{it.text[:60]}”" for it in missed[:_NAMED_TERMS])
            more = " and more" * (len(missed) > _NAMED_TERMS)
            if missed or always:
                said.append(
                    f"the whole text of {count:,} document{'s' * (count > 1)} is not kept: there,"
                    " only what is kept of the start and the counted words were searched"
                    + f", so {named}{more} may have been missed"
                    * bool(missed)
                )
        return said


def _uncounted(tokenizer: Tokenizer, asked: list[Term]) -> list[Term]:
    """Phrases, stop words, numbers, and whatever else the tokeniser would not take as one word."""
    try:
        bags = map(unpack_bag, tokenizer.bags(it.text for it in asked))
    except CutUnavailableError as error:
        raise tokenizer_unavailable(error) from error
    return [
        term
        for term, words in zip(asked, bags, strict=True)
        if term.quoted or words.keys().isdisjoint(tokenizer.stored_forms([term.text]))
    ]


def question(meaning: v1.Meaning) -> v1.Document:
    return v1.Document(text=meaning.text, vector=meaning.vector)


class Meaning:
    """How near each document's vector is to that of a question, in steps."""

    def __init__(self, state: State, meaning: v1.Meaning, sent: Batch) -> None:
        if error := sent.errors.get(0):
            raise errors.rebuild(error.code, error.reason, error.message)
        given = meaning.min_similarity if meaning.HasField("min_similarity") else _MIN_SIMILARITY
        if not 0 < given <= 1:
            message = f"min_similarity must be above 0 and at most 1, not {given:g}"
            raise errors.InvalidArgumentError("INVALID_SIMILARITY", message)
        if not state.settings.dimensions:
            message = "a search by meaning needs vectors: rebuild the collection with --embed"
            raise errors.FailedPreconditionError("NO_VECTORS", message)
        if not (vector := sent.records[0].vector):
            message = "the query has no vector" + (
                ": it needs words" if state.settings.embed else ": send one, as for a document"
            )
            raise errors.InvalidArgumentError("MISSING_VECTOR", message)
        self.cut_off = max(round(given * SIMILARITY_STEPS), 1)
        cosines = state.model.cosines(vector, live := state.documents.live_slots())
        self.steps: Slots = np.zeros(state.documents.slot_count, np.int64)
        """By slot."""
        self.steps[live] = np.rint(cosines * SIMILARITY_STEPS)
        self.found: Flags = self.steps >= self.cut_off
