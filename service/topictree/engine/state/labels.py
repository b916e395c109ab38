"""What a topic is called when no person has named it: by its title, or by phrases of its own."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from topictree.engine.state.configuration import Configuration
from topictree.text.spellings import forms_of
from topictree.text.wording import worded
from topictree.v1.stored_pb2 import DocumentDetails
from topictree_core.sections import Section, Sections

_REMEMBERED_WORDINGS = 4096


class Title(NamedTuple):
    text: str
    words: list[str]
    """Those of it that documents had when it was set. It may have come from them."""


class Titles(dict[int, Title]):
    """By topic id. The core knows nothing of them, so they hold no topic in place."""

    def stale(self, is_known: Callable[[str], bool]) -> list[int]:
        return [topic_id for topic_id, it in self.items() if not all(map(is_known, it.words))]

    def save(self) -> Iterator[Section]:
        if self:
            yield Section("titles", {"rows": [[key, *it] for key, it in sorted(self.items())]})

    def load(self, sections: Sections) -> None:
        for row in sections.get("titles").get("rows", list[object]()):
            match row:
                case [int(topic_id), str(text), list(words)]:
                    self[topic_id] = Title(text, list(map(str, words)))
                    "".join([text, *self[topic_id].words]).encode()  # JSON can hold a surrogate.
                case _:
                    raise ValueError("a title is malformed")


class Writing(NamedTuple):
    """What is kept of how a document wrote its words."""

    details: bytes
    spellings: bytes


class Wordings:
    """Reads from excerpts how a phrase is written. Few arrivals change that, so it can remember."""

    def __init__(self) -> None:
        self._known: dict[int, str] = {}

    @staticmethod
    def of(words: tuple[str, ...], examples: list[Writing], configuration: Configuration) -> str:
        """Empty if the excerpts of these examples do not have it."""
        excerpts = [DocumentDetails.FromString(it.details).excerpt for it in examples]
        forms = forms_of(words, b" ".join(it.spellings for it in examples))
        stem = configuration.settings.stem
        return worded(words, excerpts, configuration.function_words, stem, forms)

    def remembered(self, grounds: Hashable, find: Callable[[], str]) -> str:
        """`grounds` are all that the wording depends on. Only their hash is kept."""
        if (text := self._known.get(key := hash(grounds))) is None:
            if len(self._known) >= _REMEMBERED_WORDINGS:
                self.forget()
            text = self._known[key] = find()
        return text

    def forget(self) -> None:
        self._known.clear()
