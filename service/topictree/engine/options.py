"""What an operator chooses for an engine, and what the engine reports back."""

from dataclasses import dataclass, field

MEBIBYTE = 1 << 20


@dataclass(frozen=True)
class Limits:
    """Bounds on whatever a caller can make grow."""

    document_bytes: int = MEBIBYTE
    batch_documents: int = 2000
    batch_bytes: int = 16 * MEBIBYTE
    id_bytes: int = 512
    """For a document's id, its source and a request id."""
    metadata_bytes: int = 8192
    vocabulary_words: int = 5_000_000
    collection_documents: int = 10_000_000
    collection_memory_bytes: int = 16384 * MEBIBYTE
    collections: int = 10_000
    named_snapshots: int = 100
    stop_words: int = 20_000
    open_streams: int = 256
    queued_bytes: int = 64 * MEBIBYTE
    """Writes that one collection has accepted and not yet applied."""
    refine_steps: int = 10_000


@dataclass(frozen=True)
class Options:
    limits: Limits = field(default_factory=Limits)
    address: str = ""
    """Where other servers reach this one to pass writes on. Empty for an engine in a library or
    command, which opens a collection only when asked for it and never takes one over unasked."""
    collections: tuple[str, ...] = ()
    """Shell-style patterns for the collections to serve; all of them when empty."""
    snapshot_interval: float = 300.0
    """Seconds between the snapshots of a collection that is changing."""
    threads: int = 2
    encoder_threads: int | None = None
    """For each batch that a network encodes. None for every core that the process may use."""
    encoders: tuple[str, ...] | None = None
    """The only encoders that collections may use. None, for a library or command, allows any."""


@dataclass(frozen=True)
class Health:
    problems: tuple[str, ...]
    """Why writes fail at present, in words for an operator. Reads may well go on."""

    @property
    def serving(self) -> bool:
        return not self.problems


@dataclass(frozen=True)
class Figures:
    """One collection's numbers for monitoring."""

    collection: str
    writer: bool
    revision: int
    documents: int
    topics: int
    vocabulary_words: int
    memory_bytes: int
    queued_bytes: int
    lag_entries: int
    """Entries of the log that this engine has yet to apply."""
    snapshot_age_seconds: float | None
    snapshot_bytes: int
