"""Takes repeated passages out of documents as they enter a state.

Which passages are known depends on every document before, and on whether each was added, sent
again or refused. Only the state knows that. So intake logs each text's whole bag with its outline,
and the cutting is done here, where it cannot depend on batches, threads or failed writes.
"""

from collections.abc import Iterable

from topictree.engine.document_record import MARGIN, DocumentRecord
from topictree.engine.state.staging import Staging
from topictree.engine.state.state import State
from topictree.passages import Mask, Shortened, Text, Words, without, wording
from topictree.text import excerpt
from topictree.text.lines import one_line
from topictree.v1.stored_pb2 import DocumentDetails

_LONGEST_START = 20_000  # About the words of the longest outline.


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
                    details.excerpt = _excerpt(
                        state, self._start(), text.words, found.ignored, logged.text
                    )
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

    def settle(self, slot: int, staging: Staging) -> None:
        """Learns it, and brings the earlier documents into line with what that has shown."""
        state = self._state
        for it in self.learn(slot):
            whole = state.model.document(it.slot)
            state.passages.note_whole(it.slot, whole.bag, whole.title_length)
            revised = self._logged.revised_vector(state.documents.id_of(it.slot))
            vector = revised or state.passages.vector_without(it.before, it.found)
            staging.shorten(it.slot, it.before.bag_without(it.newly_ignored, whole.bag), vector)
            _recut_excerpt(state, it)
        if state.passages.owes:  # One for each arrival, so that an entry's work has a bound.
            give_back(state, staging)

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
    return _excerpt(
        state, tokenizer.excerpt(sent, length + MARGIN), text.words, found.ignored, sent
    )


def give_back(state: State, staging: Staging) -> None:
    """To the next document that has lost words to a mistake."""
    if not (owed := state.passages.give_back()):
        return
    slot, text, found, bag, title_length = owed
    record = DocumentRecord(bag=bag, title_length=title_length, vector=text.vector)
    if text.ignored.any():
        record = record.keeping(text.bag_without(text.ignored, bag))
    if found:
        record.vector = state.passages.vector_without(text, found)
    if record.bag:
        staging.lengthen(slot, record.for_models())
    _excerpt_anew(state, slot, text)


def _excerpt_anew(state: State, slot: int, text: Text) -> None:
    if start := excerpt(kept := state.texts.get(slot), state.settings.excerpt_length + MARGIN):
        details = state.documents.details(slot)
        details.excerpt = _excerpt(state, start, text.words, text.ignored, kept)
        state.documents.set_details(slot, details.SerializeToString(deterministic=True))


def _recut_excerpt(state: State, earlier: Shortened) -> None:
    slot, text, news, _ = earlier
    if state.texts.has(slot):
        _excerpt_anew(state, slot, text.ignoring(news))
    elif (details := state.documents.details(slot)).excerpt:  # It is all that is left of the text.
        shown = ~text.ignored
        details.excerpt = _excerpt(state, details.excerpt, text.words[shown], news[shown])
        state.documents.set_details(slot, details.SerializeToString(deterministic=True))


def _excerpt(state: State, start: str, words: Words, ignored: Mask, whole: str = "") -> str:
    """The whole text is read only if passages take up too much of its start."""
    if not (length := state.settings.excerpt_length):
        return ""
    left = without(start, words, ignored)
    if len(left) < length and len(whole) > length + MARGIN:
        left = without(excerpt(whole, _LONGEST_START), words, ignored)
    return one_line(left, length)
