"""A collection's settings and statistics."""

from topictree import v1
from topictree.engine import times
from topictree.engine.replication.collection import Collection


def describe(collection: Collection, digest: bool = False, min_revision: int = 0) -> v1.Collection:
    replica = collection.replica
    warnings = [*replica.archive.damage.copy().values(), *replica.warnings.copy()]
    if replica.awaits_snapshot:
        warnings.append(
            "this server cannot replay the writer's log, and follows its snapshots only"
        )
    with replica.reading(min_revision) as state:
        topics = state.topics().values()
        return v1.Collection(
            name=collection.name,
            settings=state.settings,
            create_time=times.to_timestamp(state.create_time),
            statistics=v1.Statistics(
                document_count=len(state.documents),
                revision=state.revision,
                digest=state.model.digest() if digest else "",
                topic_count=len(topics),
                leaf_count=sum(topic.level == state.settings.depth - 1 for topic in topics),
                theme_count=len(state.model.themes()),
                vocabulary_size=state.model.vocabulary_size,
                memory_bytes=state.memory_bytes,
                oldest_watch_revision=state.topic_history.forgotten_revision,
                writer=collection.is_writer,
                problem=str(collection.problem or ""),
                warnings=warnings,
            ),
        )
