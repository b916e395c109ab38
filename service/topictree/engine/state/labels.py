"""What a topic is called when no person has named it: by its title, or by phrases of its own."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from topictree.engine.state.configuration import Configuration
from topictree.text.spellings import forms_of
from topictree.text.wording import worded
from topictree.v1.stored_pb2 import DocumentDetails
from topictree_core.sections import Section, Sections


class Title(NamedTuple):
    text: str
    words: list[str]
    """Those of it that documents had when it was set. It may have come from them."""
    summary: str = ""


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
                case [int(topic_id), str(text), list(words), *summary]:
                    self[topic_id] = it = Title(text, list(map(str, words)), *map(str, summary[:1]))
                    "".join([text, it.summary, *it.words]).encode()  # JSON can hold a surrogate.
                case _:
                    raise ValueError("a title is malformed")


class Writing(NamedTuple):
    """What is kept of how a document wrote its words."""

    details: bytes
    spellings: bytes


def wording(words: tuple[str, ...], examples: list[Writing], configuration: Configuration) -> str:
    """How the excerpts of these examples write a phrase. Empty if they do not have it."""
    excerpts = [DocumentDetails.FromString(it.details).excerpt for it in examples]
    forms = forms_of(words, b" ".join(it.spellings for it in examples))
    stem = configuration.settings.stem
    return worded(words, excerpts, configuration.function_words, stem, forms)
