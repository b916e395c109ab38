"""From a suggestion to the entry by which a person accepts or dismisses it."""

from topictree import v1
from topictree.engine.queries.suggestions import dismissal_of, shown_words, slots_of
from topictree.engine.state.state import State
from topictree.v1.stored_pb2 import LogEntry, LoggedEdit
from topictree_core.suggesting import Finding, Kind

_SEEDS = 200  # Of each side of a split. The other documents go where they fit better.
_TAUGHT = 100  # Of a new topic. It finds the rest.


def _name(state: State, it: Finding, given: str) -> str:
    return given or ", ".join(shown_words(state, it.words)[:2])


def nothing() -> LogEntry:
    return LogEntry(dismiss=LoggedEdit())


def dismissal(it: Finding) -> LogEntry:
    other_ids = [it.other_id] if it.kind == Kind.MERGE else []
    return LogEntry(dismiss=LoggedEdit(ids=[it.topic_id, *other_ids], name=dismissal_of(it)))


def reshaping(state: State, it: Finding, name: str) -> LogEntry:
    """For a merge, a move or a split."""
    edit = LoggedEdit(ids=[it.topic_id], target_id=it.other_id)
    if it.kind == Kind.SPLIT:
        leaving, staying = slots_of(state, it.documents[:_SEEDS], it.others[:_SEEDS])
        edit.name = _name(state, it, name)
        edit.leaving.extend(map(state.documents.id_of, leaving))
        edit.staying.extend(map(state.documents.id_of, staying))
        return LogEntry(split=edit)
    return LogEntry(merge=edit) if it.kind == Kind.MERGE else LogEntry(move=edit)


def new_topic(state: State, it: Finding, name: str) -> v1.NewTopic:
    [slots] = slots_of(state, it.documents[:_TAUGHT])
    ids = [state.documents.id_of(slot).decode() for slot in slots]
    return v1.NewTopic(parent_id=it.other_id, names=[_name(state, it, name)], accept=ids)
