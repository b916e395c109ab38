"""The index that searches read. It is a cache: never stored, and filled only when one asks.

Writes do no more than note which slots they changed. A search `take`s those documents while it
holds the state still, and can `settle` them after it has let go.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from topictree.engine.state.configuration import Configuration
from topictree.engine.state.documents import DocumentTable, with_room
from topictree.text.markup import strip_markup
from topictree.text.postings import TEXT_END, TOKEN_START, Postings
from topictree.text.query import Term, is_pasted, terms

Flags = NDArray[np.bool_]
"""One for each slot of the document table."""

# How much is taken at a time, and what a document and the opening of a block count as at least.
_TAKEN_CHARACTERS, _DOCUMENT_CHARACTERS, _BLOCK_CHARACTERS = 1 << 18, 1 << 9, 1 << 16
_REMEMBERED_QUERIES = 4
_FEW_ENTRIES = 10_000
_OF_A_CODE = re.compile(r"[\d._/:@]")  # What has one of these has no other forms.


class Searchable(NamedTuple):
    text: str
    words: Iterable[str] = ()
    """Those that were counted, if the text may not have them all."""
    is_whole: bool = True


_NOTHING = Searchable("")


class Source(Protocol):
    def read(self, slot: int) -> Searchable: ...

    def stored_with(self, slot: int) -> list[int]:
        """The slots that are quick to read along with this one, which is among them."""


def _in_both_ways(text: str) -> str:
    """As it was sent and, if it has HTML or terminal colours, also as a person would see it."""
    if ("<" in text or "&" in text or "\x1b" in text) and (seen := strip_markup(text)) != text:
        return f"{text}\0{seen}"
    return text


class _Contents:
    """Each version of a document is an entry. Entry 0 is empty, and stands for free slots."""

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration
        self.entries = np.zeros(0, np.int64)  # By slot.
        self.in_part = np.zeros(0, bool)  # By slot.
        self.entry_count = 1
        self.taken = [_NOTHING]  # The last entries, which the postings have yet to get.
        self._tokenizer = configuration.tokenizer
        self._postings = Postings(self._tokenizer.character_kinds)
        self._forms: dict[str, list[str]] = defaultdict(list)  # By stem, which is not among them.
        self._answers: dict[str, NDArray[np.uint8]] = {}  # By query, for the entries up to then.

    def put(self, slot: int, document: Searchable) -> None:
        self.entries[slot], self.in_part[slot] = 0, not document.is_whole
        if document is not _NOTHING:
            self.entries[slot] = self.entry_count
            self.entry_count += 1
            self.taken.append(document)

    def settle(self) -> None:
        taken, self.taken, fold = self.taken, [], self._tokenizer.fold
        texts = b"".join(
            TOKEN_START.join(map(str.encode, (fold(_in_both_ways(text)), *words))) + TEXT_END
            for text, words, _ in taken
        )
        pieces = (it.decode() for it in self._postings.add(texts) if it[:1] != TOKEN_START)
        words = [it for it in pieces if self._has_forms(it)]
        for word, stem in zip(cycle(words), self._tokenizer.stems(words)):
            if stem != word:
                self._forms[stem].append(word)

    def _has_forms(self, word: str) -> bool:
        return word not in self.configuration.function_words and not _OF_A_CODE.search(word)

    def find(self, query: str) -> NDArray[np.uint8]:
        """A flag for each entry. What the same query found before is not looked for again."""
        self.settle()
        known = self._answers.pop(query, np.zeros(0, np.uint8))
        fresh = np.zeros(self.entry_count, np.uint8)
        fresh[len(known) :] = 1
        found = self._with_all(query, fresh)
        if is_pasted(query) and (masked := self.configuration.masked(query)) != query:
            found |= self._with_all(masked, fresh)
        if len(query.split()) > 1:  # A caller's own token may have a space in it.
            found |= self._with_any(self._tokens(query), fresh)
        found[: len(known)] = known
        self._answers[query] = found
        if len(self._answers) > _REMEMBERED_QUERIES:
            del self._answers[next(iter(self._answers))]
        return found

    def _with_all(self, query: str, among: NDArray[np.uint8]) -> NDArray[np.uint8]:
        found = among.copy() if query.strip() else np.zeros_like(among)
        for term in sorted(terms(query), key=lambda it: -len(it.text)):  # Long ones are rare.
            if found.any():
                found = self._with_any(self._spellings(term), found)
        return found

    def _with_any(self, spellings: set[bytes], among: NDArray[np.uint8]) -> NDArray[np.uint8]:
        found = np.zeros(len(among), np.uint8)
        for spelling in spellings:
            self._postings.flag(spelling, among, found)
        return found

    def _spellings(self, term: Term) -> set[bytes]:
        forms = {folded := self._tokenizer.fold(term.text)}
        if folded and not term.quoted and self._has_forms(folded):
            for stem in self._tokenizer.stems([folded]):
                forms.update(self._forms.get(stem, ()))
                if self._has_forms(stem) and stem in self._tokenizer.stems([stem]):
                    forms.add(stem)
        # A counted stem does not tell which form the text had.
        by_stem = term.quoted and self.configuration.settings.stem and " " not in term.text
        return set(map(str.encode, forms)) | (set() if by_stem else self._tokens(term.text))

    def _tokens(self, text: str) -> set[bytes]:
        return {TOKEN_START + it.encode() for it in self._tokenizer.stored_forms([text])}


class SearchIndex:
    def __init__(self) -> None:
        self._lock = threading.Lock()  # Whoever has it never waits for the state's.
        self._current = bytearray()  # By slot: whether its entry is up to date.
        self._contents: _Contents | None = None

    def note_change(self, slot: int) -> None:
        """Of a document's text, excerpt or words, or of whether the slot has one."""
        if slot < len(self._current):
            self._current[slot] = False

    def take(self, configuration: Configuration, table: DocumentTable, source: Source) -> bool:
        """A few of the changed documents. Says whether any are left."""
        with self._lock:
            if self._contents and self._contents.entry_count > 2 * len(table) + _FEW_ENTRIES:
                self._contents = None  # Most are outdated.
            return self._take(self._fitted(configuration, table), table, source)

    def settle(self, query: str) -> None:
        """Indexes what was taken, and looks for any query, so that `find` has little to do."""
        with self._lock:
            if self._contents and query:
                self._contents.find(query)
            elif self._contents:
                self._contents.settle()

    def find(
        self, configuration: Configuration, table: DocumentTable, source: Source, query: str
    ) -> tuple[Flags, Flags]:
        """Those that have it, and those that are known only in part."""
        with self._lock:
            contents, slots = self._fitted(configuration, table), slice(table.slot_count)
            while self._take(contents, table, source):
                contents.settle()
            found = contents.find(query).view(bool).take(contents.entries[slots])
            return found, contents.in_part[slots]

    def _fitted(self, configuration: Configuration, table: DocumentTable) -> _Contents:
        if self._contents is None or self._contents.configuration is not configuration:
            self._contents = _Contents(configuration)
            self._current.clear()
        contents = self._contents
        self._current.extend(bytes(table.slot_count - len(self._current)))
        contents.entries = with_room(contents.entries, table.slot_count)
        contents.in_part = with_room(contents.in_part, table.slot_count)
        return contents

    def _take(self, contents: _Contents, table: DocumentTable, source: Source) -> bool:
        current, serials = self._current, table.rows["serial"]
        first, room = 0, _TAKEN_CHARACTERS
        while (first := current.find(0, first)) >= 0 and room > 0:
            for slot in (slots := source.stored_with(first)):
                if room > 0 and not current[slot]:
                    found = source.read(slot) if serials[slot] else _NOTHING
                    contents.put(slot, found)
                    current[slot] = True
                    room -= max(len(found.text), _DOCUMENT_CHARACTERS)
            room -= _BLOCK_CHARACTERS * (len(slots) > 1)
        return first >= 0
