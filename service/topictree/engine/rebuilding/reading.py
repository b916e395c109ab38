"""Reads an old collection's documents and examples under the new settings, from the best source."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from topictree import v1
from topictree.content import content_hash
from topictree.engine import times
from topictree.engine.document_record import DocumentRecord
from topictree.engine.ingest import copying, intake
from topictree.engine.ingest.vectors import Encoders, kind_of_vectors
from topictree.engine.options import Limits
from topictree.engine.rebuilding.given import Given
from topictree.engine.rebuilding.plan import Plan
from topictree.engine.state.state import State
from topictree.engine.text_length import limited
from topictree_core import Document, unpack_bag


@dataclass
class Source:
    """What is taken of a document while the old collection is held still."""

    id: bytes
    content: v1.Document | DocumentRecord | None
    """To be read, or ready, or None if too little of it is kept."""
    inherited: dict[str, object] = field(default_factory=dict)
    """Fields that its record has whatever reading gives."""
    vector: bytes = b""
    is_cut: bool = False


class Reader:
    def __init__(
        self, old: v1.Settings, new: State, plan: Plan, encoders: Encoders, limits: Limits
    ) -> None:
        self.errors: dict[bytes, v1.DocumentError] = {}
        self._new, self._plan, self._encoders, self._limits = new, plan, encoders, limits
        settings = new.settings
        self._vectors_fit = kind_of_vectors(old) == kind_of_vectors(settings)
        self._reuses_vectors = self._vectors_fit and not (
            settings.embed and plan.encodes_other_text
        )
        self._own_dimensions = 0 if settings.embed else settings.dimensions
        self._vectors_are_bare = old.ignore_passages

    def sources(self, old: State, slots: Sequence[int], given: Given) -> list[Source]:
        sources = {slot: self._to_read(old, slot, given) for slot in slots}
        if not self._plan.needs_texts:
            counted = {it.id.decode(): slot for slot, it in sources.items() if it.content is None}
            room = self._limits.collection_memory_bytes
            target = self._new.prepared()
            records = copying.stored_records(old, counted, target, room) if counted else {}
            for document_id, record in records.items():
                slot = counted[document_id]
                own_time = int(old.documents.rows["time"][slot])
                sources[slot].content = replace(record, time=own_time)
        return list(sources.values())

    def _to_read(self, old: State, slot: int, given: Given) -> Source:
        table, needs_texts = old.documents, self._plan.needs_texts
        row, details = table.rows[slot], table.details(slot)
        source = Source(table.id_of(slot), None)
        if (document := given.get(source.id, int(row["content_hash"]))) is None:
            document = v1.Document(id=source.id.decode(), vector=[0] * self._own_dimensions)
            is_cut = old.texts.is_cut(slot)
            if self._own_dimensions and not self._vectors_fit:
                return source
            if old.texts.has(slot) and (needs_texts or not is_cut):
                document.text, source.is_cut = old.texts.get(slot), is_cut
            elif needs_texts and _came_as_words(old, slot):
                document.tokens.tokens[:] = Counter(unpack_bag(old.model.bag(slot))).elements()
            else:
                return source
            source.inherited["content_hash"] = int(row["content_hash"])
            source.vector = old.model.vector(slot) if self._reuses_vectors else b""
        if not document.HasField("time") and row["time"] != times.NO_TIME:
            source.inherited["time"] = int(row["time"])
        document.source = document.source or table.sources.name(int(row["source"]))
        document.metadata.update({**details.metadata, **document.metadata})
        document.ClearField("teach")
        source.content = document
        return source

    def records(self, sources: Sequence[Source]) -> list[DocumentRecord]:
        """Of those that can be had, in order. It needs no lock."""
        by_id = {it.id: it for it in sources}

        def reuse_vector(record: DocumentRecord) -> None:
            if vector := by_id[record.id].vector:
                record.vector, record.vector_is_bare = vector, self._vectors_are_bare

        def embed(settings: v1.Settings, records: list[DocumentRecord], texts: list[str]) -> None:
            for record in records:
                reuse_vector(record)
            self._encoders.embed_arrivals(settings, records, texts, lambda: nullcontext(self._new))

        documents = [it.content for it in sources if isinstance(it.content, v1.Document)]
        _, batch = intake.read_arrivals(documents, self._new.prepared(), self._limits, embed)
        self.errors |= {documents[at].id.encode(): it for at, it in batch.errors.items()}
        for record in batch.records:
            source = by_id[record.id]
            reuse_vector(record)
            record.text_is_cut |= source.is_cut and bool(record.text)
            for name, value in source.inherited.items():
                setattr(record, name, value)
            source.content = record
        return [it.content for it in sources if isinstance(it.content, DocumentRecord)]

    def examples(self, examples: Sequence[tuple[Document, str]]) -> list[tuple[Document, str]]:
        """Each comes with its text, or with its words as one."""
        dimensions = self._new.settings.dimensions
        texts = [v1.Document(text=self._new.configuration.masked(text)) for _, text in examples]
        is_masked = [it.text for it in texts] == [text for _, text in examples]
        if is_masked and not self._plan.needs_texts:
            records = [
                DocumentRecord(
                    bag=it.bag, title_length=it.title_length, vector=it.vector[:dimensions]
                )
                for it, _ in examples
            ]
        else:
            embed = self._encoders.embed
            batch = intake.read_questions(texts, self._new.prepared(), self._limits, embed)
            records = batch.records
            texts = [it for at, it in enumerate(texts) if at not in batch.errors]
        return [
            (limited(record, self._new.settings).for_models(), it.text)
            for record, it in zip(records, texts, strict=True)
            if record.bag or record.vector
        ]


def _came_as_words(old: State, slot: int) -> bool:
    """As just the tokens or counts that it has, or empty. Nothing else tells it from a text."""
    document, hashed = old.model.document(slot), int(old.documents.rows["content_hash"][slot])
    counts, vector = unpack_bag(document.bag), b"" if old.settings.embed else document.vector
    return hashed in (content_hash(counts, vector), content_hash(b"", vector))
