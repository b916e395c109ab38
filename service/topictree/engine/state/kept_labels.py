"""Automatic labels are worked out at fixed points of the log, and kept until their topic changes.

That keeps them steady, and spares each write the work. A topic that has none kept, such as a new
one, gets its label when it is asked for.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from topictree_core.sections import Section, Sections

PERIOD = 256
"""Operations from one point to the next. A collection with fewer documents keeps no label."""
_GROWTH = 1.5
"""A label is renewed when its topic is so many times larger or smaller, or when there have been
as many operations as there are documents."""
Terms = list[list[str]]
"""The counted words behind a label, term by term."""


class Kept(NamedTuple):
    text: str
    terms: Terms
    documents: int
    operation: int


class KeptLabels(dict[int, Kept]):
    """By topic id."""

    def __init__(self) -> None:
        self.operations = 0
        self._by_word: dict[str, list[int]] | None = None

    def count_operation(self) -> bool:
        """Says whether a point comes after it."""
        self.operations += 1
        return not self.operations % PERIOD

    def due(self, sizes: Mapping[int, int]) -> list[int]:
        """Forgets the stale labels, and lists the topics that have none. `sizes` has them all."""
        total = max(sizes.values(), default=0)
        for topic_id, kept in list(self.items()):
            size = sizes.get(topic_id, 0)
            if (
                total < PERIOD
                or not kept.documents / _GROWTH < size < kept.documents * _GROWTH
                or self.operations - kept.operation >= total
            ):
                del self[topic_id]
        return sorted(sizes.keys() - self.keys()) if total >= PERIOD else []

    def keep(self, topic_id: int, text: str, terms: Terms, documents: int) -> None:
        self[topic_id], self._by_word = Kept(text, terms, documents, self.operations), None

    def forget(self, *topic_ids: int) -> None:
        for topic_id in topic_ids:
            self.pop(topic_id, None)

    def forget_words(self, had: Set[str], has: Set[str]) -> None:
        """The labels that may quote what a document has lost."""
        if self._by_word is None:
            self._by_word = defaultdict(list)
            for topic_id, kept in self.items():
                for word in {word for term in kept.terms for word in term}:
                    self._by_word[word].append(topic_id)
        for word in self._by_word.keys() & (had - has):
            for topic_id in self.keys() & self._by_word.pop(word):
                if any(word in term and had >= set(term) for term in self[topic_id].terms):
                    del self[topic_id]
                else:
                    self._by_word[word].append(topic_id)

    def save(self) -> Iterator[Section]:
        rows = [[key, *it] for key, it in sorted(self.items())]
        yield Section("labels", {"operations": self.operations, "rows": rows})

    def load(self, sections: Sections) -> None:
        fields = sections.get("labels")
        self.operations = fields.get("operations", 0)
        for row in fields.get("rows", list[object]()):
            match row:
                case [int(topic_id), str(text), list(terms), int(documents), int(operation)] if (
                    0 <= documents < 2** 32 and all(isinstance(term, list) for term in terms)
                ):
                    words = [list(map(str, term)) for term in terms]
                    "".join([text, *map("".join, words)]).encode()  # JSON can hold a surrogate.
                    self[topic_id] = Kept(text, words, documents, operation)
                case _:
                    raise ValueError("a label is malformed")
