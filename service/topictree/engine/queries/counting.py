"""Picks documents, sorts them into groups, and counts them by topic or theme and by period."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine.queries import subjects
from topictree.engine.queries.conditions import Conditions
from topictree.engine.queries.significance import Counts
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import Label, State
from topictree.errors import InvalidArgumentError
from topictree_core.results import ROOT_ID

MIN_THEME_SHARE = 0.1
"""A document with this much of a theme is one of its documents."""
_MOST_GROUPS = 12
_THEME_RUN = 20_000
_METADATA = "metadata."


class Group(NamedTuple):
    value: str
    other: bool
    members: NDArray[np.bool_]
    """For each of the documents that were grouped."""


class Row(NamedTuple):
    """Of a table: a topic's documents, or only those that are in none of its children."""

    topic_id: int
    unsorted: bool = False


def chosen(
    state: State,
    request: v1.GetTrendsRequest | v1.GetReportRequest | v1.ExplainTopicRequest,
    end: int | None,
    now: int,
) -> tuple[Slots, NDArray[np.int64]]:
    """The documents that pass the filters, and their times."""
    table = state.documents
    slots = table.live_slots()
    if request.HasField("source"):
        slots = slots[table.rows["source"][slots] == table.sources.find(request.source)]
    slots = Conditions(request).passing(table, slots)
    moments = table.times(slots)
    # The writer's clock may be ahead of this one, and no arrival lies in the future.
    past = moments <= max(now, state.position.time) if end is None else moments < end
    return (slots, moments) if end is None and not past.any() else (slots[past], moments[past])


def groups(state: State, slots: Slots, breakdown: str) -> list[Group]:
    """One for each of the commonest values, largest first, and one for all the others."""
    if not breakdown:
        return []
    values, value_of = _values(state, slots, breakdown)
    counts = np.bincount(value_of).tolist()
    ranked = sorted((-count, values[at], at) for at, count in enumerate(counts) if count)
    shown = ranked[:_MOST_GROUPS]
    found = [Group(value, False, value_of == at) for _, value, at in shown]
    others = Group("", True, ~np.isin(value_of, [at for *_, at in shown]))
    return found if len(ranked) <= _MOST_GROUPS else [*found, others]


def _values(state: State, slots: Slots, breakdown: str) -> tuple[list[str], Slots]:
    """The different ones, and each document's index."""
    table = state.documents
    if breakdown == "source":
        numbers, value_of = np.unique(table.rows["source"][slots], return_inverse=True)
        return list(map(table.sources.name, numbers.tolist())), value_of
    if not breakdown.startswith(_METADATA):
        message = f"a breakdown is by source or by metadata.KEY, such as metadata.{breakdown[:80]}"
        raise InvalidArgumentError("INVALID_BREAKDOWN", message)
    return table.column(slots, breakdown.removeprefix(_METADATA))


def topics_of_level(state: State, level: int) -> list[int]:
    """Level 0 stands for the leaves. Where depths vary, a leaf above the level counts too."""
    topics, deepest = state.topics().values(), state.settings.depth - 1
    level = min(level or deepest, deepest)
    parent_ids = {topic.parent_id for topic in topics}
    shallow = range(1, level if state.settings.variable_depth else 0)
    return sorted(
        it.topic_id
        for it in topics
        if it.level == level or (it.level in shallow and it.topic_id not in parent_ids)
    )


def own_counts(state: State) -> Counter[int]:
    """By topic: the documents whose paths end there."""
    counts = Counter[int]()
    for topic in state.topics().values():
        counts[topic.topic_id] += topic.document_count
        counts[topic.parent_id] -= topic.document_count
    return +counts


def rows_of_level(state: State, level: int) -> list[Row]:
    """Each document is in exactly one."""
    whole = topics_of_level(state, level)
    others = own_counts(state).keys() - subjects.subtree(state, *whole)
    return [*map(Row, whole), *(Row(it, unsorted=True) for it in sorted(others))]


def row_labels(state: State, rows: list[Row]) -> list[Label]:
    labels = state.topic_labels(row.topic_id for row in rows)

    def of_the_rest(topic_id: int) -> Label:
        return "Unsorted" if topic_id == ROOT_ID else f"{labels[topic_id][0]} (other)", False

    return [of_the_rest(it.topic_id) if it.unsorted else labels[it.topic_id] for it in rows]


def branch_labels(state: State, topic_id: int) -> list[str]:
    """Those of the topics above it, without the root's."""
    topics, above = state.topics(), list[int]()
    while topics[topic_id].level > 1:
        above.insert(0, topic_id := topics[topic_id].parent_id)
    labels = state.topic_labels(above)
    return [labels[it][0] for it in above]


def count_topics(
    state: State, rows: list[Row], slots: Slots, period_of: Slots, size: int
) -> Counts:
    topics = state.topics()
    every = sorted(topics)
    tally = _tally(every, subjects.leaf_ids(state)[slots], period_of, None, size)
    own, whole = (dict(zip(every, tally.copy(), strict=True)) for _ in range(2))
    for topic in reversed(topics.values()):
        if topic.parent_id:
            whole[topic.parent_id] += whole[topic.topic_id]
    return np.array([(own if it.unsorted else whole)[it.topic_id] for it in rows]).reshape(-1, size)


def count_themes(
    state: State, theme_ids: list[int], slots: Slots, period_of: Slots, size: int
) -> tuple[Counts, Counts]:
    """The documents that each theme lists, and the sum of its shares of all documents."""
    counts, parts = np.zeros((2, len(theme_ids), size))
    # Sums of shares are rounded, so they are taken in order of arrival and not of slot.
    order = state.documents.rows["serial"][slots].argsort()
    for start in range(0, len(order), _THEME_RUN):
        run = order[start : start + _THEME_RUN]
        rows, ids, shares = state.model.theme_shares(slots[run])
        cells, listed = period_of[run][rows], shares >= MIN_THEME_SHARE
        counts += _tally(theme_ids, ids[listed], cells[listed], None, size)
        parts += _tally(theme_ids, ids, cells, shares, size)
    return counts, parts


def _tally(
    known_ids: list[int],
    ids: NDArray[np.int64],
    period_of: Slots,
    weights: Counts | None,
    size: int,
) -> Counts:
    """A row of counts by period for each of the sorted known ids. Other ids are left out."""
    rows = np.where(np.isin(ids, known_ids), np.searchsorted(known_ids, ids), len(known_ids))
    cells = np.bincount(rows * size + period_of, weights, (len(known_ids) + 1) * size)
    return cells.reshape(-1, size)[:-1].astype(float)
