"""Seeded streams with a planted tree, and ways to drive a model through them."""

import random
from collections import Counter
from dataclasses import replace

from topictree_core import Document, Model, Settings, pack_bag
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
    return Model(Settings(themes=False, **settings))


def learn(model, bags):
    """Gives the slots and the outcome."""
    slots = [model.stage_add(Document(bag)) for bag in bags]
    return slots, model.run()


def topics_at(model, slots, level):
    return [place.path[level].topic_id for place in model.locate(slots)]


def leaves(model):
    return [topic for topic in model.topics() if topic.level == model.settings.depth - 1]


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
