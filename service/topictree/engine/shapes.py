"""Answers about the tree and the themes themselves."""

import heapq
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import checks
from topictree.engine.history import History
from topictree.engine.placing import stored_documents
from topictree.engine.state import State
from topictree.errors import FailedPreconditionError, NotFoundError, OutOfRangeError
from topictree_core.results import Theme, Topic

_WORDS = 10
_TYPICAL_DOCUMENTS = 5
_FAVOURED_THEMES = 5
_SOURCE_SAMPLE = 2000
_LINEAGE_EVENTS = 100


def require(state: State, themes: bool) -> None:
    if not (state.settings.themes if themes else state.settings.tree):
        model = "themes are" if themes else "the tree is"
        raise FailedPreconditionError("MODEL_OFF", f"{model} switched off in this collection")


def not_found(themes: bool, subject_id: int) -> NotFoundError:
    kind = "theme" if themes else "topic"
    return NotFoundError(
        f"{kind.upper()}_NOT_FOUND",
        f"there is no {kind} {subject_id}: it never existed, or has lost its last document",
    )


def topic_id(state: State, asked: int) -> int:
    require(state, themes=False)
    if not (live := state.live_topic(asked)):
        raise not_found(False, asked)
    return live


def theme_id(state: State, asked: int) -> int:
    require(state, themes=True)
    if not (live := state.live_theme(asked)):
        raise not_found(True, asked)
    return live


def subtree(state: State, root_id: int) -> list[int]:
    below = {root_id}
    for topic in state.topics().values():
        if topic.parent_id in below:
            below.add(topic.topic_id)
    return sorted(below)


def leaf_ids(state: State) -> NDArray[np.int64]:
    """The deepest topic of each slot of the document table."""
    ids, size = state.model.leaf_ids(), state.documents.slot_count
    return ids[:size] if len(ids) >= size else np.pad(ids, (0, size - len(ids)))


def _topics(state: State, topics: Sequence[Topic], word_count: int) -> list[v1.Topic]:
    labels = state.topic_labels(topic.topic_id for topic in topics)
    return [
        v1.Topic(
            **topic._asdict(),
            label=labels[topic.topic_id][0],
            named=labels[topic.topic_id][1],
            words=[
                v1.Word(**it._asdict())
                for it in state.model.topic_words(topic.topic_id, word_count)
            ],
        )
        for topic in topics
    ]


def _themes(state: State, themes: Sequence[Theme], word_count: int) -> list[v1.Theme]:
    labels = state.theme_labels(theme.theme_id for theme in themes)
    return [
        v1.Theme(
            **theme._asdict(),
            label=labels[theme.theme_id][0],
            named=labels[theme.theme_id][1],
            words=[
                v1.Word(**it._asdict())
                for it in state.model.theme_words(theme.theme_id, word_count)
            ],
        )
        for theme in themes
    ]


def _labelled(state: State, events: Sequence[v1.Event]) -> list[v1.Event]:
    topic_labels = state.topic_labels(event.topic_id for event in events)
    theme_labels = state.theme_labels(event.theme_id for event in events)
    copies = []
    for event in events:
        copy = v1.Event(label=topic_labels[event.topic_id][0] or theme_labels[event.theme_id][0])
        copy.MergeFrom(event)
        copies.append(copy)
    return copies


def _lineage(state: State, history: History, subject_id: int) -> list[v1.Event]:
    events = history.lineage(subject_id)
    return _labelled(state, events[:1] + events[1:][-_LINEAGE_EVENTS:])


def get_tree(state: State, request: v1.GetTreeRequest) -> v1.GetTreeResponse:
    word_count = checks.amount(request, "word_count", _WORDS)
    topics = _topics(state, list(state.topics().values()), word_count)
    return v1.GetTreeResponse(revision=state.revision, topics=topics)


def get_topic(state: State, request: v1.GetTopicRequest) -> v1.GetTopicResponse:
    found, topics = topic_id(state, request.topic_id), state.topics()
    line = [topics[found]]
    while line[0].parent_id:
        line.insert(0, topics[line[0].parent_id])
    word_count = checks.amount(request, "word_count", _WORDS)
    *ancestors, topic = _topics(state, line, word_count)
    typical = state.model.typical_of_topic(
        found, checks.amount(request, "typical_count", _TYPICAL_DOCUMENTS)
    )
    return v1.GetTopicResponse(
        revision=state.revision,
        topic=topic,
        ancestors=ancestors,
        children=_topics(
            state, [it for it in topics.values() if it.parent_id == found], word_count
        ),
        typical_documents=stored_documents(state, typical),
        lineage=_lineage(state, state.topic_history, found),
    )


def _themes_of_source(state: State, source: str, overall: Sequence[Theme]) -> list[Theme]:
    """The source's own proportions if the model has them, or else those of its latest documents."""
    table = state.documents
    number = table.sources.find(source)
    if number < 0 or not overall:
        return []
    if state.settings.themes_by_source and source:
        return state.model.themes(source)
    slots = np.flatnonzero((table.rows["source"] == number) & (table.rows["serial"] > 0))
    slots = slots[table.rows["serial"][slots].argsort()[-_SOURCE_SAMPLE:]]
    rows, theme_ids, shares = state.model.theme_shares(slots)
    words = shares * np.array([state.model.word_count(slot) for slot in slots.tolist()])[rows]
    used, positions = np.unique(theme_ids, return_inverse=True)
    totals = dict(
        zip(used.tolist(), (np.bincount(positions, words) / words.sum()).tolist(), strict=True)
    )
    themes = [Theme(it.theme_id, totals[it.theme_id]) for it in overall if it.theme_id in totals]
    return sorted(themes, key=lambda theme: -theme.share)


def list_themes(state: State, request: v1.ListThemesRequest) -> v1.ListThemesResponse:
    themes = state.model.themes()
    if request.HasField("source"):
        themes = _themes_of_source(state, request.source, themes)
    part, token = checks.page(request, len(themes))
    return v1.ListThemesResponse(
        revision=state.revision,
        themes=_themes(state, themes[part], checks.amount(request, "word_count", _WORDS)),
        next_page_token=token,
    )


def get_theme(state: State, request: v1.GetThemeRequest) -> v1.GetThemeResponse:
    found = theme_id(state, request.theme_id)
    theme = Theme(found, dict(state.model.themes()).get(found, 0.0))
    typical = state.model.typical_of_theme(
        found, checks.amount(request, "typical_count", _TYPICAL_DOCUMENTS)
    )
    return v1.GetThemeResponse(
        revision=state.revision,
        theme=_themes(state, [theme], checks.amount(request, "word_count", _WORDS))[0],
        typical_documents=stored_documents(state, typical),
        lineage=_lineage(state, state.theme_history, found),
    )


def list_sources(state: State, request: v1.ListSourcesRequest) -> v1.ListSourcesResponse:
    """A page token is the last name of the page before."""
    sources, size = state.documents.sources, checks.page_size(request)
    names = (sources.name(number) for number, count in enumerate(sources.counts) if count)
    page = heapq.nsmallest(size + 1, (name for name in names if name > request.page_token))
    overall = state.model.themes()
    usual = dict(overall)
    labels = state.theme_labels(usual)
    response = v1.ListSourcesResponse(
        revision=state.revision, next_page_token=page[size - 1] if len(page) > size else ""
    )
    for name in page[:size]:
        source = response.sources.add(
            source=name, document_count=sources.counts[sources.find(name)]
        )
        own = _themes_of_source(state, name, overall)
        favoured = [theme for theme in own if theme.share > usual.get(theme.theme_id, 1.0)]
        favoured.sort(key=lambda theme: usual[theme.theme_id] - theme.share)
        for found, share in favoured[:_FAVOURED_THEMES]:
            source.themes.add(
                theme_id=found, label=labels[found][0], share=share, overall_share=usual[found]
            )
    return response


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
    return v1.WatchResponse(revision=state.revision, events=_labelled(state, events))
