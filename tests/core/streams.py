"""Seeded streams with a planted tree, and ways to drive a model through them."""

import random
from collections import Counter, defaultdict
from dataclasses import replace

from topictree_core import MAX_DEPTH, Document, Model, Settings, pack_bag
from topictree_core.sections import Sections


def planted_bag(generator, subject, length=40):
    """A subject is a tuple such as (1, 0): words of its own, of each ancestor, and of all."""
    pools = [f"w{'_'.join(map(str, subject[:level]))}x" for level in range(len(subject) + 1)]
    words = (
        f"{generator.choice(pools)}{int(generator.paretovariate(0.4)) % 150}" for _ in range(length)
    )
    return pack_bag(Counter(words))


def planted(count, subjects, seed=0, length=40):
    generator = random.Random(seed)
    chosen = generator.choices(subjects, k=count)
    return [planted_bag(generator, subject, length) for subject in chosen], chosen


def tree_model(**settings):
    """With no depth, it is uneven as a new collection is."""
    shape = {} if "depth" in settings else {"depth": MAX_DEPTH, "variable_depth": True}
    return Model(Settings(themes=False, **shape | settings))


def learn(model, bags):
    """Gives the slots and the outcome."""
    slots = [model.stage_add(Document(bag)) for bag in bags]
    return slots, model.run()


def topics_at(model, slots, level):
    """Or where a path ends, if it is shorter."""
    return [place.path[: level + 1][-1].topic_id for place in model.locate(slots)]


def ends(model, slots):
    return model.leaf_ids()[slots].tolist()


def members(model, slots):
    """Of each topic but the root."""
    found = defaultdict(set)
    for slot, place in zip(slots, model.locate(slots), strict=True):
        for step in place.path[1:]:
            found[step.topic_id].add(slot)
    return found


def coverage(model, slots, labels):
    """The F1 of the best topic for each label: that of the worst label."""
    topics, scores = members(model, slots).values(), []
    for label in set(labels):
        own = {slot for slot, it in zip(slots, labels, strict=True) if it == label}
        scores.append(max(2 * len(own & it) / (len(own) + len(it)) for it in topics))
    return min(scores)


def leaves(model):
    inner = {topic.parent_id for topic in model.topics()}
    return [topic for topic in model.topics()[1:] if topic.topic_id not in inner]


def agreement(topics, labels):
    """The lesser of two purities: of the topics in labels, and of the labels in topics."""
    pairs = Counter(zip(topics, labels, strict=True))
    purities = []
    for side in 0, 1:
        largest = Counter()
        for pair, count in pairs.items():
            largest[pair[side]] = max(largest[pair[side]], count)
        purities.append(largest.total() / pairs.total())
    return min(purities)


def reloaded(model):
    return Model.load(Sections(model.save()))


def resize(model, granularity, max_leaves):
    model.configure(replace(model.settings, granularity=granularity, max_leaves=max_leaves))


def refine(model, steps):
    for _ in range(steps):
        model.stage_refine()
    return model.run()
