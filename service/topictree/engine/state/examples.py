"""The texts that topics were made from, so that a rebuild can read them under other settings."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain, repeat

from topictree.v1.stored_pb2 import LoggedTopic
from topictree_core import Document, unpack_bag
from topictree_core.sections import Section, Sections

MAX_EXAMPLES = 100
"""Of one topic, with its words."""


def examples_of(topic: LoggedTopic) -> list[Document]:
    titles = chain(topic.title_lengths, repeat(0))
    return list(map(Document, topic.bags, repeat(""), topic.vectors, titles))


def example_key(example: Document) -> str:
    """The tree keeps an example's words, and not how often they came."""
    words = "\n".join(unpack_bag(example.bag)).encode()
    return blake2b(words + example.vector, digest_size=12).hexdigest()


class ExampleTexts:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    @property
    def memory_bytes(self) -> int:
        return sum(map(len, self._texts.values()))

    def text_of(self, example: Document) -> str:
        return self._texts.get(example_key(example), "")

    def add(self, examples: Iterable[tuple[Document, str]], length: int) -> None:
        self._texts |= {example_key(it): text for it, text in examples if 0 < len(text) <= length}

    def prune(self, held: Iterable[Document], length: int) -> None:
        self._texts = self._in_use(held, length)

    def _in_use(self, held: Iterable[Document], length: int) -> dict[str, str]:
        keys = set(map(example_key, held)) if self._texts else ()
        return {key: it for key, it in self._texts.items() if key in keys and len(it) <= length}

    def save(self, held: Iterable[Document], length: int) -> Iterator[Section]:
        if texts := self._in_use(held, length):
            yield Section("example_texts", {"keys": list(texts), "texts": list(texts.values())})

    def load(self, sections: Sections) -> None:
        fields = sections.get("example_texts")
        columns = (map(str, fields.get(name, list[str]())) for name in ("keys", "texts"))
        self._texts = dict(zip(*columns, strict=True))
        "".join(self._texts.values()).encode()  # JSON can hold a surrogate.
