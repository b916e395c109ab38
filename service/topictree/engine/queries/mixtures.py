"""A document's several paths, as an answer has them."""

from collections.abc import Sequence

from topictree import v1
from topictree.engine.state.state import State
from topictree_core.results import Part


def path_shares(state: State, mixtures: Sequence[Sequence[Part]]) -> list[list[v1.PathShare]]:
    topics = state.topics()
    labels = state.topic_labels(part.topic_id for parts in mixtures for part in parts)

    def share_of(part: Part) -> v1.PathShare:
        path = [part.topic_id]
        while parent_id := topics[path[0]].parent_id:
            path.insert(0, parent_id)
        label, named = labels[part.topic_id]
        return v1.PathShare(
            topic_id=part.topic_id, share=part.share, label=label, named=named, topic_ids=path
        )

    return [list(map(share_of, parts)) for parts in mixtures]
