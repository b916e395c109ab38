"""Pages of the documents that were removed, added, moved or updated after a revision."""

import re
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import checks
from topictree.engine.queries import subjects
from topictree.engine.queries.documents import page_of_documents
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError, OutOfRangeError

_RUN = 16_384


class Place(NamedTuple):
    """A page token. The removals come first, and then the documents in order of arrival."""

    revision: int = 0
    """Of the first page. What changes while the pages are read is given again the next time."""
    removal: int = 0
    serial: int = 0

    @classmethod
    def of(cls, token: str) -> "Place":
        if token and not re.fullmatch(r"([0-9]{1,18}-){2}[0-9]{1,18}", token):
            raise InvalidArgumentError("INVALID_PAGE_TOKEN", "this is no page token of this call")
        return cls(*map(int, token.split("-"))) if token else cls()

    def token(self) -> str:
        return "-".join(map(str, self))


def list_changes(state: State, request: v1.ListChangesRequest) -> v1.ListChangesResponse:
    after, size, table = request.after_revision, checks.page_size(request), state.documents
    place = Place.of(request.page_token) if request.page_token else Place(state.revision, after)
    changed = _changed_slots(state, after)
    response = v1.ListChangesResponse(revision=state.revision, next_after_revision=after)
    removals = list(
        islice(state.feed.removals(place.removal, place.revision), size if after else 0)
    )
    gone = dict.fromkeys(it for _, it in removals if table.find(it) < 0)
    response.deleted_ids.extend(it.decode(errors="replace") for it in gone)
    if removals:
        place = place._replace(removal=removals[-1][0])
    if len(removals) == size:
        response.next_page_token = place.token()
        return response
    slots: list[int] = []
    for run, _ in table.scan(place.serial, False, _RUN):
        slots += run[changed[run]].tolist()
        if len(slots) > size:
            break
    page = page_of_documents(state, slots[:size], mixture=request.mixture, text=request.text)
    response.documents.extend(page)
    if (given := len(response.documents)) < len(slots):
        response.next_page_token = place._replace(serial=table.serial_of(slots[given - 1])).token()
    else:
        response.next_after_revision = place.revision
    return response


def _changed_slots(state: State, after: int) -> NDArray[np.bool_]:
    if not after:
        return np.ones(state.documents.slot_count, bool)
    events = state.topic_history.after(after)
    oldest = _oldest(state)
    if resets := [event.revision for event in events if event.kind == v1.EVENT_KIND_RESET]:
        raise _start_again(f"the collection was restored at revision {resets[0]}", resets[0])
    if after < oldest:
        raise _start_again(f"only the changes after revision {oldest} are remembered", oldest)
    if after > state.revision:
        raise not_reached(state)
    changed = state.feed.revisions[: state.documents.slot_count] > after
    if moved := {event.topic_id for event in events if event.kind == v1.EVENT_KIND_MOVED}:
        changed |= np.isin(subjects.leaf_ids(state), subjects.subtree(state, *moved))
    return changed


def not_reached(state: State) -> OutOfRangeError:
    cause = f"the collection has only reached revision {state.revision}"
    return _start_again(cause, _oldest(state))


def _oldest(state: State) -> int:
    return max(state.feed.forgotten_revision, state.topic_history.forgotten_revision)


def _start_again(cause: str, oldest: int) -> OutOfRangeError:
    message = f"a full export is needed, since {cause}: empty the copy and start from revision 0"
    return OutOfRangeError("FULL_EXPORT_NEEDED", message, {"oldest_revision": str(oldest)})
