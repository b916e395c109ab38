"""A collection's settings and statistics, and its figures for monitoring."""

from collections import Counter
from itertools import chain

from topictree import v1
from topictree.engine import times
from topictree.engine.options import Figures
from topictree.engine.queries.conditions import list_items
from topictree.engine.queries.counting import own_counts, topics_of_level
from topictree.engine.replication.collection import Collection
from topictree.engine.state.state import State
from topictree_core.results import ROOT_ID


def describe(collection: Collection, digest: bool = False, min_revision: int = 0) -> v1.Collection:
    replica = collection.replica
    warnings = [*replica.archive.damage.copy().values(), *replica.warnings.copy()]
    with replica.reading(min_revision, "digest" if digest else None) as state:
        warnings += _of_categories(state)
        return v1.Collection(
            name=collection.name,
            settings=state.settings,
            create_time=times.to_timestamp(state.create_time),
            statistics=v1.Statistics(
                document_count=len(state.documents),
                revision=state.revision,
                digest=state.digest() if digest else "",
                topic_count=len(state.topics()),
                leaf_count=len(topics_of_level(state, 0)),
                unsorted_count=own_counts(state)[ROOT_ID],
                theme_count=len(state.model.themes()),
                vocabulary_size=state.model.vocabulary_size,
                memory_bytes=state.memory_bytes,
                oldest_watch_revision=state.topic_history.forgotten_revision,
                writer=collection.role.live_writer is not None,
                problem=str(collection.problem or ""),
                warnings=warnings,
            ),
        )


def _of_categories(state: State) -> list[str]:
    """Names that are probably not meant as they were taken."""
    if not state.model.has_cues:
        return []
    names = state.model.steering.made_names()
    warnings = []
    for separator in "::", " > ":
        if found := [it for it in names if separator in it]:
            warnings.append(
                f"categories such as {found[0][:80]!r} look like levels: to read them so, teach"
                f" with the separator {separator.strip()!r} (--teach-separator)"
            )
    # A name may have a comma. It is a list if one of its items turns up elsewhere.
    items = {it: list_items(it.casefold()) for it in names}
    uses = Counter(chain.from_iterable(items.values()))
    if found := [it for it in names if items[it][1:] and max(map(uses.__getitem__, items[it])) > 1]:
        warnings.append(
            f"categories such as {found[0][:80]!r} look like lists of tags. Teaching needs one"
            " category for each document: teach by such a field, and keep the list as metadata,"
            " which is filtered by any of its items"
        )
    return warnings


def figures(collection: Collection) -> Figures:
    """Takes no lock, so that monitoring never waits."""
    replica, role = collection.replica, collection.role
    state, writer, newest = replica.state, role.writer, replica.archive.newest
    last = writer.tail.sequence if writer else role.head.last
    taken = newest.create_time.ToMicroseconds() if newest else 0
    return Figures(
        collection=collection.name,
        writer=role.live_writer is not None,
        revision=state.revision,
        documents=len(state.documents),
        topics=replica.sizes.topics,
        vocabulary_words=replica.sizes.words,
        memory_bytes=replica.sizes.memory_bytes,
        queued_bytes=writer.queued_bytes if writer else 0,
        lag_entries=max(last - state.position.sequence, 0),
        snapshot_age_seconds=(times.now() - taken) / times.SECOND if newest else None,
        snapshot_bytes=newest.size_bytes if newest else 0,
    )
