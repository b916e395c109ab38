"""Makes a private state the successor of the old one: its decisions, ids and history."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from topictree import v1
from topictree.engine.rebuilding import matching
from topictree.engine.rebuilding.carrying import Carrier
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree_core import unpack_bag


def succeed(
    old: State, new: State, carrier: Carrier, slots: tuple[Slots, Slots], keep_events: bool
) -> list[v1.Carried]:
    """`slots` are each document's old and new one. Gives what became of people's decisions."""
    topics = matching.Topics(old, new, *slots)
    if old.settings.tree:
        is_taught = np.isin(slots[0], [slot for slot, *_ in old.model.steering.lessons()])
        taught = dict(zip(*(it[is_taught].tolist() for it in slots), strict=True))
        carrier.carry_topics(old, topics, taught)
        carrier.carry_hints(old, *slots)
    themes = carrier.carry_themes(old, *slots)

    heirs = {old_id: it for old_id, it in carrier.heirs.items() if it in new.topics()}
    kept_topics = _pairs(heirs, old.topics(), topics.overlaps)
    kept_themes = _pairs(carrier.theme_heirs, themes.shared, themes.overlaps)
    above = old.model.id_ceiling(0)
    ceiling = above + new.model.id_ceiling(0)

    def topic_id(it: int) -> int:
        return kept_topics.get(it, it and it + above)

    def theme_id(it: int) -> int:
        return kept_themes.get(it, it and it + above)

    for carried in carrier.report:
        if carried.kind == "theme":
            carried.new_id = theme_id(carried.new_id)
        elif not carried.problem:
            new_id = heirs.get(carried.old_id) or carrier.pupils.get(carried.old_id, 0)
            carried.overlap = topics.overlaps(carried.old_id).get(new_id, 0)
            carried.new_id = topic_id(new_id)
            carried.problem = "" if new_id else "it has no documents in the new collection"

    levels = {it.topic_id: it.level for it in new.topics().values()}
    topic_successors = {
        it: topic_id(max(holders, key=levels.__getitem__))
        for it in sorted(old.topics().keys() - kept_topics.values())
        if (holders := _holding_most(topics.shared(it), len(topics.members(it))))
    }
    theme_successors = {
        it: theme_id(holders[0])
        for it in sorted(themes.shared.keys() - kept_themes.values())
        if (holders := _holding_most(themes.shared[it], themes.shared[it].total()))
    }
    new.topic_history.follow(old.topic_history, topic_id, topic_successors, keep_events)
    new.theme_history.follow(old.theme_history, theme_id, theme_successors, keep_events)
    new.model.renumber(topic_id, theme_id)
    new.model.skip_ids(ceiling)
    new.kept_labels.clear()
    new.forget_answers()
    paths = new.documents.arrivals["topic_ids"]
    ids, places = np.unique(paths, return_inverse=True)
    paths[:] = np.array(list(map(topic_id, ids.tolist())), np.uint32)[places].reshape(paths.shape)
    if old.settings.tree and new.settings.tree:
        new.model.steering.replace_aliases(new.model.steering.aliases | old.model.steering.aliases)
    for old_id in old.titles.keys() & new.topic_ids():
        title = old.titles[old_id]
        bags = new.prepared().tokenizer.bags([title.text, title.summary])
        words = list(filter(new.knows_word, unpack_bag(bags[0]) | unpack_bag(bags[1])))
        new.titles[old_id] = title._replace(words=words)
    # Topics keep their ids, but documents have other places in the order of arrival.
    new.edits.dismissed = {it: None for it in old.edits.dismissed if not it.startswith("create")}
    new.edits.last_id = old.edits.last_id
    new.revision = max(new.revision, old.revision)
    return carrier.report


def _pairs(
    heirs: Mapping[int, int], old_ids: Iterable[int], overlaps: Callable[[int], dict[int, float]]
) -> dict[int, int]:
    """By new id, the old one that it takes. The heirs come first, and then the most alike."""
    alike = sorted(
        (-overlap, old_id, new_id)
        for old_id in old_ids
        for new_id, overlap in overlaps(old_id).items()
        if overlap >= matching.SAME
    )
    pairs, used = {}, set()
    for old_id, new_id in [*heirs.items(), *(it[1:] for it in alike)]:
        if new_id not in pairs and old_id not in used:
            pairs[new_id] = old_id
            used.add(old_id)
    return pairs


def _holding_most(shared: Counter[int], size: int) -> list[int]:
    return [new_id for new_id, count in shared.items() if new_id and 2 * count > size]
