"""What the core takes and answers with.

Documents are named by slot, and topics and themes by lasting id.
"""

from enum import IntEnum
from itertools import pairwise, zip_longest
from typing import NamedTuple


class NonsenseError(ValueError):
    """A change is refused before anything has changed, with a message fit to show."""


class Document(NamedTuple):
    """All that the models know of a document, whether they learn it or are asked about it."""

    bag: bytes
    source: str = ""
    vector: bytes = b""
    """From `pack_vector`. Empty if it has none."""
    title_length: int = 0
    """How many of the bag's first different words are its title's."""


class Step(NamedTuple):
    """One topic on a path, with the total probability of all paths through it."""

    topic_id: int
    probability: float


ROOT_ID = 1
ROOT_PATH = [Step(ROOT_ID, 1.0)]


class ThemeShare(NamedTuple):
    theme_id: int
    share: float


class Word(NamedTuple):
    word: str
    weight: float


FEWEST_HOLDERS = 5
"""A word or phrase that fewer documents have is rare."""


class Term(NamedTuple):
    """A word or a phrase of a label."""

    words: tuple[str, ...]
    examples: list[int]
    """The slots of a few documents that have it near their start."""
    holders: int = 0
    """At least so many of the topic's documents have it."""
    turns: bool = False
    """Whether only its last word sets the topic apart from its siblings."""


class Placement(NamedTuple):
    """Where a document sits. With no usable words, its path is the root alone."""

    path: list[Step]
    themes: list[ThemeShare]


class Arrival(NamedTuple):
    """Where a document was put at the revision that added it."""

    path: list[Step]
    themes: list[ThemeShare]
    novelty: float
    """From 0 to 1: the share of recent arrivals that the tree explained better."""


class Classification(NamedTuple):
    paths: list[list[Step]]
    """Most probable first. With no known words, the root alone."""
    themes: list[ThemeShare]
    novelty: float
    known_words: int
    total_words: int


class Part(NamedTuple):
    """One of a document's paths, by the topic that ends it."""

    topic_id: int
    share: float
    """Of its different known words."""
    words: list[str]
    """Those words, if it is not a stored document."""


class Topic(NamedTuple):
    topic_id: int
    parent_id: int
    """0 for the root, whose own id is always 1."""
    level: int
    document_count: int
    taught: bool = False
    """Whether a person made it."""
    locked: bool = False
    edited: bool = False


class Theme(NamedTuple):
    theme_id: int
    share: float


class EventKind(IntEnum):
    BORN = 1
    """It is mostly of recent arrivals. `other_id` is the parent."""
    SPLIT = 2
    """It is an older part of `other_id`, which keeps its earlier documents."""
    MERGED = 3
    """The topic is gone, and `other_id` is its successor."""
    MOVED = 4
    """`other_id` is the new parent."""
    RETIRED = 5
    """Its last document was deleted."""
    LOCKED = 7
    UNLOCKED = 8


class Event(NamedTuple):
    """A change of shape. Theme events have the same form, with 0 for a parent."""

    operation: int
    """Which operation of the run caused it, from 0."""
    kind: EventKind
    subject_id: int
    other_id: int


class EventLabel(NamedTuple):
    """The label for a subject's events that have none yet, which may be those of an earlier run.

    One that is gone has it at once, and any other as soon as it has gathered its documents.
    """

    position: int
    """How many of the run's events came before it."""
    subject_id: int
    name: str
    """A person's, if it has one."""
    terms: list[Term]
    """Otherwise these, if it has any words left."""


class Answers(NamedTuple):
    """A model's pairs of an id and a value, for one arrival after another."""

    ends: bytes
    """Of each arrival's pairs, in 32 bits. The others have 64."""
    ids: bytes
    values: bytes

    def pairs(self) -> list[list[tuple[int, float]]]:
        ids, values = memoryview(self.ids).cast("q"), memoryview(self.values).cast("d")
        spans = pairwise([0, *memoryview(self.ends).cast("i")])
        return [list(zip(ids[start:end], values[start:end], strict=True)) for start, end in spans]


class Outcome(NamedTuple):
    """What one run did."""

    paths: Answers | None
    """Each staged add's steps and then its novelty, or nothing for the root. None with no tree."""
    shares: Answers | None
    topic_events: list[Event]
    theme_events: list[Event]
    topic_labels: list[EventLabel]
    theme_labels: list[EventLabel]
    moves: bytes
    """Pairs of 32-bit numbers: an operation, and a slot whose leaf it changed."""

    @property
    def arrivals(self) -> list[Arrival]:
        """The first two as objects."""
        paths, shares = (it.pairs() if it else [] for it in (self.paths, self.shares))
        return [
            Arrival(
                list(map(Step._make, path[:-1])) or (ROOT_PATH if self.paths else []),
                list(map(ThemeShare._make, themes)),
                path[-1][1] if path else 0.0,
            )
            for path, themes in zip_longest(paths, shares, fillvalue=list[tuple[int, float]]())
        ]
