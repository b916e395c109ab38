"""The tree, and one topic of it."""

from collections.abc import Sequence

import numpy as np

from topictree import v1
from topictree.engine import checks
from topictree.engine.queries import edits, events, subjects
from topictree.engine.queries.documents import stored_documents
from topictree.engine.queries.lines import topic_line
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError
from topictree_core.results import FEWEST_HOLDERS, Topic


def check_title(state: State, topic_id: int, words: Sequence[str]) -> None:
    """Refuses a rare word that the title's writer may have read in the topic's own documents."""
    for word in filter(state.model.rarity.is_rare, words):
        holders = subjects.leaf_ids(state)[state.model.slots_with_word(word)]
        if np.isin(holders, subjects.subtree(state, topic_id)).any():
            raise InvalidArgumentError(
                "RARE_WORD",
                f"a title cannot have {word!r}, which fewer than {FEWEST_HOLDERS} documents"
                " have, since it may point to a person; a name can",
            )


def _topics(state: State, topics: Sequence[Topic], word_count: int) -> list[v1.Topic]:
    labels = state.topic_labels(topic.topic_id for topic in topics)
    return [
        v1.Topic(
            **topic._asdict(),
            label=labels[topic.topic_id][0],
            named=labels[topic.topic_id][1],
            words=state.shown_words(state.model.topic_words(topic.topic_id, word_count)),
        )
        for topic in topics
    ]


def get_tree(state: State, request: v1.GetTreeRequest) -> v1.GetTreeResponse:
    word_count = checks.amount(request, "word_count", subjects.WORDS)
    topics = _topics(state, list(state.topics().values()), word_count)
    for topic in topics if request.lines else ():
        topic.line = topic_line(state, topic.topic_id)
    return v1.GetTreeResponse(
        revision=state.revision, topics=topics, new_topic_ids=events.newly_born(state)
    )


def get_topic(state: State, request: v1.GetTopicRequest) -> v1.GetTopicResponse:
    found, topics = subjects.topic_id(state, request.topic_id), state.topics()
    line = [topics[found]]
    while line[0].parent_id:
        line.insert(0, topics[line[0].parent_id])
    word_count = checks.amount(request, "word_count", subjects.WORDS)
    *ancestors, topic = _topics(state, line, word_count)
    topic.line = topic_line(state, found)
    typical = state.model.typical_of_topic(
        found, checks.amount(request, "typical_count", subjects.TYPICAL_DOCUMENTS)
    )
    return v1.GetTopicResponse(
        revision=state.revision,
        topic=topic,
        ancestors=ancestors,
        children=_topics(
            state, [it for it in topics.values() if it.parent_id == found], word_count
        ),
        typical_documents=stored_documents(state, typical),
        lineage=events.lineage(state, state.topic_history, found),
        edits=edits.edits_of(state, found, themes=False),
    )
