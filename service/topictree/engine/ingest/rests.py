"""What is left of texts without their passages, for an encoder that reads only a text's start.

The encoder comes before the log, and passages are found after it. So a batch is first tried on a
copy of the state's finder. That makes each vector the same however the stream was cut into batches.
"""

import copy
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from topictree.engine.document_record import DocumentRecord
from topictree.engine.state.passages import Arriving
from topictree.engine.state.state import State
from topictree.passages import Text, without
from topictree.text import SlowPatternError

_SCANNED_AT_ONCE = 256


class Revision(NamedTuple):
    """What is left of an earlier document, once a later one has brought a passage to light."""

    cause: DocumentRecord
    id: bytes
    text: str


def _rest(cleaned: str, text: Text) -> str:
    return without(cleaned, text.words, text.ignored).replace("…", " ").strip()


def _to_encode(record: DocumentRecord, cleaned: str, text: Text | None) -> str:
    if record.vector or not (text and text.ignored.any() and (rest := _rest(cleaned, text))):
        return cleaned
    record.vector_is_bare = True
    return rest


def of_questions(state: State, records: list[DocumentRecord], texts: list[str]) -> list[str]:
    pairs = zip(records, texts, strict=True)
    return [_to_encode(it, cleaned, Arriving(state, it).text) for it, cleaned in pairs]


def of_arrivals(
    state: State, records: list[DocumentRecord], texts: list[str]
) -> tuple[list[str], list[Revision]]:
    trial = _Trial(state)
    return [trial.take(*it) for it in zip(records, texts, strict=True)], trial.revisions


class _Trial:
    """It foresees repeats, replacements and retention, but no refusal."""

    def __init__(self, state: State) -> None:
        self.revisions: list[Revision] = []
        self._state = copy.copy(state)
        self._state.passages = state.passages.copy()
        self._table = table = state.documents
        self._added: list[DocumentRecord] = []  # Their slots go on from the table's.
        self._slots: dict[bytes, int] = {}
        self._gone: set[int] = set()
        stored = (slots.tolist() for slots, _ in table.scan(None, False, _SCANNED_AT_ONCE))
        self._oldest: Iterator[int] = chain(
            chain.from_iterable(stored), (table.slot_count + at for at, _ in enumerate(self._added))
        )

    def take(self, record: DocumentRecord, cleaned: str) -> str:
        finder, slot = self._state.passages, self._slots.get(record.id, self._table.find(record.id))
        is_new = slot < 0 or slot in self._gone
        if not is_new and self._content_hash(slot) == record.content_hash:
            return cleaned
        arriving = Arriving(self._state, record)
        size = len(self._table) + len(self._added) - len(self._gone)
        if is_new and 0 < self._state.settings.retain_documents <= size:
            slot, is_new = next(it for it in self._oldest if it not in self._gone), False
        if not is_new:
            self._gone.add(slot)
            finder.forget(slot)
        slot = self._slots[record.id] = self._table.slot_count + len(self._added)
        self._added.append(record)
        for it in arriving.learn(slot):
            self._revise(record, it.slot, it.before.ignoring(it.newly_ignored))
        if finder.owes:
            finder.give_back()
        return _to_encode(record, cleaned, arriving.text)

    def _record(self, slot: int) -> DocumentRecord | None:
        return self._added[at] if (at := slot - self._table.slot_count) >= 0 else None

    def _content_hash(self, slot: int) -> int:
        record = self._record(slot)
        return record.content_hash if record else int(self._table.rows["content_hash"][slot])

    def _revise(self, cause: DocumentRecord, slot: int, text: Text) -> None:
        """From its kept text, which is all that there would be if it had come in another batch."""
        record = self._record(slot)
        kept = record.text if record else self._state.texts.get(slot)
        try:
            rest = _rest(self._state.prepared().tokenizer.clean(kept), text)
        except SlowPatternError:
            return
        if rest:
            document_id = record.id if record else self._table.id_of(slot)
            self.revisions.append(Revision(cause, document_id, rest))
