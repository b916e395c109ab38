"""What a search says of all that it found: how many, in which topics, and when."""

import numpy as np

from topictree import v1
from topictree.engine import times
from topictree.engine.ingest.intake import Batch
from topictree.engine.queries import counting, periods, subjects
from topictree.engine.queries.counting import Row
from topictree.engine.queries.listing import Filter, page
from topictree.engine.queries.searching import SIMILARITY_STEPS, Words
from topictree.engine.queries.trends import DEFAULT_PERIODS, MAX_PERIODS, span_without_strays
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError
from topictree_core.results import ROOT_ID

_LABELLED = 20  # After each write, a label takes milliseconds of the lock to work out again.
_RECENT = 256  # Arrivals.
_CUT_OFFS = np.arange(1, 20) * SIMILARITY_STEPS // 20


def as_listing(request: v1.SearchDocumentsRequest) -> v1.ListDocumentsRequest:
    """The list of the same documents. The filters and the paging pass by their names."""
    if not (request.query.strip() or request.vector):
        raise InvalidArgumentError("EMPTY_QUERY", "say what to search for")
    names = v1.ListDocumentsRequest.DESCRIPTOR.fields_by_name
    listed = v1.ListDocumentsRequest(
        **{field.name: value for field, value in request.ListFields() if field.name in names}
    )
    if request.by_meaning or request.vector or request.HasField("min_similarity"):
        listed.most_similar_first = True
        listed.meaning.MergeFrom(v1.Meaning(text=request.query, vector=request.vector))
        if request.HasField("min_similarity"):
            listed.meaning.min_similarity = request.min_similarity
    else:
        listed.word = f"{request.query} {request.word}".strip()
        listed.by_time = listed.newest_first = True
    return listed


def search_documents(
    state: State,
    request: v1.SearchDocumentsRequest,
    listed: v1.ListDocumentsRequest,
    sent: Batch | None,
    now: int,
) -> v1.SearchDocumentsResponse:
    chosen = Filter(state, listed, sent)
    response = v1.SearchDocumentsResponse(revision=state.revision)
    if not request.page_token:
        if meaning := chosen.meaning:
            passing = chosen.all_passing(meaning.steps >= min(_CUT_OFFS[0], meaning.cut_off))
            steps = meaning.steps[passing]
            response.min_similarity = meaning.cut_off / SIMILARITY_STEPS
            for cut_off in _CUT_OFFS.tolist():
                count = int(np.count_nonzero(steps >= cut_off))
                response.cut_offs.add(
                    min_similarity=cut_off / SIMILARITY_STEPS, document_count=count
                )
            slots = passing[steps >= meaning.cut_off]
        else:
            slots = chosen.all_passing()
        chosen.settle_on(slots)
        response.document_count = len(slots)
        response.topics.extend(_topics(state, slots, _LABELLED))
        _count_periods(state, request, chosen, response, now)
    found = page(state, listed, chosen)
    response.documents.extend(found.documents)
    response.next_page_token = found.next_page_token
    response.warnings.extend(chosen.warnings(always=True))
    return response


def search_word(state: State, request: v1.SearchWordRequest) -> v1.SearchWordResponse:
    response = v1.SearchWordResponse(revision=state.revision)
    if request.word:
        words = Words(state, request.word)
        slots = np.flatnonzero(words.found)
        response.document_count = len(slots)
        response.topics.extend(_topics(state, slots))
        response.warnings.extend(words.warnings(always=False))
    return response


def _topics(state: State, slots: Slots, labelled: int | None = None) -> list[v1.WordUse]:
    """Each document is in exactly one."""
    if not len(slots) or not (topics := state.topics()):
        return []
    ids, counts = np.unique(subjects.leaf_ids(state)[slots], return_counts=True)
    order, sizes = np.argsort(-counts, kind="stable"), counting.own_counts(state)
    branches = {ROOT_ID, *(topic.parent_id for topic in topics.values())}
    rows = [Row(it, it in branches) for it in ids[order].tolist()]
    uses = [
        v1.WordUse(**row._asdict(), document_count=count, share=count / sizes[row.topic_id])
        for row, count in zip(rows, counts[order].tolist(), strict=True)
    ]
    for use, (label, _) in zip(uses, counting.row_labels(state, rows[:labelled]), strict=False):
        use.label = label
    return uses


def _count_periods(
    state: State,
    request: v1.SearchDocumentsRequest,
    chosen: Filter,
    response: v1.SearchDocumentsResponse,
    now: int,
) -> None:
    zone, table = periods.find_zone(request.time_zone), state.documents
    calendar = periods.Calendar(request.interval or v1.INTERVAL_DAY, zone)
    if len(moments := np.sort(chosen.times)):
        earliest, latest = span_without_strays(moments)
        # The periods go on to the present of the stream, so that what has died down shows it.
        newest = next(run for run, _ in table.scan(None, True, _RECENT) if len(run))
        _, present = span_without_strays(np.sort(table.times(newest)))
        latest = max(latest, min(present, chosen.end - 1, now))
        # Beside that longer span, an early date may be no stray.
        earliest = int(moments[moments.searchsorted(earliest - (latest - earliest))])
        if not request.interval:
            calendar = periods.finest_calendar(earliest, latest, zone, DEFAULT_PERIODS)
        edges = calendar.edges(earliest, latest, MAX_PERIODS)
        counts = np.diff(moments.searchsorted(edges)).tolist()
        for start, stop, count in zip(edges, edges[1:], counts, strict=False):
            response.periods.add(
                start_time=times.to_timestamp(start),
                end_time=times.to_timestamp(stop),
                document_count=count,
                unfinished=stop > min(now, chosen.end),
                label=calendar.label(start),
            )
        periods.mark_coverage(response.periods, table)
        response.count_outside_periods = len(moments) - sum(counts)
    response.interval = calendar.interval
