"""Everything that a collection is at one point of its log."""

import math
import re
from collections.abc import Container, Iterable, Iterator
from itertools import filterfalse

from topictree import v1
from topictree.engine import times
from topictree.engine.compatibility import refuse_unknown_fields
from topictree.engine.log import Position
from topictree.engine.settings import check_text_settings, core_settings
from topictree.engine.state.configuration import Configuration
from topictree.engine.state.documents import DocumentTable
from topictree.engine.state.edits import Edits
from topictree.engine.state.examples import ExampleTexts
from topictree.engine.state.feed import Feed
from topictree.engine.state.history import History
from topictree.engine.state.kept_labels import KeptLabels, Terms
from topictree.engine.state.labels import Titles, Writing, wording
from topictree.engine.state.outcomes import Outcomes
from topictree.engine.state.search_index import SearchIndex
from topictree.engine.state.spellings import load_spellings, save_spellings
from topictree.engine.state.texts import Texts
from topictree.passages import Finder
from topictree.text.spellings import Spellings
from topictree.v1.stored_cut_pb2 import Cut
from topictree_core import MAX_WORD_BYTES, SAMPLER_VERSION, Document, Model, pack_bag
from topictree_core.results import Term, Topic, Word
from topictree_core.sections import Fields, Section, Sections

Label = tuple[str, bool]
"""The text, and whether a person set it."""
NO_LABEL: Label = "", False
_EXCERPTS_AS_EVIDENCE = 20_000
_HIGHEST_ID = 2**31  # Ids have 32 bits, and the ceiling in a log entry runs ahead of them.


class State:
    def __init__(self, settings: v1.Settings, model: Model, documents: DocumentTable) -> None:
        self.configuration = Configuration(settings, None)
        self.model = model
        self.documents = documents
        self.texts = Texts()
        self.examples = ExampleTexts()
        self.edits = Edits()
        self.feed = Feed()
        self.spellings = Spellings()
        self.topic_history = History(of_themes=False)
        self.theme_history = History(of_themes=True)
        self.titles = Titles()
        self.kept_labels = KeptLabels()
        self.outcomes = Outcomes()
        self.passages = Finder()
        self.search_index = SearchIndex()
        self.position = Position()
        self.revision = 0
        self.create_time = 0
        self.loss_time = 0
        self._topics: dict[int, Topic] | None = None
        self._topic_ids: set[int] | None = None
        self._topic_labels: dict[int, Label] = {}

    @classmethod
    def empty(cls, settings: v1.Settings, threads: int) -> "State":
        core = core_settings(settings)
        return cls(settings, Model(core, threads), DocumentTable(core.depth))

    @property
    def settings(self) -> v1.Settings:
        return self.configuration.settings

    @property
    def memory_bytes(self) -> int:
        return (
            self.model.memory_bytes
            + self.documents.memory_bytes
            + self.texts.memory_bytes
            + self.examples.memory_bytes
            + self.edits.memory_bytes
            + self.feed.memory_bytes
            + self.outcomes.memory_bytes
            + self.spellings.memory_bytes
            + self.passages.memory_bytes
        )

    def prepared(self) -> Configuration:
        """The configuration with its tokeniser. The caller must hold the state still."""
        if not self.configuration.is_prepared:
            self.configuration.prepare(
                self.spellings,
                self._newest_excerpts(),
                is_known=self.knows_word,
            )
        return self.configuration

    def _newest_excerpts(self) -> Iterator[str]:
        slots, _ = next(self.documents.scan(None, True, _EXCERPTS_AS_EVIDENCE), ((), 0))
        for slot in slots:
            yield self.documents.details(int(slot)).excerpt

    def shown_words(self, words: Iterable[Word]) -> list[v1.Word]:
        """With real words in the place of stems, and none that is personal."""
        shown = self.spellings.shown
        real = [it._replace(word=shown(it.word)) for it in words]
        kept = set(self.configuration.impersonal(it.word for it in real))
        return [v1.Word(**it._asdict()) for it in real if it.word in kept]

    def shown_label(self, label: Label, stems: Container[str] | None = None) -> Label:
        """All its words are taken for stems, unless it is known which may be."""
        text, named = label
        if named:
            return label

        def shown(word: re.Match[str]) -> str:
            return self.spellings.shown(word[0]) if stems is None or word[0] in stems else word[0]

        if self.spellings:
            text = re.sub(r"[^ ,]+", shown, text)
        return self.configuration.masked(text), False

    def writing(self, slot: int) -> Writing:
        return Writing(self.documents.packed_details(slot), self.spellings.of(slot))

    def worded(self, term: Term) -> str:
        found = wording(term.words, list(map(self.writing, term.examples)), self.configuration)
        return self.configuration.masked(found or " ".join(map(self.spellings.shown, term.words)))

    def _automatic_label(self, topic_id: int) -> tuple[str, Terms]:
        """With its id, if a sibling's kept label reads the same."""
        terms = []

        def worded(term: Term) -> str:
            terms.append(list(term.words))
            return self.worded(term)

        text, _ = self.model.topic_labels([topic_id], worded, self.spellings.shown)[topic_id]
        if alike := {key for key, it in self.kept_labels.items() if it.text == text} - {topic_id}:
            topics = self.topics()
            if topics[topic_id].parent_id in {topics[it].parent_id for it in alike & topics.keys()}:
                text += f" #{topic_id}"
        return text, terms

    def renew_labels(self) -> Iterator[None]:
        """Yields before each label. A question asked in between gets those that it will keep."""
        sizes = self.model.topic_sizes()
        due = self.kept_labels.due(sizes)
        self.forget_answers()
        for topic_id in filterfalse(self.model.topic_name, due):
            yield
            self.kept_labels.keep(topic_id, *self._automatic_label(topic_id), sizes[topic_id])

    def forget_answers(self) -> None:
        """To be called whenever the model has changed."""
        self._topics = self._topic_ids = None
        self._topic_labels = {}

    def topics(self) -> dict[int, Topic]:
        """The live topics by id: parents first, and siblings largest first."""
        if self._topics is None:
            ordered = sorted(self.model.topics(), key=lambda it: (it.level, -it.document_count))
            self._topics = {topic.topic_id: topic for topic in ordered}
        return self._topics

    def topic_ids(self) -> set[int]:
        if self._topic_ids is None:
            self._topic_ids = self.model.topic_ids()
        return self._topic_ids

    def live_topic(self, topic_id: int) -> int:
        """The topic or its successor; 0 if there is none."""
        topic_id = self.topic_history.resolve(topic_id)
        return topic_id if topic_id in self.topic_ids() else 0

    def live_theme(self, theme_id: int) -> int:
        theme_id = self.theme_history.resolve(theme_id)
        try:
            self.model.theme_words(theme_id, 1)
        except KeyError:
            return 0
        return theme_id

    def topic_labels(self, topic_ids: Iterable[int]) -> dict[int, Label]:
        """A topic that is gone has its successor's label, or none."""
        live = {topic_id: self.live_topic(topic_id) for topic_id in set(topic_ids)}
        known = self._topic_labels
        for topic_id in set(live.values()) - known.keys() - {0}:
            if name := self.model.topic_name(topic_id):
                known[topic_id] = name, True
            else:
                held = self.titles.get(topic_id) or self.kept_labels.get(topic_id)
                known[topic_id] = held.text if held else self._automatic_label(topic_id)[0], False
        return {topic_id: known.get(successor, NO_LABEL) for topic_id, successor in live.items()}

    def theme_labels(self, theme_ids: Iterable[int]) -> dict[int, Label]:
        live = {theme_id: self.live_theme(theme_id) for theme_id in set(theme_ids)}
        wanted = sorted(set(live.values()) - {0})
        labels = self.model.theme_labels(wanted) if wanted else {}
        known = {theme_id: self.shown_label(label) for theme_id, label in labels.items()}
        return {theme_id: known.get(successor, NO_LABEL) for theme_id, successor in live.items()}

    def knows_word(self, word: str) -> bool:
        """Whether any document has it."""
        fits = 0 < len(word.encode()) <= MAX_WORD_BYTES
        return fits and not self.model.new_words(pack_bag({word: 1}))

    def held_examples(self) -> Iterator[Document]:
        """Those that topics have, and those that an undo may give back."""
        yield from (it for _, it in self.model.steering.examples())
        yield from (it for _, _, it in self.edits.examples())

    def stale_sources(self) -> list[str]:
        """Those that the models know, and no document has any more."""
        return [it for it in self.model.sources.names if self.documents.sources.find(it) < 0]

    def has_expired(self, now: int) -> bool:
        return self.next_expiry() <= now

    def next_expiry(self) -> float:
        """The moment from which the oldest document is past the collection's retention."""
        documents, settings = self.documents, self.settings
        if 0 < settings.retain_documents < len(documents):
            return 0
        if not settings.retain_seconds or not len(documents):
            return math.inf
        arrived = int(documents.rows["arrival_time"][documents.oldest()])
        return arrived + settings.retain_seconds * times.SECOND

    def digest(self) -> str:
        """Of all that steers the models."""
        return self.model.digest(self.passages.digest(self.documents.serial_of))

    def save(self) -> Iterator[Section]:
        yield Section(
            "collection",
            {
                "sampler_version": SAMPLER_VERSION,
                **self.position._asdict(),
                "revision": self.revision,
                "create_time": self.create_time,
                "loss_time": self.loss_time,
                "settings": self.settings.SerializeToString(),
            },
        )
        if (cut := self.configuration.cut) is not None:
            yield Section("cut", {"message": cut.SerializeToString()})
        yield from save_spellings(self.spellings)
        yield from self.documents.save()
        yield from self.model.save()
        yield from self.texts.save()
        yield from self.feed.save(self.documents.slot_count)
        yield Section("topic_history", {"message": self.topic_history.save()})
        yield Section("theme_history", {"message": self.theme_history.save()})
        yield Section("outcomes", {"message": self.outcomes.save()})
        yield from self.edits.save()
        yield from self.titles.save()
        yield from self.kept_labels.save()
        yield from self.examples.save(self.held_examples(), self.settings.text_length)
        yield from self.passages.save()

    @classmethod
    def load(cls, sections: Sections, threads: int) -> "State":
        header = sections.require("collection")
        header.get("sampler_version", 0)  # Any sampler goes on from any snapshot.
        settings = v1.Settings.FromString(header.get("settings", b""))
        refuse_unknown_fields(settings, "the snapshot")
        core = core_settings(settings)
        cut = Cut.FromString(sections.get("cut").get("message", b""))
        refuse_unknown_fields(cut, "the snapshot")
        spellings = load_spellings(sections)
        documents = DocumentTable(core.depth)
        documents.load(sections)
        model = Model.load(sections, threads)
        if model.settings != core or model.document_count != len(documents):
            raise ValueError("the model does not match its documents and settings")
        state = cls(settings, model, documents)
        state.configuration = Configuration(settings, cut if cut.rules else None)
        state.spellings = spellings
        state._load_header(header)
        state.texts.load(sections, documents.rows["serial"][: documents.slot_count])
        state.feed.load(sections, documents.slot_count, state.revision)
        state.topic_history.load(sections.require("topic_history").get("message", b""))
        state.theme_history.load(sections.require("theme_history").get("message", b""))
        state.outcomes.load(sections.require("outcomes").get("message", b""))
        state.edits.load(sections)
        state.titles.load(sections)
        state.kept_labels.load(sections)
        state.examples.load(sections)
        state.passages.load(sections, core.dimensions)
        if not all(
            it < documents.slot_count and documents.id_of(it) for it in state.passages.slots()
        ):
            raise ValueError("the passages do not match the documents")
        return state

    def _load_header(self, header: Fields) -> None:
        self.position = Position(**header.fill(Position()._asdict()))
        self.revision = header.get("revision", 0)
        self.create_time, self.loss_time = header.get("create_time", 0), header.get("loss_time", 0)
        counts = self.revision, self.position.sequence
        moments = self.position.time, self.create_time, self.loss_time
        if min(*counts, *moments) < 0 or max(counts) >= 2**62 or max(moments) > times.LATEST:
            raise ValueError("its header is out of range")

    def audit(self) -> None:
        """The checks that take a step for each document, which only a stranger's file needs."""
        if self.model.id_ceiling(0) >= _HIGHEST_ID:
            raise ValueError("its ids are out of range")
        for slot in self.documents.live_slots().tolist():
            self.model.word_count(slot)  # Raises if the model has no document there.
        self.documents.audit()
        self.texts.audit()
        check_text_settings(self.settings)
        if not all(map(self.documents.id_of, self.spellings.slots())):
            raise ValueError("there are spellings of no document")
