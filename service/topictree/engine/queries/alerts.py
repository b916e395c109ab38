"""Tells of each incident once. What a caller has been told is in its cursor, and not kept here.

Surges are looked for in the present assignments, so a reshaping fakes none. But it does take an
incident's documents to other topics, so an incident is known again by a sample of its documents.
"""

import base64
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import checks, times
from topictree.engine.queries import counting, ordering, subjects, surges
from topictree.engine.queries.gist import Gist
from topictree.engine.queries.matters import Sample, is_stamp
from topictree.engine.queries.surges import LOOKBACK
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError
from topictree.v1.stored_pb2 import AlertCursor, ToldIncident

_MIN_SCORE = 6.5
_EXAMPLES = 3
_WITNESSES = 16
_MOST_INCIDENTS = 200
# These count arrivals.
_STEP = 10_000  # The most that one call takes up.
_HISTORY = 50_000  # What they are compared with.
_QUIET = 1000  # So many without a surge end an incident, however short.
_DAY = 86_400 * times.SECOND
_UNFINISHED: WeakKeyDictionary[State, tuple[object, "_Arrivals"]] = WeakKeyDictionary()
"""The arrivals in which each state's last call found an alert, and all that they depend on."""


def next_alert(state: State, request: v1.NextAlertRequest) -> v1.NextAlertResponse:
    subjects.require(state, themes=False)
    if not (min_score := request.min_score or _MIN_SCORE) >= 3:
        raise InvalidArgumentError("INVALID_SCORE", "the least score must be 3 or more")
    cursor = _resume(state, request.cursor) if request.cursor else _start(state, request)
    response = v1.NextAlertResponse(revision=state.revision, caught_up=True)
    # Otherwise nothing has changed, or this server lags behind the one that gave the cursor.
    if (cursor.revision, cursor.serial) < (state.revision, state.documents.last_serial):
        # A stretch of a backlog has many incidents, and each takes a call.
        grounds = state.position, state.revision, cursor.serial, cursor.start_serial, min_score
        known, arrivals = _UNFINISHED.pop(state, (None, None))
        if not arrivals or known != grounds:
            arrivals = _Arrivals(state, cursor, min_score)
        stretch = _Stretch(state, cursor, arrivals)
        examples = checks.amount(request, "example_count", _EXAMPLES)
        if alert := stretch.first_untold(min_score, examples):
            response.alert.CopyFrom(alert)
            _UNFINISHED[state] = grounds, arrivals
        else:
            stretch.pass_over()
        response.caught_up = arrivals.is_last and not alert
    response.cursor = base64.urlsafe_b64encode(cursor.SerializeToString()).decode()
    return response


def _start(state: State, request: v1.NextAlertRequest) -> AlertCursor:
    table = state.documents
    slots = table.live_slots()
    start = times.from_timestamp(request.start_time) if request.HasField("start_time") else None
    return _cursor_before(state, slots[:0] if start is None else slots[table.times(slots) >= start])


def _cursor_before(state: State, slots: NDArray[np.int64]) -> AlertCursor:
    """Just before the first of these arrivals, or else after all."""
    rows = state.documents.rows[slots]
    serial = int(rows["serial"].min(initial=state.documents.last_serial + 1)) - 1
    return AlertCursor(
        create_time=state.create_time,
        revision=state.revision,
        start_serial=serial,
        serial=serial,
        arrival_time=int(rows["arrival_time"].min(initial=state.position.time + 1)) - 1,
    )


def _resume(state: State, text: str) -> AlertCursor:
    try:
        cursor = AlertCursor.FromString(base64.urlsafe_b64decode(text))
    except (ValueError, DecodeError):
        cursor = AlertCursor()
    incidents = cursor.incidents
    if (
        not cursor.create_time
        or len(incidents) > _MOST_INCIDENTS
        or any(len(incident.witnesses) > _WITNESSES for incident in incidents)
    ):
        raise InvalidArgumentError("INVALID_CURSOR", "this is no cursor of alerts")
    same = cursor.create_time == state.create_time
    events = state.topic_history.after(cursor.revision)
    if same and not any(event.kind == v1.EVENT_KIND_RESET for event in events):
        return cursor
    # Serial numbers are given out again after a restore, so only the time still holds.
    slots = state.documents.live_slots()
    later = state.documents.rows["arrival_time"][slots] > cursor.arrival_time
    fresh = _cursor_before(state, slots[later])
    fresh.incidents.extend(it for it in incidents if same and it.last_serial <= fresh.serial)
    return fresh


class _Arrivals:
    """The next ones after a cursor, those before them, and their surges. It does not change."""

    def __init__(self, state: State, cursor: AlertCursor, min_score: float) -> None:
        table, nothing = state.documents, (np.zeros(0, np.int64), 0)
        before, _ = next(table.scan(cursor.serial + 1, True, _HISTORY), nothing)
        after, reached = next(table.scan(cursor.serial, False, _STEP), nothing)
        self.is_last = not any(table.scan(reached or cursor.serial, False, 1))
        self.reached = table.last_serial if self.is_last else reached
        self.slots = np.concatenate([before[::-1], after])
        self.serials = table.rows["serial"][self.slots].astype(np.int64)
        self.series = surges.Series(state, self.slots, max(len(before) - LOOKBACK, 0))
        earliest = int(np.searchsorted(self.serials, cursor.start_serial, "right"))
        self.surges = found = self.series.surges(earliest, min_score)
        if len(found):
            self.moments = table.times(self.slots)
            self.timelines = ordering.timelines(self.moments)
            misplaced = np.logical_and.reduce([it.misplaced for it in self.timelines])
            muddled = misplaced | ordering.in_sorted_load(state, self.slots, self.moments)
            self.surges = found[~muddled[found["first"]]]
            given = table.arrivals["topic_ids"][self.slots].max(axis=1)
            self.highest_ids = np.maximum.accumulate(np.insert(given, 0, 0))
            """For each position, of the topics that the arrivals before it got."""


class _Stretch:
    """Goes through the surges of some arrivals, and moves a cursor on."""

    def __init__(self, state: State, cursor: AlertCursor, arrivals: _Arrivals) -> None:
        self._state, self._cursor, self._arrivals = state, cursor, arrivals
        self._slots, self._serials, self._series = arrivals.slots, arrivals.serials, arrivals.series

    def _position_after(self, serial: int) -> int:
        return int(np.searchsorted(self._serials, serial, "right"))

    def pass_over(self) -> None:
        cursor = self._cursor
        cursor.serial, cursor.revision = self._arrivals.reached, self._state.revision
        cursor.pending_serial = 0
        if len(self._slots):
            arrived = int(self._state.documents.rows["arrival_time"][self._slots[-1]])
            # The rest of a batch has the same time, and may be still to come.
            cursor.arrival_time = max(cursor.arrival_time, arrived - (not self._arrivals.is_last))
        reach = self._position_after(cursor.serial) - surges.LONGEST_RUN - LOOKBACK
        kept = [it for it in cursor.incidents if self._position_after(it.last_serial) >= reach]
        del cursor.incidents[:]
        cursor.incidents.extend(kept)

    def first_untold(self, min_score: float, examples: int) -> v1.Alert | None:
        found = self._arrivals.surges
        found = found[found["last"] >= self._position_after(self._cursor.pending_serial - 1)]
        if not len(found):
            return None
        holders = [(incident, self._holders(incident)) for incident in self._cursor.incidents]
        for incident, series in holders:
            found = self._without(found, incident, series)
        while len(found):
            surge = found[0]
            alike = self._series.holding(self._series.documents(surge), 1 / 2)
            # A word is narrow enough to vouch for a part of an incident. A topic may not be.
            marks = {surge["series"], *(series for series in alike if series < 0)}
            for incident, series in holders:
                if marks.intersection(series) and self._goes_on(incident, surge):
                    last_serial = int(self._serials[surge["last"]])
                    incident.last_serial = max(incident.last_serial, last_serial)
                    found = self._without(found, incident, [*series, surge["series"]])
                    break
            else:
                near = found["last"] <= surge["last"] + LOOKBACK
                overlaps = near & (found["first"] <= surge["last"])
                rivals = found[overlaps & np.isin(found["series"], alike)]
                peak = rivals[rivals["score"].argmax()]
                is_news = self._is_news(peak, min_score) and not self._is_stamped(peak)
                if is_news and self._is_credible(peak, min_score):
                    self._cursor.pending_serial = int(self._serials[surge["last"]])
                    return self._tell(peak, examples)
                found = found[~near | (found["series"] != peak["series"])]
        return None

    def _witnesses(self, incident: ToldIncident) -> NDArray[np.int64]:
        serials, wanted = self._serials.view(np.uint64), np.array(incident.witnesses, np.uint64)
        at = serials.searchsorted(wanted)
        return np.unique(at[at < serials.searchsorted(wanted, "right")])

    def _holders(self, incident: ToldIncident) -> list[int]:
        """The series that have a good part of its documents now."""
        if not len(at := self._witnesses(incident)):
            return [self._state.live_topic(incident.topic_id)]
        return self._series.holding(at, 1 / 4)

    def _without(
        self, found: NDArray[np.void], incident: ToldIncident, series: list[int]
    ) -> NDArray[np.void]:
        told = found["first"] < self._position_after(incident.last_serial)
        return found[~(told & np.isin(found["series"], series))]

    def _goes_on(self, incident: ToldIncident, surge: np.void) -> bool:
        end = self._position_after(incident.last_serial)
        lull = surge["first"] - end
        before, after = self._arrivals.moments[[max(end - 1, 0), surge["first"]]]
        length = end - self._position_after(incident.first_serial)
        return bool(lull <= length or (lull <= _QUIET and after - before < _DAY))

    def _is_young(self, topic_id: int, first: int) -> bool:
        """Whether it came after this position: ids rise, and no earlier arrival got so high."""
        return bool(topic_id > self._arrivals.highest_ids[first])

    def _is_news(self, surge: np.void, min_score: float) -> bool:
        run, members = self._series.documents(surge), self._series.members(surge["series"])
        return any(it.has_surge(run, members, min_score) for it in self._arrivals.timelines)

    def _is_stamped(self, surge: np.void) -> bool:
        """Whether all that its word's documents share, and that has risen, is a version or date."""
        series, first, last, count, _, _ = surge.item()
        if series > 0:
            return False
        state, own = self._state, self._slots[self._series.documents(surge)]
        words = list(state.model.shared_words(own, -(-count // 2)))
        before, during = (
            Sample(state, it, _HISTORY).shares(words)
            for it in (self._slots[:first], self._slots[first : last + 1])
        )
        risen = compress(words, during >= surges.LEAST_RISE * before)
        return all(is_stamp(state, word) for word in risen)

    def _is_credible(self, surge: np.void, min_score: float) -> bool:
        """The tree makes topics out of recent arrivals, so a young one surges by its very making.

        It must be as clear as a word. And half of its documents must share a word that has risen
        in the whole stream, and is no mark of an incident that still goes on.
        """
        series, first, last, count, _, score = surge.item()
        if series < 0 or not self._is_young(series, first):
            return True
        if score < surges.HANDICAP * min_score:
            return False
        model, slots = self._state.model, self._slots[: last + 1]
        if not model.word_count(slots[first]):  # Vectors alone have placed it.
            return True
        words, positions = model.sudden_uses(
            slots, first, len(slots), count // 2, surges.LEAST_RISE
        )

        def held(documents: NDArray[np.int64], share: float) -> set[int]:
            counts = np.bincount(words[np.isin(positions, documents)])
            return set(np.flatnonzero(counts >= max(share * len(documents), 1)).tolist())

        shared = held(self._series.documents(surge), 1 / 2)
        return bool(shared) and not any(
            self._goes_on(incident, surge) and shared & held(self._witnesses(incident), 1 / 4)
            for incident in self._cursor.incidents
        )

    def _tell(self, surge: np.void, examples: int) -> v1.Alert:
        state, table = self._state, self._state.documents
        series, first, last, count, expected, score = surge.item()
        own = self._series.documents(surge)
        leaf_ids, counts = np.unique(self._series.leaf_ids[own], return_counts=True)
        topic_id = series if series > 0 else int(leaf_ids[counts.argmax()])
        self._cursor.incidents.add(
            topic_id=topic_id,
            first_serial=int(self._serials[first]),
            last_serial=int(self._serials[last]),
            witnesses=self._serials[own[:: -(-count // _WITNESSES)]].tolist(),
        )
        del self._cursor.incidents[:-_MOST_INCIDENTS]
        young = self._is_young(topic_id, first)
        members = self._series.members(topic_id)
        new = young and 2 * np.isin(own, members).sum() > (members <= last).sum()
        new = new and not state.topics()[topic_id].taught
        moments = table.times(self._slots[own])
        label, named = state.topic_labels([topic_id])[topic_id]
        alert = v1.Alert(
            kind=v1.ALERT_KIND_NEW if new else v1.ALERT_KIND_SPIKE,
            topic_id=topic_id,
            label=label,
            named=named,
            branch=counting.branch_labels(state, topic_id),
            document_count=count,
            arrival_count=last - first + 1,
            expected_count=expected,
            score=score,
            start_time=times.to_timestamp(int(moments.min())),
            end_time=times.to_timestamp(int(moments.max())),
        )
        Gist(state, self._slots[:first]).describe(alert, self._slots[own], examples)
        return alert
