"""One collection's documents and both of its models, behind the interface that the engine uses."""

import dataclasses
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from topictree_core import labels
from topictree_core.bag import pack_bag
from topictree_core.corpus import Corpus
from topictree_core.holders import shared_words, word_uses
from topictree_core.learner import MAX_IDS_PER_OPERATION, Learner, Questions, Runner
from topictree_core.rarity import Rarity
from topictree_core.reordering import reorder
from topictree_core.results import (
    ROOT_ID,
    Classification,
    Document,
    NonsenseError,
    Outcome,
    Part,
    Placement,
    Theme,
    Topic,
    Word,
)
from topictree_core.routing import Routing
from topictree_core.sections import Section, Sections
from topictree_core.settings import Settings
from topictree_core.similar import Search
from topictree_core.sources import SourceNumbers
from topictree_core.steering import Steering
from topictree_core.sudden import count_holders, sudden_uses
from topictree_core.themes import Themes
from topictree_core.tree import Tree
from topictree_core.tree.evidence import evidence
from topictree_core.tree.mixture import Mixer
from topictree_core.vectors import check_vector

SAMPLER_VERSION = 4
"""Rises whenever the same operations would give another state."""
_Kind = TypeVar("_Kind")


class Model:
    """Changes are staged and then run. Between runs, any number of threads may ask at once.

    The models may begin on staged changes before the run, so ask them nothing until after it.

    A question about a free slot, a dead id or a model that is off raises KeyError.
    """

    def __init__(self, settings: Settings, threads: int = 2) -> None:
        self.settings = settings
        self._corpus = Corpus(settings.dimensions)
        self.rarity = Rarity(self._corpus)
        self.sources = SourceNumbers()
        self._tree = Tree(self._corpus, settings) if settings.tree else None
        self._themes = Themes(self._corpus, settings) if settings.themes else None
        self._steering = Steering(self._tree) if self._tree else None
        self._routing = Routing(self._tree) if self._tree else None
        self._learners: list[Learner] = [it for it in (self._tree, self._themes) if it]
        self._runner = Runner(self._corpus, self._learners, threads)
        self._threads = threads

    @property
    def document_count(self) -> int:
        return self._corpus.document_count

    @property
    def vocabulary_size(self) -> int:
        return self._corpus.vocabulary_size

    @property
    def memory_bytes(self) -> int:
        return self._corpus.memory_bytes + sum(it.memory_bytes for it in self._learners)

    @property
    def seconds(self) -> dict[str, float]:
        """CPU time spent in learning, for benchmarks. The tree's includes its reshaping."""
        return {
            "tree": self._tree.seconds if self._tree else 0.0,
            "reshaping": self._tree.reshaping_seconds if self._tree else 0.0,
            "themes": self._themes.seconds if self._themes else 0.0,
        }

    @property
    def steering(self) -> Steering:
        """After a change through it, `edited` gives the events."""
        if self._steering is None:
            raise NonsenseError("the tree is switched off in this collection")
        self._runner.hold_first()
        return self._steering

    @property
    def routing(self) -> Routing:
        return _on(self._routing)

    @property
    def has_cues(self) -> bool:
        return self._routing is not None and self._routing.has_cues

    # Changing

    def stage_add(self, document: Document) -> int:
        """Gives the document's slot."""
        source = document.source
        if self.settings.themes_by_source:
            self.sources.add(source)
        # Not this document yet, since it may still be taught. A steered tree writes to the corpus.
        if self._steering and not self._steering.is_used:
            self._runner.release_first()
        number = self.sources.find(source)
        return self._runner.stage_add(document.bag, number, document.vector, document.title_length)

    def stage_delete(self, slot: int) -> None:
        self._runner.stage_delete(slot)

    def stage_refine(self) -> None:
        self._runner.stage_refine()

    def run(self) -> Outcome:
        self._runner.run()
        return self._outcome()

    def _outcome(self) -> Outcome:
        return Outcome(
            self._tree.take_answers() if self._tree else None,
            self._themes.take_answers() if self._themes else None,
            self._tree.take_events() if self._tree else [],
            self._themes.take_events() if self._themes else [],
            self._tree.take_labels() if self._tree else [],
            self._themes.take_labels() if self._themes else [],
            self._tree.take_moves() if self._tree else b"",
        )

    def remove_words(self, words: Iterable[str], slots: Iterable[int] | None = None) -> Outcome:
        """Takes the words out of these documents, or of all, and out of the counts, at once."""
        self._runner.remove_words(words, slots)
        return self._outcome()

    def shorten(self, slot: int, bag: bytes, vector: bytes) -> Outcome:
        """Leaves a document only these of its words, at once. They must keep their order.

        If it has a vector, it gets this one instead.
        """
        check_vector(vector, self.settings.dimensions)
        if vector and self.vector(slot):
            (self._tree or self._corpus).replace_vector(slot, vector)
        self._runner.shorten(slot, bag)
        return self._outcome()

    def reorder(self, slot: int, bag: bytes) -> None:
        """Puts a document's words in this order, at once. It stays where it is."""
        reorder(self._corpus, self._tree, self._themes, slot, bag)

    def lengthen(self, slot: int, document: Document) -> Outcome:
        """Gives a document back words that it had lost, at once. It may use one operation's ids."""
        check_vector(document.vector, self.settings.dimensions)
        if document.vector and self.vector(slot):
            (self._tree or self._corpus).replace_vector(slot, document.vector)
        self._runner.lengthen(slot, document.bag, document.title_length)
        return self._outcome()

    def configure(self, settings: Settings) -> None:
        """Takes those that can change. The tree follows over the operations to come."""
        self.settings.check_change(settings)
        self.settings = settings
        if self._tree:
            self._tree.configure(settings)

    def name_topic(self, topic_id: int, name: str) -> None:
        """An empty name brings the automatic label back."""
        self.steering.rename(topic_id, name)

    def name_theme(self, theme_id: int, name: str) -> None:
        _on(self._themes).set_name(theme_id, name)

    def merge_themes(self, theme_ids: Iterable[int], into_id: int) -> None:
        for theme_id in theme_ids:
            _on(self._themes).merge(theme_id, into_id)

    def theme_parts(self, theme_id: int) -> tuple[str, list[int]]:
        """Its name, and the dishes that it is made of."""
        return _on(self._themes).name(theme_id), _on(self._themes).dishes(theme_id)

    def part_theme(self, theme_id: int, old_id: int, dishes: Iterable[int]) -> None:
        """Those of these dishes that a merged theme still has get their old id back."""
        _on(self._themes).part(theme_id, old_id, set(dishes))

    def edited(self) -> Outcome:
        """What the changes since the last run did, that were made at once and gave no outcome."""
        return self._outcome()

    def id_ceiling(self, operations: int) -> int:
        """No topic or theme will have a higher id after this many more operations."""
        given = max((it.next_id for it in self._learners), default=1) - 1
        return given + operations * MAX_IDS_PER_OPERATION

    def skip_ids(self, ceiling: int) -> None:
        for learner in self._learners:
            learner.next_id = max(learner.next_id, ceiling + 1)

    def renumber(self, topics: Callable[[int], int], themes: Callable[[int], int]) -> None:
        """Gives each topic and theme another id. No two may get the same, and the root stays 1."""
        if self._steering:
            self._steering.renumber(topics)
        if self._themes:
            self._themes.renumber(themes)

    # Asking about documents

    def new_words(self, bag: bytes) -> int:
        return self._corpus.new_words(bag)

    def bag(self, slot: int) -> bytes:
        return self._corpus.bag(slot)

    def word_count(self, slot: int) -> int:
        return self._corpus.word_count(slot)

    def document(self, slot: int) -> Document:
        """All of it but its source."""
        corpus = self._corpus
        return Document(corpus.bag(slot), "", corpus.vector(slot), corpus.title_length(slot))

    def vector(self, slot: int) -> bytes:
        return self._corpus.vector(slot)

    def similar(
        self, document: Document, allowed: NDArray[np.bool_], count: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Of the allowed slots, those most like the document, and how alike each is."""
        question = self._questions([document])
        return Search(self._corpus, question).best(allowed.view(np.uint8), count, self._threads)

    def cosines(self, vector: bytes, slots: NDArray[np.int64]) -> NDArray[np.float64]:
        """Of this vector and each of these documents'; 0 for one that has none."""
        return Search(self._corpus, self._questions([Document(b"", vector=vector)])).cosines(slots)

    def slots_with_word(self, *words: str) -> NDArray[np.int64]:
        """The documents that have any of them, oldest first."""
        return self._corpus.slots_with(self._corpus.flag_words(words))

    def sudden_uses(
        self, slots: NDArray[np.int64], cut: int, step: int, fewest: int, rise: float
    ) -> NDArray[np.int64]:
        return sudden_uses(self._corpus, slots, cut, step, fewest, rise)

    def count_holders(self, slots: NDArray[np.int64], words: Iterable[str]) -> list[int]:
        return count_holders(self._corpus, slots, words)

    def shared_words(self, slots: NDArray[np.int64], fewest: int) -> dict[str, int]:
        return shared_words(self._corpus, slots, fewest)

    def word_uses(self, slots: NDArray[np.int64], words: Sequence[str]) -> NDArray[np.int64]:
        return word_uses(self._corpus, slots, words)

    def locate(self, slots: Sequence[int]) -> list[Placement]:
        paths = self._tree.locate(slots) if self._tree else [[] for _ in slots]
        shares = self._themes.locate(slots) if self._themes else [[] for _ in slots]
        return list(map(Placement, paths, shares))

    def classify(
        self, documents: Sequence[Document], path_count: int = 3, cues: Iterable[bytes] = ()
    ) -> list[Classification]:
        questions = self._questions(documents)
        ranked = (
            self._tree.classify(questions, path_count, cues)
            if self._tree
            else [([], 0.0) for _ in documents]
        )
        shares = self._themes.classify(questions) if self._themes else [[] for _ in documents]
        return [
            Classification(paths, themes, novelty, known, total)
            for (paths, novelty), themes, (known, total) in zip(
                ranked, shares, questions.word_counts(), strict=True
            )
        ]

    def evidence(self, slot: int) -> dict[str, float]:
        """How much each of a document's words speaks for its path, or against it."""
        return evidence(self._tree, slot) if self._tree else {}

    def mixtures(self, slots: Sequence[int]) -> list[list[Part]]:
        """Each document's one to three paths, largest first. Its usual path is among them."""
        return Mixer(_on(self._tree)).of_members(slots)

    def mixtures_of(
        self,
        documents: Sequence[Document],
        answers: Sequence[Classification],
        openers: Sequence[Iterable[str]],
    ) -> list[list[Part]]:
        """The same for documents that `classify` gave these answers.

        A second matter is likelier to begin at `openers`, which are words in the order of the bag.
        """
        return Mixer(_on(self._tree)).of_texts(
            self._questions(documents),
            [it.paths[0][-1].topic_id for it in answers],
            self._questions([Document(pack_bag(dict.fromkeys(it, 1))) for it in openers]),
        )

    def _questions(self, documents: Sequence[Document]) -> Questions:
        return Questions(
            self._corpus,
            [it.bag for it in documents],
            [self.sources.find(it.source) for it in documents],
            [it.vector for it in documents],
            [it.title_length for it in documents],
        )

    def leaf_ids(self) -> NDArray[np.int64]:
        """By slot: the deepest topic of the document there, or 0 if the slot is free."""
        return _on(self._tree).view.leaf_ids()

    def theme_shares(
        self, slots: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
        """What `locate` gives, as three columns: position in `slots`, theme id and share."""
        return _on(self._themes).shares(slots)

    # Asking about topics and themes

    def topics(self) -> list[Topic]:
        """Parents come before their children."""
        return self._tree.view.topics() if self._tree else []

    def topic_sizes(self) -> dict[int, int]:
        """The documents that each of `topics` has seated, in far less time."""
        return self._tree.view.topic_sizes() if self._tree else {}

    def topic_ids(self) -> set[int]:
        return set(self.topic_sizes())

    def topic_words(self, topic_id: int, count: int) -> list[Word]:
        return labels.common_words(_on(self._tree), self.rarity, topic_id, count)

    def sample_of_topic(self, topic_id: int, weights: dict[str, float]) -> list[int]:
        return _on(self._tree).view.sample(topic_id, weights)

    def typical_of_topic(self, topic_id: int, count: int) -> list[int]:
        return _on(self._tree).view.typical(topic_id, count)

    def topic_name(self, topic_id: int) -> str:
        return _on(self._tree).name(topic_id)

    def topic_labels(
        self,
        topic_ids: Iterable[int],
        wording: labels.Wording = labels.plainly,
        spelled: labels.Spelling = str,
    ) -> dict[int, labels.Label]:
        tree, wanted = _on(self._tree), dict.fromkeys(topic_ids)
        root = {ROOT_ID: labels.ROOT_LABEL} if ROOT_ID in wanted and not tree.name(ROOT_ID) else {}
        others = wanted.keys() - root
        rivals = tree.view.rivals
        return root | labels.label_apart(tree, self.rarity, others, rivals, wording, spelled)

    def themes(self, source: str | None = None) -> list[Theme]:
        """The themes that matter, largest first; in one source, if the model keeps them apart."""
        return self._themes.themes(self.sources.find(source or "")) if self._themes else []

    def theme_words(self, theme_id: int, count: int) -> list[Word]:
        return labels.common_words(_on(self._themes), self.rarity, theme_id, count)

    def typical_of_theme(self, theme_id: int, count: int) -> list[int]:
        return _on(self._themes).typical(theme_id, count)

    def theme_labels(self, theme_ids: Iterable[int]) -> dict[int, labels.Label]:
        listed = [theme.theme_id for theme in self.themes()]

        def elders(theme_id: int, _: str) -> tuple[list[int], int]:
            return [it for it in listed if it < theme_id], 0

        return labels.label_apart(_on(self._themes), self.rarity, theme_ids, elders, labels.plainly)

    # The whole state

    def digest(self, outside: bytes = b"") -> str:
        """`outside` stands for whatever else steers what the models are given."""
        parts = [self._corpus.digest(), *(learner.digest() for learner in self._learners)]
        digest = blake2b(struct.pack(f"<{len(parts)}Q", *parts), digest_size=16)
        for name in self.sources.names:  # The corpus has only their numbers.
            digest.update(f"{len(name)}:{name}".encode())
        digest.update(outside)
        return digest.hexdigest()

    def save(self) -> Iterator[Section]:
        """Counts are left out, since the assignments give them."""
        yield Section("model.settings", dataclasses.asdict(self.settings))
        yield Section("model.sources", {"names": list(self.sources.names)})
        yield from self._corpus.save()
        for learner in self._learners:
            yield from learner.save()
        if self._steering:
            yield from self._steering.save()

    def save_tree(self) -> list[Section]:
        """For a private copy, which `load` makes, with no themes."""
        settings = dataclasses.replace(self.settings, themes=False)
        return [
            Section("model.settings", dataclasses.asdict(settings)),
            Section("model.sources", {"names": list(self.sources.names)}),
            *self._corpus.save(),
            *_on(self._tree).save(),
        ]

    @classmethod
    def load(cls, sections: Sections, threads: int = 2) -> "Model":
        """Takes the sections that `save` gave. Raises ValueError if they make no valid model."""
        try:
            names = (field.name for field in dataclasses.fields(Settings))
            model = cls(Settings(**sections.require("model.settings").given(names)), threads)
            sources = sections.get("model.sources").get("names", list[str]())
            model.sources = SourceNumbers(map(str, sources))
            model._corpus.load(sections, len(sources))
            for learner in model._learners:
                learner.load(sections)
            model._corpus.check_vocabulary()
            if model._steering:
                model._steering.load(sections)
        except (LookupError, TypeError, OverflowError) as error:
            raise ValueError(f"malformed model: {error!r}") from error
        model._runner.rebuild()
        return model


def _on(learner: _Kind | None) -> _Kind:
    if learner is None:
        raise KeyError("this model is switched off")
    return learner
