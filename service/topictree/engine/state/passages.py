"""Takes repeated passages out of documents as they enter a state.

Which passages are known depends on every document before, and on whether each was added, sent
again or refused. Only the state knows that. So intake logs each text's whole bag with its outline,
and the cutting is done here, where it cannot depend on batches, threads or failed writes.
"""

from collections.abc import Iterable

from topictree.engine.document_record import MARGIN, DocumentRecord
from topictree.engine.state.state import State
from topictree.passages import Mask, Shortened, Text, Words, without, wording
from topictree.text.lines import one_line
from topictree.v1.stored_pb2 import DocumentDetails


class Arriving:
    """A document as a state would take it now. Making one changes nothing."""

    def __init__(self, state: State, logged: DocumentRecord) -> None:
        self.record = logged
        """Less the known passages."""
        self._state = state
        self._logged = logged
        self.text: Text | None = None
        """With those marked."""
        if logged.outline and state.settings.ignore_passages:
            self.text = text = Text.of(logged.outline, logged.stemmed_outline, logged.vector)
            if found := state.passages.find(text):
                if logged.vector_is_bare:
                    text = text._replace(vector=b"")
                self.text = text.ignoring(found.ignored)
                self.record = logged.keeping(text.bag_without(found.ignored, logged.bag))
                self.record.vector = state.passages.vector_without(text, found) or logged.vector
                if logged.details:
                    details = DocumentDetails.FromString(logged.details)
                    details.excerpt = _excerpt(state, self._start(), text.words, found.ignored)
                    self.record.details = details.SerializeToString(deterministic=True)

    def learn(self, slot: int) -> list[Shortened]:
        """Once the document has been added. Gives those that must now be shortened."""
        if self.text is None:
            return []
        text, logged, finder = self.text, self._logged, self._state.passages
        shortened = finder.learn(
            slot,
            text,
            lambda fixed: wording(
                text, fixed, logged.bag, logged.spellings, self._start(), logged.text_end
            ),
            self._state.settings.keep_passages,
        )
        if self.record is not logged:
            finder.note_whole(slot, logged.bag, logged.title_length)
        return shortened

    def _start(self) -> str:
        return self._logged.text_start or DocumentDetails.FromString(self._logged.details).excerpt


def without_passages(state: State, records: Iterable[DocumentRecord]) -> list[DocumentRecord]:
    """Questions, as the state would take them if they were ingested now."""
    return [Arriving(state, record).record for record in records]


def excerpt_of_question(state: State, record: DocumentRecord, sent: str) -> str:
    """The one that its text would get if it were ingested now."""
    tokenizer, length = state.configuration.tokenizer, state.settings.excerpt_length
    text = Text.of(record.outline, record.stemmed_outline, b"")
    if not (found := state.passages.find(text)):
        return tokenizer.excerpt(sent, length)
    return _excerpt(state, tokenizer.excerpt(sent, length + MARGIN), text.words, found.ignored)


def recut_excerpt(state: State, earlier: Shortened) -> None:
    """Of a document whose excerpt is all that is left of its text."""
    slot, text, news, _ = earlier
    details = state.documents.details(slot)
    if details.excerpt:
        shown = ~text.ignored
        details.excerpt = _excerpt(state, details.excerpt, text.words[shown], news[shown])
        state.documents.set_details(slot, details.SerializeToString(deterministic=True))


def _excerpt(state: State, start: str, words: Words, ignored: Mask) -> str:
    length = state.settings.excerpt_length
    return one_line(without(start, words, ignored), length) if length else ""
