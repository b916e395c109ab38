"""Gives the classifier of the taught topics its cues, which are read from the excerpts."""

from topictree.engine.state.state import State
from topictree.v1.stored_pb2 import DocumentDetails


def cues_of(state: State, details: bytes) -> bytes:
    return state.configuration.cue_reader.of(DocumentDetails.FromString(details).excerpt)


def give_cues_to_all(state: State) -> None:
    """When the first categories come, or the excerpts have been cut, with nothing staged."""
    table, routing = state.documents, state.model.routing
    for slot in table.live_slots().tolist():
        routing.set_cues(slot, cues_of(state, table.packed_details(slot)))
    routing.restudy()
