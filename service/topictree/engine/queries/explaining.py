"""Says why a topic rose or fell: by the topics below it, its words, sources and metadata."""

from collections.abc import Sequence

import numpy as np

from topictree import v1
from topictree.engine import checks
from topictree.engine.queries import counting, report, subjects
from topictree.engine.queries.causes import FEWEST_DOCUMENTS, Contrast, Features, Found
from topictree.engine.queries.comparison import Comparison
from topictree.engine.queries.counting import Row
from topictree.engine.queries.documents import stored_documents
from topictree.engine.queries.significance import CLEAR, Counts, rising, surprise
from topictree.engine.state.documents import Slots
from topictree.engine.state.search_index import Flags
from topictree.engine.state.state import State
from topictree_core import unpack_bag
from topictree_core.results import ROOT_ID, Word

_EXAMPLES, _EXAMPLE_SAMPLE = 3, 200
_WORDS = 100  # That are looked at closely, for a rise and again for a fall.
_STRAY_SHARE = 0.05


def explain_topic(
    state: State, request: v1.ExplainTopicRequest, now: int
) -> v1.ExplainTopicResponse:
    topic_id = subjects.topic_id(state, request.topic_id)
    is_branch = topic_id == ROOT_ID or len(subjects.subtree(state, topic_id)) > 1
    row = Row(topic_id, request.unsorted and is_branch)
    [(label, named)] = counting.row_labels(state, [row])
    response = v1.ExplainTopicResponse(
        revision=state.revision, topic_id=row.topic_id, label=label, named=named
    )
    slots, period_of = report.divide(state, request, now, response)
    if not response.periods:
        return response
    size = len(response.periods)
    # In order of arrival, so that ties fall alike on every server.
    order = np.flatnonzero(period_of >= 0)
    order = order[state.documents.rows["serial"][slots[order]].argsort(kind="stable")]
    slots, period_of = slots[order], period_of[order]
    homes = subjects.leaf_ids(state)[slots]
    inside = _holds(state, row, homes)
    counts = np.bincount(period_of[inside], minlength=size)
    response.counts.extend(counts.tolist())
    response.document_count = response.other_count = counts[-1]
    if row == Row(ROOT_ID):
        lengths = _lengths(response.periods, request, now)
        [response.expected_count], [response.score] = rising(counts[None].astype(float), lengths)
    else:
        compared = Comparison(state, slots, period_of, size)
        response.expected_count, response.score = compared.expected(row), compared.score(row)
    latest = period_of == size - 1
    if latest.any() and not latest.all():
        contrast = Contrast(inside, latest, response.expected_count, response.score)
        examples = checks.amount(request, "example_count", _EXAMPLES)
        _add_causes(state, row, slots, homes, contrast, examples, response)
    change = response.document_count - response.expected_count
    response.unexplained = change - sum(it.part for it in response.causes)
    return response


def _holds(state: State, row: Row, homes: Slots) -> Flags:
    return np.isin(homes, [row.topic_id] if row.unsorted else subjects.subtree(state, row.topic_id))


def _lengths(periods: Sequence[v1.Period], request: v1.ExplainTopicRequest, now: int) -> Counts:
    """The microseconds of each that can have documents."""
    edges = [*(it.start_time for it in periods), periods[-1].end_time]
    if periods[0].HasField("covered_start_time"):
        edges[0] = periods[0].covered_start_time
    if periods[-1].HasField("covered_end_time"):
        edges[-1] = periods[-1].covered_end_time
    end = min(now, request.end_time.ToMicroseconds()) if request.HasField("end_time") else now
    moments = np.minimum([it.ToMicroseconds() for it in edges], end)
    return np.maximum(np.diff(moments), 0).astype(float)


def _add_causes(
    state: State,
    row: Row,
    slots: Slots,
    homes: Slots,
    contrast: Contrast,
    examples: int,
    response: v1.ExplainTopicResponse,
) -> None:
    fields = _sources(state, slots), _metadata(state, slots, contrast.latest)
    below = _topics(state, row, homes, contrast.inside)
    way = 1 if contrast.change >= 0 else -1
    # A topic that is as large as ever may have gained one thing and lost another.
    for sign in (way, -way) if abs(response.score) < CLEAR else (way,):
        words, stems = _words(state, slots, contrast, sign)
        if found := contrast.causes([below, *fields, words], sign):
            break

    def illustrated(of: Found, count: int) -> v1.Cause:
        cause = of.cause
        cause.also.extend(illustrated(it, min(count, 1)) for it in of.also)
        telling = {stems[it.value] for it in (cause, *cause.also) if it.kind == v1.CAUSE_KIND_WORD}
        shown = of.members[contrast.latest[of.members] == (sign > 0)]
        cause.examples.extend(_examples(state, slots[shown], telling, count) if count else ())
        if cause.topic_id:
            [(cause.value, _)] = counting.row_labels(state, [Row(cause.topic_id, cause.unsorted)])
        return cause

    response.causes.extend(illustrated(it, examples) for it in found)
    response.other_count = contrast.other_count
    if not found and abs(response.score) >= CLEAR:
        side = contrast.inside & (contrast.latest == (way > 0))
        response.examples.extend(_examples(state, slots[side], set(), examples))
    for features in fields:
        response.shifts.extend(contrast.shifts(features, response.causes))


def _topics(state: State, row: Row, homes: Slots, inside: Flags) -> Features:
    """Those at any depth below it, and what is in none of the children of each branch."""
    topics = state.topics()
    ids = [] if row.unsorted else subjects.subtree(state, row.topic_id)
    rows = [Row(it) for it in ids if it != row.topic_id]
    rows += [Row(it, True) for it in sorted({topics[it.topic_id].parent_id for it in rows})]
    whole, rest, parents = np.full((3, max(topics) + 1), -1)
    for number, (topic_id, unsorted) in enumerate(rows):
        (rest if unsorted else whole)[topic_id] = number
        parents[topic_id] = topics[topic_id].parent_id
    at = np.flatnonzero(inside)
    steps = homes[at]
    uses = [(rest[steps][rest[steps] >= 0], at[rest[steps] >= 0])]
    while (is_below := whole[steps] >= 0).any():
        at, steps = at[is_below], steps[is_below]
        uses.append((whole[steps], at))
        steps = parents[steps]
    numbers, positions = map(np.concatenate, zip(*uses, strict=True))
    names = [v1.Cause(kind=v1.CAUSE_KIND_TOPIC, **it._asdict()) for it in rows]
    return Features(names, numbers, positions, len(names))


def _sources(state: State, slots: Slots) -> Features:
    table = state.documents
    sources = table.rows["source"][slots]
    is_shared = np.bincount(sources) >= FEWEST_DOCUMENTS
    positions = np.flatnonzero(is_shared[sources])
    found = list(map(table.sources.name, np.flatnonzero(is_shared).tolist()))
    place = np.argsort(np.argsort(np.array(found, object)))  # Their numbers differ between servers.
    names = [v1.Cause(kind=v1.CAUSE_KIND_SOURCE, value=it) for it in sorted(found)]
    numbers = place[(is_shared.cumsum() - 1)[sources[positions]]]
    return Features(names, numbers, positions, len(names), np.zeros(len(names), np.int64))


def _metadata(state: State, slots: Slots, latest: Flags) -> Features:
    """Without the keys that only tell the time, as a date or the number of a week does."""
    pairs, numbers, positions = state.documents.shared_pairs(slots, FEWEST_DOCUMENTS)
    order = sorted(range(len(pairs)), key=pairs.__getitem__)
    pairs, numbers = [pairs[at] for at in order], np.argsort(order)[numbers]
    _, keys = np.unique(np.array([key for key, _ in pairs], object), return_inverse=True)
    old, new = np.bincount(
        latest[positions] * len(pairs) + numbers, minlength=2 * len(pairs)
    ).reshape(2, -1)
    was_common = 2 * np.bincount(keys, old) > np.count_nonzero(~latest)
    goes_on = np.bincount(keys, new * (old > 0)) >= _STRAY_SHARE * np.bincount(keys, new)
    kept = (goes_on | ~was_common)[keys][numbers]
    names = [v1.Cause(kind=v1.CAUSE_KIND_METADATA, key=key, value=value) for key, value in pairs]
    return Features(names, numbers[kept], positions[kept], len(names), keys)


def _words(
    state: State, slots: Slots, contrast: Contrast, sign: int
) -> tuple[Features, dict[str, str]]:
    """Those that gained most, or lost most. Also gives the stem of each."""
    model, inside, side = state.model, contrast.inside, contrast.latest == (sign > 0)
    holders = model.shared_words(slots[inside & side], FEWEST_DOCUMENTS)
    words = sorted(holders)
    counts = np.array([holders[it] for it in words], float)
    scores = np.zeros(len(words))
    backgrounds = [inside & ~side, *[~inside & side] * contrast.is_sudden]
    for background in filter(np.any, backgrounds):
        there = np.array(model.count_holders(slots[background], words), float)
        sizes = float((inside & side).sum()), float(background.sum())
        scores = np.maximum(scores, surprise(counts, sizes[0], there, sizes[1]))
    stems = {
        shown.word: words[at]
        for at in np.argsort(-scores, kind="stable")[:_WORDS].tolist()
        for shown in state.shown_words([Word(words[at], 0)])
    }
    looked_at = np.flatnonzero(np.any([inside, *backgrounds], axis=0))
    numbers, at = model.word_uses(slots[looked_at], list(stems.values()))
    names = [v1.Cause(kind=v1.CAUSE_KIND_WORD, value=it) for it in stems]
    return Features(names, numbers, looked_at[at], len(words)), stems


def _examples(state: State, slots: Slots, telling: set[str], count: int) -> list[v1.StoredDocument]:
    """Those whose words are most like the others', and that have the telling ones."""
    sample = slots[:: len(slots) // _EXAMPLE_SAMPLE + 1].copy()
    weights = state.model.shared_words(sample, 2) | dict.fromkeys(telling, len(sample))
    different: dict[frozenset[str], int] = {}
    for slot in sample.tolist():
        different.setdefault(frozenset(unpack_bag(state.model.bag(slot))), slot)

    def merit(words: frozenset[str]) -> float:
        return float(sum(weights.get(it, 0) for it in words) / (len(words) + 5) ** 0.5)

    best = sorted(different, key=merit, reverse=True)[:count]
    return stored_documents(state, [different[it] for it in best])
