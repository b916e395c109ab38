"""Brings the stored documents within a lower `text_length`, a few at a time."""

from collections.abc import Iterator

from topictree import v1
from topictree.engine.document_record import DocumentRecord
from topictree.engine.state.cues import give_cues_to_all
from topictree.engine.state.state import State
from topictree.engine.text_length import limited
from topictree.passages import Finder

_DOCUMENTS_PER_STEP = 256
_MOST_STEPS = 4000  # Accepting a loss assumes a bound on the revisions of one entry.


def trim(state: State, before: v1.Settings) -> Iterator[int]:
    """Yields the cost of each step. A question may come after any, so each takes a revision."""
    now = state.settings
    # Without the setting there are excerpts, and there is the order of words even without those.
    held = before.text_length if before.HasField("text_length") else max(before.excerpt_length, 1)
    if not now.HasField("text_length") or held <= now.text_length:
        return
    if not now.text_length:
        state.passages = Finder()
    step = max(_DOCUMENTS_PER_STEP, len(state.documents) // _MOST_STEPS + 1)
    for slots, _ in state.documents.scan(None, False, step):
        state.revision += len(slots) > 0
        for slot in slots.tolist():
            _trim(state, slot)
        state.forget_answers()
        yield len(slots)
    if state.model.has_cues and now.text_length < before.excerpt_length:
        state.revision += 1
        give_cues_to_all(state)
        state.forget_answers()


def _trim(state: State, slot: int) -> None:
    length, text = state.settings.text_length, state.texts.get(slot)
    document = state.model.document(slot)
    held = DocumentRecord(
        details=state.documents.packed_details(slot),
        bag=document.bag,
        title_length=document.title_length,
        spellings=state.spellings.of(slot),
    )
    kept = limited(held, state.settings)
    state.search_index.note_change(slot)
    if len(text) > length:
        state.texts.put(slot, text[:length], is_cut=True)
    if kept.details != held.details:
        state.documents.set_details(slot, kept.details)
    if kept.bag != held.bag:
        state.model.reorder(slot, kept.bag)
    if kept.spellings != held.spellings:
        state.spellings.add(slot, kept.spellings)
    if len(text) > length or kept.details != held.details:
        state.feed.touch(slot, state.revision)
