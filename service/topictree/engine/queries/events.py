"""Past changes of shape: those of one topic or theme, and all since a revision."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, partial

from topictree import v1
from topictree.engine import checks, times
from topictree.engine.state.history import History
from topictree.engine.state.state import NO_LABEL, State
from topictree.errors import OutOfRangeError
from topictree_core import labels

_LINEAGE_EVENTS = 100
_WEEK = 7 * 86_400 * times.SECOND


def _without_rarities(state: State, topic_id: int, label: str) -> str:
    """An event's automatic label, judged by today's documents. The topic is 0 for a theme's."""
    if (title := state.titles.get(topic_id)) and title.text == label:
        return label
    terms = (state.topic_history if topic_id else state.theme_history).terms(label)
    common = state.model.rarity.common_terms(terms)
    text = label if common == terms else labels.text_of(common, labels.plainly)
    return state.shown_label((text, False), {word for it in terms for word in it.words})[0]


def _labelled(state: State, events: Sequence[v1.Event]) -> list[v1.Event]:
    """Copies. One that has no label yet gets its subject's present one, and never a successor's."""
    bare = [event for event in events if not event.label]
    topic_ids = {it.topic_id for it in bare if state.live_topic(it.topic_id) == it.topic_id}
    theme_ids = {it.theme_id for it in bare if state.live_theme(it.theme_id) == it.theme_id}
    topic_labels, theme_labels = state.topic_labels(topic_ids), state.theme_labels(theme_ids)
    copies, shown = [], cache(partial(_without_rarities, state))
    for event in events:
        copies.append(labelled := copy(event))
        subject_id = event.topic_id or event.theme_id
        if not event.label:
            present = topic_labels if event.topic_id else theme_labels
            labelled.label, labelled.named = present.get(subject_id, NO_LABEL)
        elif not event.named:
            labelled.label = shown(event.topic_id, event.label) or f"#{subject_id}"
    return copies


def lineage(state: State, history: History, subject_id: int) -> list[v1.Event]:
    events = history.lineage(subject_id)
    return _labelled(state, events[:1] + events[1:][-_LINEAGE_EVENTS:])


def last_labels(state: State, ids: set[int], themes: bool) -> dict[int, str]:
    """The present label of each, or for one that is gone that of its last event."""
    live: Callable[[int], int] = state.live_theme if themes else state.live_topic
    history = state.theme_history if themes else state.topic_history
    alive = {it for it in ids if live(it) == it}
    labels = (state.theme_labels if themes else state.topic_labels)(alive)
    last = (
        {it.topic_id or it.theme_id: it for it in reversed(history.after(0))} if ids - alive else {}
    )
    gone = _labelled(state, [last[it] for it in (ids - alive) & last.keys()])
    return {it.topic_id or it.theme_id: it.label for it in gone} | {
        it: text for it, (text, _) in labels.items()
    }


def newly_born(state: State) -> list[int]:
    """Time alone would make all the topics of a backlog new."""
    born = {
        event.topic_id
        for event in state.topic_history.after(state.revision * 4 // 5)
        if event.kind == v1.EVENT_KIND_BORN
        and not event.by_person
        and event.time.ToMicroseconds() > state.position.time - _WEEK
    }
    return sorted(born & state.topics().keys())


def events_after(state: State, revision: int, themes: bool) -> v1.WatchResponse:
    """A reset makes whatever went before it moot, so the events then start from it."""
    events: list[v1.Event] = []
    reset = None
    for event in state.topic_history.after(revision):
        if event.kind == v1.EVENT_KIND_RESET:
            reset, revision = event, event.revision
            break
        events.append(event)
    oldest = state.topic_history.forgotten_revision
    if themes:
        events += state.theme_history.after(revision)
        oldest = max(oldest, state.theme_history.forgotten_revision)
    if revision < oldest:
        raise OutOfRangeError(
            "REVISION_TOO_OLD",
            f"only events after revision {oldest} are kept: fetch the tree and watch from now",
            {"oldest_revision": str(oldest)},
        )
    events = ([reset] if reset else []) + events[::-1]
    events.sort(key=lambda event: event.revision)
    events = _labelled(state, events)
    last = state.revision
    if left_out := events[len(list(checks.fitting(events))) :]:
        # A watcher resumes from a revision, so an answer that is cut short ends with a whole one.
        last = max(left_out[0].revision - 1, events[0].revision)
    return v1.WatchResponse(revision=last, events=[it for it in events if it.revision <= last])
