"""Where a document's vector comes from: its sender, or the collection's encoder."""

import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager

from topictree import encoders, v1
from topictree.engine.document_record import DocumentRecord
from topictree.engine.ingest import encoded, rests
from topictree.engine.state.state import State
from topictree.errors import FailedPreconditionError, InvalidArgumentError, PermissionDeniedError
from topictree_core import MAX_DIMENSIONS, pack_vector

Embed = Callable[[v1.Settings, list[DocumentRecord], list[str]], None]
Held = Callable[[], AbstractContextManager[State]]

_PREFIX_LENGTH = 200


class Encoders:
    """Those that an engine may use. Each is loaded when a text first needs it, and then kept."""

    def __init__(self, allowed: Collection[str] | None, threads: int | None = None) -> None:
        """None allows any, for an engine whose caller is its operator."""
        self._allowed, self._threads = allowed, threads
        self._loaded: dict[tuple[str, str], encoders.Encoder] = {}  # By name and fingerprint.
        self._loading: dict[str, threading.Lock] = {}  # One's download must not hold up another.

    def recorded_in(self, given: v1.Settings) -> v1.Settings:
        """A new collection's settings, with exactly which encoder they name."""
        settings = v1.Settings()
        settings.CopyFrom(given)
        if not given.embed:
            for name in "embed_fingerprint", "embed_prefix":
                if getattr(given, name):
                    raise InvalidArgumentError("INVALID_SETTINGS", f"{name} needs embed")
            settings.ClearField("embed")
            return settings
        if len(given.embed_prefix) > _PREFIX_LENGTH:
            message = f"embed_prefix can have at most {_PREFIX_LENGTH} characters"
            raise InvalidArgumentError("INVALID_SETTINGS", message)
        encoder = self._get(given)
        if given.dimensions not in (0, encoder.dimensions):
            message = f"{given.embed} gives {encoder.dimensions} dimensions, not {given.dimensions}"
            raise InvalidArgumentError("INVALID_SETTINGS", message)
        settings.embed, settings.dimensions = encoder.name, encoder.dimensions
        settings.embed_fingerprint = encoder.fingerprint
        return settings

    def warnings(self, settings: v1.Settings) -> list[str]:
        """It loads nothing, so there are none until a text has needed the encoder."""
        encoder = self._loaded.get((settings.embed, settings.embed_fingerprint))
        if not (encoder and encoder.is_outdated):
            return []
        return [
            f"an earlier release left a part of the encoder {settings.embed} out of its vectors or"
            " its fingerprint, and this collection goes on in that way: `topictree collection"
            f" rebuild --in-place --embed {settings.embed}` would be better, with --file for the"
            " texts that it has not kept"
        ]

    def embed(self, settings: v1.Settings, records: list[DocumentRecord], texts: list[str]) -> None:
        """Gives each record that has none the vector of its whole text."""
        if lacking := [at for at, record in enumerate(records) if not record.vector]:
            vectors = self._encode(settings, [texts[at] for at in lacking])
            for at, vector in zip(lacking, vectors, strict=True):
                records[at].vector = vector

    def embed_questions(
        self, settings: v1.Settings, records: list[DocumentRecord], texts: list[str], held: Held
    ) -> None:
        """Without their passages. No lock is held while the encoder works."""
        self.embed(settings, records, self.read_of_questions(settings, records, texts, held))

    def read_of_questions(
        self, settings: v1.Settings, records: list[DocumentRecord], texts: list[str], held: Held
    ) -> list[str]:
        """What the encoder is given of each."""
        if not self._needs_rests(settings, records):
            return texts
        with held() as state:
            return rests.of_questions(state, records, texts)

    def embed_arrivals(
        self,
        settings: v1.Settings,
        records: list[DocumentRecord],
        texts: list[str],
        held: Held,
        sent: Iterable[v1.Document] = (),
    ) -> None:
        """Likewise. `held` must give the state as it is after all the entries before theirs."""
        if self._needs_rests(settings, records):
            with held() as state:
                texts, earlier = rests.of_arrivals(state, records, texts)
            vectors = self._encode(settings, [it.text for it in earlier])
            for rest, vector in zip(earlier, vectors, strict=True):
                rest.cause.add_revised_vector(rest.id, vector)
        encoded.take(sent, settings, records, texts)
        self.embed(settings, records, texts)

    def _needs_rests(self, settings: v1.Settings, records: list[DocumentRecord]) -> bool:
        """From an encoder that reads all of a text, the state can take a passage out by itself."""
        is_wordless = settings.HasField("text_length") and not settings.text_length
        has_work = settings.ignore_passages and not (
            is_wordless or all(it.vector for it in records)
        )
        return has_work and self._get(settings).reads_little

    def _encode(self, settings: v1.Settings, texts: list[str]) -> list[bytes]:
        encoder = self._get(settings)
        if encoder.dimensions != settings.dimensions:
            message = f"{encoder.name} does not give the collection's {settings.dimensions} numbers"
            raise FailedPreconditionError("ENCODER_CHANGED", message)
        return list(map(pack_vector, encoder.encode(texts, self._threads, settings.embed_prefix)))

    def _get(self, settings: v1.Settings) -> encoders.Encoder:
        name, fingerprint = settings.embed, settings.embed_fingerprint
        if encoder := self._loaded.get((name, fingerprint)):
            return encoder
        # Only the operator's names are resolved, so a caller learns nothing of the disk.
        allowed = self._allowed
        if allowed is not None and name not in (*allowed, *map(encoders.full_name, allowed)):
            raise PermissionDeniedError(
                "ENCODER_NOT_ALLOWED",
                f"this server may not load the encoder {name[:200]!r}: its operator can allow it"
                " with `topictree serve --encoders`",
            )
        name = encoders.full_name(name)
        with self._loading.setdefault(name, threading.Lock()):
            if (name, fingerprint) not in self._loaded:
                encoder = encoders.load(name, fingerprint)
                encoder = self._loaded.setdefault((name, encoder.fingerprint), encoder)
                self._loaded[name, fingerprint] = encoder
        return self._loaded[name, fingerprint]


def reuse_vectors(records: list[DocumentRecord], state: State) -> None:
    """So that a file which is sent again is not encoded again."""
    table = state.documents
    for record in records:
        slot = table.find(record.id)
        if slot >= 0 and int(table.rows["content_hash"][slot]) == record.content_hash:
            record.vector = state.model.vector(slot)


def kind_of_vectors(settings: v1.Settings) -> tuple[int, str, str]:
    """Two collections' vectors can be compared if this is the same."""
    return settings.dimensions, settings.embed_fingerprint, settings.embed_prefix


def sent_vector(document: v1.Document, settings: v1.Settings, required: bool) -> bytes:
    """The caller's own vector, packed. Zeros say that the document has none."""
    size, wanted = len(document.vector), 0 if settings.embed else settings.dimensions
    if size == wanted or not (size or required):
        try:
            return pack_vector(document.vector) if size else b""
        except ValueError as error:
            raise InvalidArgumentError("INVALID_VECTOR", str(error)) from error
    if not size:
        message = f"this collection needs a vector of {wanted} numbers, or zeros if there is none"
        raise InvalidArgumentError("MISSING_VECTOR", message)
    if wanted or size > MAX_DIMENSIONS:
        message = f"a vector must have {wanted or f'at most {MAX_DIMENSIONS}'} numbers, not {size}"
        raise InvalidArgumentError("INVALID_VECTOR", message)
    raise InvalidArgumentError(
        "UNEXPECTED_VECTOR",
        f"this collection makes its own vectors, with {settings.embed}: send the text alone"
        if settings.embed
        else f"this collection takes no vectors: create one with dimensions set to {size}",
    )


def first_size(documents: Iterable[v1.Document]) -> int:
    """The dimensions of a collection that these documents create."""
    return next((size for it in documents if 0 < (size := len(it.vector)) <= MAX_DIMENSIONS), 0)
