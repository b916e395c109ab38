"""When a writer takes a snapshot unasked."""

import math
import time

from topictree.engine.replication import saving
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.writer import Writer

_RETRY_SECONDS = 5.0
# A busy collection is saved before its interval is up, so that a restart has little to replay,
# but not so often that saving takes more than a tenth of the time.
_REPLAY_SECONDS = 5.0
_WORK_PER_SNAPSHOT = 10


class SnapshotSchedule:
    def __init__(self, replica: Replica, interval: float) -> None:
        self._replica = replica
        self._interval = interval
        self._due = time.monotonic() + interval
        self._not_before = 0.0
        self._last_seconds = 0.0  # How long the last one took.
        self._emptied_at = 0  # The entry at which the log was last emptied to make room.

    def take_if_due(self, writer: Writer) -> None:
        """A snapshot that fails is tried again after a pause."""
        replica, started = self._replica, time.monotonic()
        if started < self._not_before:
            return
        self._not_before = started + _RETRY_SECONDS
        full = writer.problem is not None and writer.problem.reason == "STORE_FULL"
        if full and self._emptied_at != replica.state.position.sequence:
            saving.empty_log(replica, writer)
            self._emptied_at = replica.state.position.sequence
        elif self._is_due(started):
            saving.take_snapshot(replica, writer)
            self._last_seconds = time.monotonic() - started
            self._due = time.monotonic() + self._interval
        self.end_pause()

    def seconds_left(self) -> float:
        """Until `take_if_due` has work, if nothing more is written."""
        if not self._replica.unsaved_seconds:
            return math.inf
        now = time.monotonic()
        return max(0 if self._is_due(now) else self._due - now, self._not_before - now)

    def end_pause(self) -> None:
        self._not_before = 0.0

    def _is_due(self, now: float) -> bool:
        unsaved = self._replica.unsaved_seconds
        much = max(_REPLAY_SECONDS, _WORK_PER_SNAPSHOT * self._last_seconds)
        return unsaved > much or (unsaved > 0 and now >= self._due)
