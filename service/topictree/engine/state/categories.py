"""Teaches the documents of an ingest the categories that they were sent with."""

from zlib import crc32

from topictree.engine.document_record import DocumentRecord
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
        self._model = state.model
        self._staging = staging
        self._has_tree = state.settings.tree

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
        if not (topic_id := steering.find(names)):
            self._staging.run()
            topic_id = steering.make(ROOT_ID, names, by_aliases=True)
            self._staging.note_edit()
        return topic_id, tag

    def teach(self, slot: int, lesson: Lesson) -> None:
        self._staging.run()
        self._model.steering.teach(slot, *lesson)
        self._staging.note_edit()
