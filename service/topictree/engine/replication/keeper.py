"""A few threads that look after any number of collections, each only when it is due."""

import heapq
import math
import threading
import time
from collections.abc import Callable

_MOST_THREADS = 8  # A turn can be long: a snapshot, or a follower's catching up.


class Keeper:
    """`tend(name)` says in how many seconds it wants its next turn, and must not raise.

    A name never has two turns at once. One that is called during its turn gets another.
    """

    def __init__(self, tend: Callable[[str], float]) -> None:
        self._tend = tend
        self._changed = threading.Condition()
        self._due: dict[str, float] = {}
        self._queue: list[tuple[float, str]] = []  # A heap, with times that `_due` has overruled.
        self._tending: set[str] = set()
        self._threads: list[threading.Thread] = []
        self._closed = False

    def call(self, name: str, delay: float = 0.0) -> None:
        """Give it a turn within so many seconds."""
        moment = time.monotonic() + delay
        with self._changed:
            if moment < self._due.get(name, math.inf):
                self._due[name] = moment
                self._enqueue(name)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _enqueue(self, name: str) -> None:
        if len(self._queue) > 2 * len(self._due):
            self._queue = sorted((moment, name) for name, moment in self._due.items())
        heapq.heappush(self._queue, (self._due[name], name))
        if self._queue[0][1] == name:
            self._rouse()

    def _rouse(self) -> None:
        """See that some thread is watching the queue."""
        if len(self._tending) < len(self._threads):
            self._changed.notify()
        elif len(self._threads) < _MOST_THREADS and not self._closed:
            self._threads.append(
                threading.Thread(target=self._work, name="topictree-keep", daemon=True)
            )
            self._threads[-1].start()

    def _next(self) -> str | None:
        with self._changed:
            while not self._closed:
                wait = self._queue[0][0] - time.monotonic() if self._queue else math.inf
                if wait > 0:
                    self._changed.wait(min(wait, threading.TIMEOUT_MAX))
                    continue
                moment, name = heapq.heappop(self._queue)
                if self._due.get(name) == moment and name not in self._tending:
                    del self._due[name]
                    self._tending.add(name)
                    if self._queue:
                        self._rouse()
                    return name
            return None

    def _work(self) -> None:
        while (name := self._next()) is not None:
            delay = self._tend(name)
            with self._changed:
                self._tending.remove(name)
                if name in self._due:
                    self._enqueue(name)
                self.call(name, delay)
