"""Finds the subject of a request, which is a topic or a theme, or says why there is none."""

import numpy as np
from numpy.typing import NDArray

from topictree.engine.state.state import State
from topictree.errors import FailedPreconditionError, NotFoundError

# How much of a subject is shown, unless the request says.
WORDS = 10
TYPICAL_DOCUMENTS = 5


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


def subtree(state: State, *root_ids: int) -> list[int]:
    below = set(root_ids)
    for topic in state.topics().values():
        if topic.parent_id in below:
            below.add(topic.topic_id)
    return sorted(below)


def leaf_ids(state: State) -> NDArray[np.int64]:
    """The deepest topic of each slot of the document table."""
    ids, size = state.model.leaf_ids(), state.documents.slot_count
    return ids[:size] if len(ids) >= size else np.pad(ids, (0, size - len(ids)))
