"""Teaches the documents of an ingest the categories that they were sent with."""

from zlib import crc32

from topictree.engine.document_record import DocumentRecord
from topictree.engine.state.cues import cues_of, give_cues_to_all
from topictree.engine.state.staging import Staging
from topictree.engine.state.state import State
from topictree_core.results import ROOT_ID

Lesson = tuple[int, int]
"""A topic's id, and a hash of the categories that the document was last sent with; or zeros."""
NO_LESSON: Lesson = 0, 0


def tag_of(categories: str) -> int:
    return crc32(categories.encode()) >> 1 or 1


class Categories:
    """A document keeps its lesson until it is sent with other categories than it was before.

    So a correction outlasts the file that had the mistake, however often that is sent.
    """

    def __init__(self, state: State, staging: Staging) -> None:
        self._state, self._model = state, state.model
        self._staging = staging
        self._has_tree = state.settings.tree
        self.has_cues = state.model.has_cues

    def present(self, slot: int) -> Lesson:
        if slot < 0 or not (self._has_tree and self._model.steering.is_used):
            return NO_LESSON
        self._staging.run()
        return self._model.steering.lesson(slot)

    def wanted(self, record: DocumentRecord, present: Lesson) -> Lesson:
        """Makes the topics that are missing, or raises NonsenseError."""
        if not (record.categories and self._has_tree):
            return present
        tag = tag_of(record.categories)
        if tag == present[1]:
            return present
        steering, names = self._model.steering, record.categories.split("\n")
        if not (topic_id := steering.find(names) or steering.find(steering.respelled(names))):
            self._staging.run()
            topic_id = steering.make(ROOT_ID, steering.respelled(names), by_aliases=True)
            self._staging.note_edit()
        if not self.has_cues:
            self._staging.run()
            give_cues_to_all(self._state)
            self.has_cues = True
        return topic_id, tag

    def expect(self, slot: int, record: DocumentRecord, lesson: Lesson) -> None:
        """For a document that has just been staged, if it has a lesson or the tree has cues."""
        if self.has_cues:
            self._model.routing.set_cues(slot, cues_of(self._state, record.details))
        if lesson[0]:
            self._model.steering.expect(slot, *lesson)

    def teach(self, slot: int, lesson: Lesson) -> None:
        self._staging.run()
        self._model.steering.teach(slot, *lesson)
        self._staging.note_edit()
