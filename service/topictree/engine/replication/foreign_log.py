"""Takes over a log whose last entries were written with another version of the samplers."""

from topictree.engine import log
from topictree.engine.log import Record
from topictree.engine.replication.replica import Replica
from topictree.engine.state.state import State


def replay(replica: Replica, last: int, threads: int) -> State:
    """A valid state for the log up to `last`, which nobody may see until it is in the log.

    It is not the state that the writer had, so it takes its new ids from above the writer's.
    Names are given first, since this sampler might merge a topic away before its turn came, and
    so put its name on another.
    """
    private = Replica(replica.stored, threads)
    private.catch_up(last)
    start = end = private.state.position
    ceiling, since, namings = 0, start, dict[int, Record]()
    for record in log.read(replica.stored, start, last):
        ceiling, end = max(ceiling, record.entry.id_ceiling), record.position
        if record.entry.HasField("restore"):  # It undoes the names before it.
            since, namings = record.position, {}
        elif record.entry.HasField("label"):
            namings[record.position.sequence] = record

    def learn(after: log.Position, until: int) -> None:
        for record in log.read(replica.stored, after, until):
            if record.position.sequence not in namings:
                private.state.model.skip_ids(ceiling)
                private.apply(record)

    learn(start, since.sequence)
    for warning in _give_names(private, list(namings.values())):
        replica.warn(warning)
    learn(since, last)
    private.state.model.skip_ids(ceiling)
    private.state.position = end
    return private.state


def _give_names(private: Replica, namings: list[Record]) -> list[str]:
    """Says which have no topic or theme to go to, since that was born in these entries."""
    lost = {}
    for record in namings:
        if not private.apply(record).number:
            private.state.revision += 1  # As it may have done for its writer.
            label = record.entry.label
            if not label.title:
                lost["theme" if label.theme else "topic", label.subject_id] = label.label
    return [
        f"the name {name!r} of {kind} {subject_id} could not be placed"
        " after a change of sampler: set it again"
        for (kind, subject_id), name in lost.items()
        if name
    ]
