"""How the tree, or the set of themes, came to its shape: recent events and lasting successors."""

from collections import OrderedDict, deque
from collections.abc import Callable, Container, Iterable
from itertools import takewhile

from topictree import v1
from topictree.engine import times
from topictree.v1.stored_pb2 import LabelWords, StoredHistory
from topictree_core.results import FEWEST_HOLDERS, Event, EventKind, Term

MAX_EVENTS = 10_000
MAX_SUCCESSORS = 100_000
# Among a label's words, one of these ends each term and says how many documents had it.
_TERM_ENDS = {f"\n{holders}": holders for holders in range(FEWEST_HOLDERS + 1)}
_KINDS = {kind: v1.EventKind.Value(f"EVENT_KIND_{kind.name}") for kind in EventKind}
_FIRST_KINDS = (v1.EVENT_KIND_BORN, v1.EVENT_KIND_SPLIT)
_SHARED_KINDS = (v1.EVENT_KIND_SPLIT, v1.EVENT_KIND_MERGED)


def words_of(terms: Iterable[Term]) -> list[str]:
    """As a history keeps them with a label."""
    return [word for it in terms for word in (*it.words, f"\n{min(it.holders, FEWEST_HOLDERS)}")]


class History:
    def __init__(self, of_themes: bool) -> None:
        self.forgotten_revision = 0
        self._of_themes = of_themes
        self._events: deque[v1.Event] = deque()
        self._successors: OrderedDict[int, int] = OrderedDict()
        self._words: dict[str, list[str]] = {}  # By label: the counted words that it came from.

    def record(self, event: Event, revision: int, time: int, by_person: bool = False) -> None:
        self._append(
            v1.Event(
                revision=revision,
                kind=_KINDS[event.kind],
                topic_id=0 if self._of_themes else event.subject_id,
                theme_id=event.subject_id if self._of_themes else 0,
                other_id=event.other_id,
                by_person=by_person,
                time=times.to_timestamp(time),
            )
        )
        if _KINDS[event.kind] in _FIRST_KINDS:  # An undo brings an id back.
            self._successors.pop(event.subject_id, None)
        elif event.kind == EventKind.MERGED:
            self._successors[event.subject_id] = event.other_id
            if len(self._successors) > MAX_SUCCESSORS:
                self._successors.popitem(last=False)

    def label(self, subject_id: int, text: str, words: list[str] | None) -> None:
        """Give it to the subject's latest events. With no text, it keeps its last label.

        `words` are the counted words behind it, or None for a person's name.
        """
        if words is not None:
            if len(self._words) > 2 * MAX_EVENTS:
                self._words = self._words_in_use()
            self._words[text] = words
        named, waiting = words is None, []
        for event in reversed(self._events):
            if (event.topic_id or event.theme_id) != subject_id:
                continue
            if event.label:
                text, named = (text, named) if text else (event.label, event.named)
                break
            waiting.append(event)
            if event.kind in _FIRST_KINDS:
                break
        for event in waiting:
            event.label, event.named = text or f"#{subject_id}", named

    def _words_in_use(self) -> dict[str, list[str]]:
        used = (it.label for it in self._events if it.label and not it.named)
        return {label: self._words[label] for label in used if label in self._words}

    def terms(self, label: str) -> list[Term]:
        """Those that an event's automatic label was made of."""
        terms, start, words = [], 0, self._words.get(label, label.split(" "))
        for at, word in enumerate(words):
            if word in _TERM_ENDS:
                terms.append(Term(tuple(words[start:at]), [], _TERM_ENDS[word]))
                start = at + 1
        return terms + [Term((word,), []) for word in words[start:]]  # A title has no ends.

    def stale_labels(self, is_known: Callable[[str], bool]) -> list[tuple[v1.Event, str]]:
        """The events whose automatic labels have unknown words, each with a label without them."""
        found = []
        for event in self._events:
            if event.label and not event.named:
                words = [word for term in self.terms(event.label) for word in term.words]
                if len(kept := list(filter(is_known, words))) < len(words):
                    label = " ".join(kept) or f"#{event.topic_id or event.theme_id}"
                    found += [(event, label)] if label != event.label else []
        return found

    def scrub_labels(self, is_known: Callable[[str], bool]) -> None:
        for event, label in self.stale_labels(is_known):
            event.label = label

    def record_reset(self, revision: int, time: int) -> None:
        kind = v1.EVENT_KIND_RESET
        self._append(v1.Event(revision=revision, kind=kind, time=times.to_timestamp(time)))

    def _append(self, event: v1.Event) -> None:
        self._events.append(event)
        if len(self._events) > MAX_EVENTS:
            self.forgotten_revision = self._events.popleft().revision

    def follow(
        self,
        earlier: "History",
        renumbered: Callable[[int], int],
        successors: dict[int, int],
        keep_events: bool,
    ) -> None:
        """For a rebuilt collection. Nobody saw its own events, but arrivals show its ids."""
        own = {renumbered(key): renumbered(it) for key, it in self._successors.items()}
        self.load(earlier.save() if keep_events else b"")
        known = own | earlier._successors | successors
        self._successors = OrderedDict(list(known.items())[-MAX_SUCCESSORS:])

    def resolve(self, subject_id: int, until: Container[int] = ()) -> int:
        """The id at the end of a chain of merges, or the first on it of some others."""
        for _ in range(len(self._successors)):  # Bounded, since an uploaded file may hold a cycle.
            if subject_id not in self._successors or subject_id in until:
                break
            subject_id = self._successors[subject_id]
        return subject_id

    def after(self, revision: int) -> list[v1.Event]:
        """The later events, newest first."""
        return list(takewhile(lambda event: event.revision > revision, reversed(self._events)))

    def lineage(self, subject_id: int) -> list[v1.Event]:
        return [
            event
            for event in self._events
            if (event.topic_id or event.theme_id) == subject_id
            or (event.other_id == subject_id and event.kind in _SHARED_KINDS)
        ]

    def save(self) -> bytes:
        return StoredHistory(
            events=self._events,
            forgotten_revision=self.forgotten_revision,
            merged_ids=self._successors.keys(),
            successor_ids=self._successors.values(),
            label_words=[LabelWords(label=k, words=v) for k, v in self._words_in_use().items()],
        ).SerializeToString()

    def load(self, block: bytes) -> None:
        stored = StoredHistory.FromString(block)
        self.forgotten_revision = stored.forgotten_revision
        self._events = deque(stored.events)
        self._words = {it.label: it.words[:] for it in stored.label_words}
        self._successors = OrderedDict(zip(stored.merged_ids, stored.successor_ids, strict=True))
