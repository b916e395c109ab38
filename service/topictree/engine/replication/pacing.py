"""Keeps slow reads that are repeated from taking most of a writer's time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from topictree.engine.replication.locks import TurnLock

_REST = 3  # The writer's time for each second that it waited.
_IDLE_SECONDS = 0.05  # A writer that has done nothing for so long is owed nothing.


class Pacer:
    """A kind of read that has kept the writer waiting rests in proportion, while writes go on.

    Other kinds do not pay for it. Where several rest, each rests longer, so their sum is bounded.
    """

    def __init__(self, lock: TurnLock) -> None:
        self._lock = lock
        self._rests_until: dict[object, float] = {}

    @contextmanager
    def reading(self, kind: object) -> Iterator[None]:
        lock, rests = self._lock, self._rests_until
        while (left := rests.get(kind, 0.0) - time.monotonic()) > 0:
            if lock.writer_idle_seconds > _IDLE_SECONDS:
                break
            time.sleep(min(left, _IDLE_SECONDS))
        with lock.reading():
            started = time.monotonic()
            try:
                yield
            finally:
                if (since := lock.writer_waits_since) is not None:
                    now = time.monotonic()
                    kinds = len({kind, *(it for it, end in rests.copy().items() if end > now)})
                    end = now + _REST * kinds * (now - max(started, since))
                    rests[kind] = max(rests.get(kind, 0.0), end)
