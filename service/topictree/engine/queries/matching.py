"""What a collection holds of documents that are about to be sent."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from topictree import v1
from topictree.engine import checks, times
from topictree.engine.ingest.intake import category_names
from topictree.engine.state.categories import tag_of
from topictree.engine.state.documents import DocumentTable
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError

_WORD = re.compile(r"\w+")


def match_documents(state: State, request: v1.MatchDocumentsRequest) -> v1.MatchDocumentsResponse:
    """A page token is the number of copies on the pages before."""
    table, start = state.documents, checks.page_number(request) or 0
    response = v1.MatchDocumentsResponse(
        revision=state.revision, matches=[_match(state, probe) for probe in request.probes]
    )
    rest = islice(_copies(table, request.probes), start, None)
    copies = (
        v1.Copy(probe=at, id=table.id_of(slot).decode(), metadata=table.details(slot).metadata)
        for at, slot in rest
    )
    response.copies.extend(checks.fitting(copies))
    if next(rest, None):
        response.next_page_token = str(start + len(response.copies))
    return response


def _time(probe: v1.Probe) -> int:
    try:
        return times.from_timestamp(probe.time) if probe.HasField("time") else times.NO_TIME
    except InvalidArgumentError:  # No document has it, and its ingest will say so.
        return times.LATEST + 1


def _match(state: State, probe: v1.Probe) -> "v1.Match.ValueType":
    table = state.documents
    if (slot := table.find(probe.id.encode())) < 0:
        return v1.MATCH_ABSENT
    _, content_hash, held_time, _, _ = table.rows[slot].item()
    time = _time(probe)
    if content_hash == probe.content_hash:
        is_same = time == held_time or times.NO_TIME in (time, held_time)
    else:
        is_same = time == held_time != times.NO_TIME and _starts_alike(state, slot, probe)
    if is_same and state.settings.tree and (names := category_names(probe.teach)):
        is_same = state.model.steering.lesson(slot)[1] == tag_of("\n".join(names))
    return v1.MATCH_SAME if is_same else v1.MATCH_OTHER


def _starts_alike(state: State, slot: int, probe: v1.Probe) -> bool:
    """The excerpt may be masked or not, and its last word may be cut short."""
    excerpt, text = state.documents.details(slot).excerpt, probe.text_start
    words = _WORD.findall(excerpt)
    known = set(_WORD.findall(f"{text} {state.configuration.masked(text)}"))
    return bool(words) and known.issuperset(words[: -1 if excerpt.endswith("…") else None])


def _copies(table: DocumentTable, probes: Sequence[v1.Probe]) -> Iterator[tuple[int, int]]:
    """The position of a probe and the slot of a copy, for each copy."""
    asking = [(at, probe, _time(probe)) for at, probe in enumerate(probes) if probe.list_copies]
    if not asking:
        return
    # There is no index. A sieve on sixteen bits of the hash leaves few to look at closely.
    rows = table.rows[: table.slot_count]
    hashes = np.array([probe.content_hash for _, probe, _ in asking], np.uint64)
    sieve = np.zeros(1 << 16, bool)
    sieve[hashes.astype(np.uint16)] = True
    slots = np.flatnonzero(sieve[rows["content_hash"].astype(np.uint16)])
    slots = slots[np.isin(rows["content_hash"][slots], hashes) & (rows["serial"][slots] > 0)]
    if times.NO_TIME not in (moments := [time for *_, time in asking]):
        slots = slots[np.isin(rows["time"][slots], moments)]
    slots = slots[rows["serial"][slots].argsort()]
    found = defaultdict(list)
    for slot, (_, content_hash, time, _, source) in zip(
        slots.tolist(), rows[slots].tolist(), strict=True
    ):
        for stated in {time, times.NO_TIME}:
            found[content_hash, stated, source].append(slot)
    for at, probe, time in asking:
        for slot in found[probe.content_hash, time, table.sources.find(probe.source)]:
            yield at, slot
